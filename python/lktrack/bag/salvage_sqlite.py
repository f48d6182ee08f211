"""Reads the rows of a ROS 2 database that rosbags refuses because it is cut off or damaged."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from .problems import cause_of
from .records import USEFUL_TYPES, Message, Topic

MAGIC = b"SQLite format 3\0"
_FAULTS = (sqlite3.Error, UnicodeDecodeError)


def journals(path: Path) -> list[Path]:
    """The files in which a recorder that was killed leaves its last messages."""
    named = (path.with_name(path.name + ending) for ending in ("-wal", "-journal"))
    return [journal for journal in named if journal.is_file() and journal.stat().st_size > 0]


def copy_with_journals(path: Path, copy: Path) -> None:
    """Applies the journals to a copy, since applying them changes the database."""
    for source in [path, *journals(path)]:
        shutil.copyfile(source, copy.with_name(copy.name + source.name.removeprefix(path.name)))
    with closing(sqlite3.connect(copy)) as database:
        database.execute("PRAGMA journal_mode = DELETE")


def is_cut(path: Path) -> bool:
    """SQLite fills a part of a page up with zeros, and would not notice."""
    with path.open("rb") as file:
        page_size = int.from_bytes(file.read(18)[16:], "big")
    return path.stat().st_size % (page_size if page_size > 1 else 65536) != 0


def salvage(path: Path, report: Callable[[str], None]) -> Iterator[Message]:
    """Gives the messages in the order of their rows, and reports each place that cannot be read."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
            # This makes SQLite accept a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            last = None
            for message in _read_rows(database, report):
                if last:
                    yield last
                last = message
            if last and not is_cut(path):  # Otherwise it may end in SQLite's zeros.
                yield last
    except _FAULTS as error:
        report(cause_of(error))


def _read_rows(database: sqlite3.Connection, report: Callable[[str], None]) -> Iterator[Message]:
    rows = database.execute("SELECT id, name, type FROM topics")
    topics = {number: Topic(str(name), kind) for number, name, kind in rows if kind in USEFUL_TYPES}
    last, failures = 0, 0
    # Past a broken page, single steps find the next good row, and then doubling ones find the end.
    while failures < 1040:
        try:
            query = "SELECT id, topic_id, timestamp FROM messages WHERE id > ? ORDER BY id LIMIT 1"
            row = database.execute(query, (last,)).fetchone()
            if row is None:
                return
            number, topic, received = row
            if not (isinstance(number, int) and isinstance(received, int) and last < number < 1 << 62):
                raise sqlite3.DatabaseError("a row is malformed")
            if topic in topics:
                data = database.execute("SELECT data FROM messages WHERE id = ?", (number,)).fetchone()
                if not data or not isinstance(data[0], bytes):
                    raise sqlite3.DatabaseError("a row is malformed")
                yield Message(topics[topic], received, data[0])
            last, failures = number, 0
        except _FAULTS as error:
            report(f"after message {last}, {cause_of(error)}")
            last += 1 << max(failures - 1000, 0)
            failures += 1
