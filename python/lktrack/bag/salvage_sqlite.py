"""Reads the rows of a ROS 2 database that rosbags refuses because it is cut off or damaged."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

import apsw

from .problems import cause_of
from .records import USEFUL_TYPES, Message, Topic

MAGIC = b"SQLite format 3\0"
_FAULTS = (apsw.Error, UnicodeDecodeError)


def journals(path: Path) -> list[Path]:
    """The files in which a recorder that was killed leaves its last messages."""
    named = (path.with_name(path.name + ending) for ending in ("-wal", "-journal"))
    return [journal for journal in named if journal.is_file() and journal.stat().st_size > 0]


def copy_with_journals(path: Path, copy: Path) -> None:
    """Applies the journals to a copy, since applying them changes the database."""
    for source in [path, *journals(path)]:
        shutil.copyfile(source, copy.with_name(copy.name + source.name.removeprefix(path.name)))
    with closing(apsw.Connection(str(copy))) as database:
        database.execute("PRAGMA journal_mode = DELETE").fetchall()


def is_cut(path: Path) -> bool:
    return path.stat().st_size != _size_of_whole_pages(path)


def salvage(path: Path, report: Callable[[str], None]) -> Iterator[Message]:
    """Gives the messages in the order of their rows, and reports each place that cannot be read."""
    uri, flags = f"{path.resolve().as_uri()}?immutable=1", apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    try:
        with closing(apsw.Connection(uri, flags, _whole_pages().NAME)) as database:
            # This makes SQLite accept a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            yield from _read_rows(database, report)
    except _FAULTS as error:
        report(cause_of(error))


def _size_of_whole_pages(path: Path) -> int:
    with path.open("rb") as file:
        page_size = int.from_bytes(file.read(18)[16:], "big")
    size = path.stat().st_size
    return size - size % (page_size if page_size > 1 else 65536)


class _WholePages(apsw.VFS):
    """Hides a last page that is cut off. SQLite would fill it up with zeros, and give those as pixels."""

    NAME = "lktrack-whole-pages"

    def __init__(self) -> None:
        super().__init__(self.NAME, "")

    def xOpen(self, name: str | apsw.URIFilename | None, flags: list[int]) -> apsw.VFSFile:
        if not isinstance(name, apsw.URIFilename):
            return apsw.VFSFile("", name, flags)
        size = _size_of_whole_pages(Path(name.filename()))

        class File(apsw.VFSFile):
            def xFileSize(self) -> int:
                return size

        return File("", name, flags)


_whole_pages = cache(_WholePages)  # It is registered for as long as it lives.


def _read_rows(database: apsw.Connection, report: Callable[[str], None]) -> Iterator[Message]:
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
                raise apsw.CorruptError("a row is malformed")
            if topic in topics:
                data = database.execute("SELECT data FROM messages WHERE id = ?", (number,)).fetchone()
                if not data or not isinstance(data[0], bytes):
                    raise apsw.CorruptError("a row is malformed")
                yield Message(topics[topic], received, data[0])
            last, failures = number, 0
        except _FAULTS as error:
            report(f"after message {last}, {cause_of(error)}")
            last += 1 << max(failures - 1000, 0)
            failures += 1
