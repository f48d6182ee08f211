"""A whole recording: one file, or the folder that ROS 2 makes."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore
from ruamel.yaml import YAML

from ..errors import InputError, UsageError
from .problems import Notes, Unreadable, cause_of
from .records import CAMERA_TYPES, MAX_RECORD, ZSTD_MAGIC, Message, Topic, expand
from .storage import Storage

METADATA = "metadata.yaml"
_MAX_METADATA = 4 << 20


@cache
def message_types(is_ros1: bool) -> Typestore:
    """The types that lktrack reads and writes are the same in all releases of each ROS."""
    return get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)


def storage_files(folder: Path) -> list[Path]:
    """The files of a split recording in order, so that `_9` comes before `_10`."""
    files = [file for file in folder.iterdir() if re.fullmatch(r"[^.].*\.(db3|mcap)(\.zstd)?", file.name)]
    # A recorder that was killed while it compressed a file leaves both.
    files = [file for file in files if file.suffix != ".zstd" or file.with_suffix("") not in files]
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name))


class Recording:
    """`counts` has the number of messages of each topic that has any, if its type is one of `types`."""

    def __init__(
        self, path: Path, scratch: Path, notes: Notes, types: Collection[str] = CAMERA_TYPES
    ) -> None:
        self.path = path
        self._notes, self._types = notes, types
        self._parts: list[Storage] = []
        listed: Counter[Topic] = Counter()
        if path.is_dir():
            for file in self._list_files(listed):
                try:
                    self._parts.append(Storage(file, scratch, notes, types))
                    self._parts[-1].close()
                except InputError as error:
                    notes.damaged(file, f"is left out ({error})")
        elif str(path) == "-" or (path.exists() and not path.is_file()):
            raise UsageError(f"{path} is a pipe or a device, but a recording is read more than once")
        else:
            self._parts.append(Storage(path, scratch, notes, types))
        self.counts: Counter[Topic] = sum((part.counts for part in self._parts), Counter())
        self._is_ros1 = any(part.is_ros1 for part in self._parts)
        for topic, count in listed.items():
            if self.counts[topic] < count and not notes.damage:
                notes.damaged(path, f"has {self.counts[topic]} of the {count} messages of {topic.name}")

    @property
    def is_damaged(self) -> bool:
        return any(Path(name).is_relative_to(self.path) for name in self._notes.damage)

    def messages(self, topics: Collection[Topic]) -> Iterator[Message]:
        for part in self._parts:
            yield from part.messages(topics)
            part.close()

    def close(self) -> None:
        for part in self._parts:
            part.close()

    def parse(self, message: Message) -> Any:
        types, data = message_types(self._is_ros1), message.data
        if len(data) > MAX_RECORD:
            raise Unreadable("the message is larger than the limit of 1 GB")
        try:
            if self._is_ros1:
                return types.deserialize_ros1(data, message.topic.type)
            data = expand(data, "zstd") if data.startswith(ZSTD_MAGIC) else data
            return types.deserialize_cdr(data, message.topic.type)
        except Unreadable:
            raise
        except Exception as error:  # The generated parsers raise whatever their slices and casts do.
            raise Unreadable(f"the message is not a valid {message.topic.type}") from error

    def _list_files(self, counts: Counter[Topic]) -> list[Path]:
        """Also fills in the counts that the metadata promises."""
        present = storage_files(self.path)
        metadata = self.path / METADATA
        if not metadata.is_file():
            if not present:
                raise InputError(f"{self.path} has no {METADATA}, .db3 or .mcap file; name a recording")
            self._notes.damaged(self.path, f"has no {METADATA}, so the recording was cut off")
            return present
        if metadata.stat().st_size > _MAX_METADATA:
            raise InputError(f"{metadata} is larger than the limit of 4 MB")
        try:
            contents = YAML(typ="safe").load(metadata)["rosbag2_bagfile_information"]
            files = [self.path / Path(name).name for name in contents["relative_file_paths"]]
            for entry in contents["topics_with_message_count"]:
                topic = Topic(entry["topic_metadata"]["name"], entry["topic_metadata"]["type"])
                if topic.type in self._types:
                    counts[topic] += int(entry["message_count"])
        except Exception as error:  # Any value may be missing or of another type.
            self._notes.damaged(metadata, f"cannot be read ({cause_of(error)})")
            return present
        if missing := [file for file in files if not file.is_file()]:
            self._notes.damaged(self.path, f"lacks {missing[0].name}, which its {METADATA} lists")
            return present
        if others := [file for file in present if file not in files and Path(f"{file}.zstd") not in files]:
            self._notes.warn(f"{others[0]} is not listed in {METADATA}, and is not read")
        return files
