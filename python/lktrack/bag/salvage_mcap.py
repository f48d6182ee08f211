"""Walks the records of an MCAP file that rosbags refuses because it is cut off or damaged."""

import io
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from .problems import Unreadable
from .records import Message, Topic, bytes_left, expand, read_counted, read_exactly, read_number, read_up_to

MAGIC = b"\x89MCAP0\r\n"
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 2, 3, 4, 5, 6, 15


def salvage(path: Path, report: Callable[[str], None]) -> Iterator[Message]:
    """Gives the messages in the file's order, and reports each place that cannot be read."""
    channels = _Channels()
    with path.open("rb") as file:
        start = file.seek(len(MAGIC))
        try:
            while bytes_left(file):
                start = file.tell()
                kind, size = read_number(file, 1), read_number(file, 8)
                if kind in (_FOOTER, _DATA_END):
                    return
                if kind != _CHUNK:
                    yield from channels.read(kind, read_exactly(file, size))
                    continue
                record = read_up_to(file, size)
                try:
                    chunk = _open_chunk(io.BytesIO(record), is_cut=len(record) < size)
                    while bytes_left(chunk):
                        kind = read_number(chunk, 1)
                        yield from channels.read(kind, read_exactly(chunk, read_number(chunk, 8)))
                except Unreadable as error:
                    report(f"in the chunk at byte {start}, {error}")
        except Unreadable as error:
            report(f"at byte {start}, {error}")


def _open_chunk(record: BinaryIO, is_cut: bool) -> BinaryIO:
    read_exactly(record, 24)  # Two times and the expanded size.
    checksum, compression = read_number(record, 4), _read_text(record)
    data = expand(read_up_to(record, read_number(record, 8)), compression)
    if checksum and not is_cut and zlib.crc32(data) != checksum:
        raise Unreadable("the checksum is wrong")
    return io.BytesIO(data)


def _read_text(record: BinaryIO) -> str:
    return read_counted(record).decode(errors="replace")


class _Channels:
    """Remembers the schemas and channels that later messages refer to."""

    def __init__(self) -> None:
        self._types: dict[int, str] = {}
        self._topics: dict[int, Topic] = {}

    def read(self, kind: int, data: bytes) -> Iterator[Message]:
        record = io.BytesIO(data)
        if kind == 0:
            raise Unreadable("a record is blank")
        if kind == _SCHEMA:
            number = read_number(record, 2)
            self._types[number] = _read_text(record)
        elif kind == _CHANNEL:
            number, schema = read_number(record, 2), read_number(record, 2)
            self._topics[number] = Topic(_read_text(record), self._types.get(schema, ""))
        elif kind == _MESSAGE and (topic := self._topics.get(read_number(record, 2))):
            _sequence, received, _published = (read_number(record, size) for size in (4, 8, 8))
            yield Message(topic, received, record.read())
