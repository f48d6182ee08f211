"""One file of a recording: read by rosbags while that works, and salvaged where it does not."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import apsw
from rosbags import rosbag1, rosbag2
from rosbags.rosbag1.reader import IndexData

from ..errors import InputError
from . import salvage_mcap, salvage_ros1, salvage_sqlite
from .problems import Notes, cause_of
from .records import ZSTD_MAGIC, Message, Topic, zstd

_MAGICS = {".bag": salvage_ros1.MAGIC, ".mcap": salvage_mcap.MAGIC, ".db3": salvage_sqlite.MAGIC}
_SALVAGERS = {".bag": salvage_ros1.salvage, ".mcap": salvage_mcap.salvage, ".db3": salvage_sqlite.salvage}


class _LeanReader(rosbag1.Reader):
    """Forgets the index of other topics, which would take far more memory than that of the images."""

    def __init__(self, path: Path, types: Collection[str]) -> None:
        super().__init__(path)
        self._types = types

    def read_index_data(self, pos: int, indexes: dict[int, list[IndexData]]) -> None:
        super().read_index_data(pos, indexes)
        for connection in self.connections:
            if connection.msgtype not in self._types:
                indexes.pop(connection.id, None)

    def open(self) -> None:
        """A bag counts its messages twice. rosbags believes one count, and would lose messages in silence."""
        super().open()
        listed: Counter[int] = Counter()
        for chunk in self.chunk_infos:
            listed.update(chunk.connection_counts)
        if any(one.msgcount != listed[one.id] for one in self.connections if one.msgtype in self._types):
            self.close()
            raise rosbag1.ReaderError("its counts of messages disagree")


class Storage:
    """`counts` has the number of messages of each topic whose type is one of `types`."""

    def __init__(self, path: Path, scratch: Path, notes: Notes, types: Collection[str]) -> None:
        self.name = path
        self._notes, self._types = notes, types
        self._file = self._prepare(Path(tempfile.mkdtemp(dir=scratch)))
        self.is_ros1 = self._file.suffix == ".bag"
        self.counts: Counter[Topic] = Counter()
        self._reader: rosbag1.Reader | rosbag2.Reader | None = None
        self._is_indexed, fault = False, ""
        try:
            self._is_indexed = self._read_index()
        except Exception as error:  # On damage, rosbags raises anything from AssertionError to KeyError.
            fault = cause_of(error).replace(str(self._file), "it")
        if not self._is_indexed:
            found = (message.topic for message in self._salvage())
            self.counts = Counter(topic for topic in found if topic.type in self._types)
        if fault:
            self._report(f"its index cannot be used: {fault}")

    def messages(self, topics: Collection[Topic]) -> Iterator[Message]:
        expected = sum(self.counts[topic] for topic in topics)
        given, latest, ties = 0, -1, 0
        if expected and self._is_indexed:
            try:
                for message in self._read_indexed(topics):
                    ties = ties + 1 if message.received == latest else 1
                    given, latest = given + 1, message.received
                    yield message
            except Exception as error:
                cause = cause_of(error)
            else:
                cause = "its index lists messages that it does not have"
        if given > expected:
            self._report("it has more messages than its index lists")
        if given >= expected:
            return
        for message in self._salvage():
            if message.topic not in topics or message.received < latest:
                continue
            if message.received == latest and ties:
                ties -= 1
                continue
            given += 1
            yield message
        if self._is_indexed and given != expected:
            self._report(cause)

    def close(self) -> None:
        """Frees the file and its index. They are opened again if they are needed."""
        reader, self._reader = self._reader, None
        if reader is not None:
            reader.close()

    def _prepare(self, folder: Path) -> Path:
        """Gives the file a plain name whose extension follows its contents, as rosbags needs."""
        source = self.name
        if _head(source).startswith(ZSTD_MAGIC):
            source = folder / "expanded"
            with zstd.open(self.name) as packed, source.open("wb") as expanded:
                try:
                    shutil.copyfileobj(packed, expanded)
                except (EOFError, zstd.ZstdError) as error:
                    self._report(cause_of(error))
        head = _head(source)
        extension = next((name for name, magic in _MAGICS.items() if head.startswith(magic)), None)
        if extension is None:
            cause = "is not a ROS 1 bag of version 2.0, nor an SQLite or MCAP file" if head else "is empty"
            raise InputError(f"{self.name} {cause}")
        if extension == ".mcap" and len(head) >= 25 and head[17:25] != b"\x04\0\0\0ros2":
            raise InputError(f"{self.name} is an MCAP file whose profile is not ros2")
        if extension == ".bag" and b"encryptor=rosbag/AesCbc" in head:
            raise InputError(f"{self.name} is encrypted; run rosbag decrypt on it first")
        file = folder / f"storage{extension}"
        if extension == ".db3" and salvage_sqlite.journals(source):
            self._report("the recorder did not close it, and left a journal")
            try:
                salvage_sqlite.copy_with_journals(source, file)
            except apsw.Error as error:
                self._notes.warn(f"the journal of {self.name} cannot be applied: {cause_of(error)}")
        else:
            file.symlink_to(source.resolve())
        return file

    def _open(self) -> rosbag1.Reader | rosbag2.Reader:
        if self._reader is None:
            reader = _LeanReader(self._file, self._types) if self.is_ros1 else rosbag2.Reader(self._file)
            reader.open()
            self._reader = reader
        return self._reader

    def _read_index(self) -> bool:
        """False if it counts no messages, as a sound MCAP file need not."""
        if self._file.suffix == ".db3" and salvage_sqlite.is_cut(self._file):
            raise EOFError("the file ends inside a page")
        connections = self._open().connections
        for connection in connections:
            if connection.msgtype in self._types:
                self.counts[Topic(str(connection.topic), connection.msgtype)] += connection.msgcount
        return any(connection.msgcount for connection in connections)

    def _read_indexed(self, topics: Collection[Topic]) -> Iterator[Message]:
        reader = self._open()
        wanted = [one for one in reader.connections if (one.topic, one.msgtype) in topics]
        for connection, received, data in reader.messages(wanted):
            topic = Topic(connection.topic, connection.msgtype)
            if topic not in topics or not isinstance(received, int) or not isinstance(data, bytes):
                raise ValueError("a message does not match the index")
            yield Message(topic, received, data)

    def _salvage(self) -> Iterator[Message]:
        return _SALVAGERS[self._file.suffix](self._file, self._report)

    def _report(self, cause: str) -> None:
        self._notes.damaged(self.name, f"is cut off or damaged ({cause})")


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(512)
    except OSError as error:
        raise InputError(f"cannot open {path}: {cause_of(error)}") from error
