"""Walks the records of a ROS 1 bag that rosbags refuses because it is cut off or damaged."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag1.reader import Header, ReaderError, RecordType

from .problems import Unreadable, cause_of
from .records import Message, Topic, bytes_left, expand, read_counted, read_number, read_up_to

MAGIC = b"#ROSBAG V2.0\n"
_FAULTS = (Unreadable, ReaderError, UnicodeDecodeError)


def salvage(path: Path, report: Callable[[str], None]) -> Iterator[Message]:
    """Gives the messages in the file's order, and reports each place that cannot be read."""
    topics: dict[int, Topic] = {}
    with path.open("rb") as file:
        start = file.seek(len(MAGIC))
        try:
            while bytes_left(file):
                start = file.tell()
                header = _read_header(file)
                if header.get_uint8("op") != RecordType.CHUNK:
                    yield from _read_record(header, file, topics)
                    continue
                # A recorder fills in a chunk's length when it closes it, so an open one runs to the end.
                size = read_number(file, 4)
                compression = header.get_string("compression")
                data = read_up_to(file, size or (0 if compression == "none" else bytes_left(file)))
                try:
                    chunk = io.BytesIO(expand(data, compression))
                    while bytes_left(chunk):
                        yield from _read_record(_read_header(chunk), chunk, topics)
                except _FAULTS as error:
                    report(f"in the chunk at byte {start}, {cause_of(error)}")
        except _FAULTS as error:
            report(f"at byte {start}, {cause_of(error)}")


def _read_header(file: BinaryIO) -> Header:
    return _parse_fields(read_counted(file))


def _parse_fields(fields: bytes) -> Header:
    return Header.read(io.BytesIO(len(fields).to_bytes(4, "little") + fields))


def _read_record(header: Header, file: BinaryIO, topics: dict[int, Topic]) -> Iterator[Message]:
    data = read_counted(file)
    kind = header.get_uint8("op")
    if kind == RecordType.CONNECTION:
        package, _, name = _parse_fields(data).get_string("type").partition("/")
        topics[header.get_uint32("conn")] = Topic(header.get_string("topic"), f"{package}/msg/{name}")
    elif kind == RecordType.MSGDATA and (topic := topics.get(header.get_uint32("conn"))):
        yield Message(topic, header.get_time("time"), data)
