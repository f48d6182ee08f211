"""Chooses the topics to track, the CameraInfo that belongs to each, and those of other sensors."""

from typing import Any

from ..errors import InputError, UsageError
from .problems import Notes, Unreadable, counted
from .recording import Recording
from .records import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, Topic


class TopicNeeded(UsageError):
    """The user must choose from `choices`, which are lines of text."""

    def __init__(self, message: str, recording: Recording, topics: list[Topic]) -> None:
        super().__init__(message)
        width = max((len(topic.name) for topic in topics), default=0)
        self.choices = [
            f"{topic.name:{width}}  {topic.type.rpartition('/')[2]}, "
            + counted(recording.counts[topic], "message")
            for topic in topics
        ]


def choose_images(recording: Recording, name: str | None, right: Topic | None = None) -> Topic:
    topics = [topic for topic in _of_types(recording, IMAGE, COMPRESSED_IMAGE) if topic != right]
    if right and (not topics or right.name.strip("/") == (name or "").strip("/")):
        raise UsageError(f"--right {right.name} needs another image topic as its left side")
    if not topics:
        raise InputError(f"{recording.path} has no Image or CompressedImage messages")
    if name is not None:
        return _named(recording, topics, name, "image", "--topic")
    if len(topics) > 1:
        message = f"{recording.path} has {len(topics)} image topics; choose one with --topic:"
        raise TopicNeeded(message, recording, topics)
    return topics[0]


def named_right_images(recording: Recording, name: str) -> Topic:
    return _named(recording, _of_types(recording, IMAGE, COMPRESSED_IMAGE), name, "image", "--right")


def choose_sensor(recording: Recording, message_type: str, name: str, option: str) -> Topic:
    """`auto` names the only topic of this type."""
    topics, kind = _of_types(recording, message_type), message_type.rpartition("/")[2]
    if name.lower() != "auto":
        return _named(recording, topics, name, kind, option)
    if not topics:
        raise InputError(f"{recording.path} has no {kind} messages; give {option} a file, or leave it out")
    if len(topics) > 1:
        message = f"{recording.path} has {len(topics)} {kind} topics; choose one with {option}:"
        raise TopicNeeded(message, recording, topics)
    return topics[0]


def named_camera_info(recording: Recording, name: str) -> Topic:
    return _named(recording, _of_types(recording, CAMERA_INFO), name, "CameraInfo", "--camera-info")


def matching_camera_info(recording: Recording, images: Topic, frame_id: str, notes: Notes) -> Topic | None:
    """ROS puts `camera_info` beside the images. Failing that, the frame's name may single one out."""
    topics = _of_types(recording, CAMERA_INFO)
    base = images.name.strip("/").removesuffix("/compressed")
    for wanted in (f"{base}/camera_info", f"{base.rpartition('/')[0]}/camera_info"):
        for topic in topics:
            if topic.name.strip("/") == wanted.strip("/"):
                return topic
    firsts = ((topic, first_message(recording, topic)) for topic in topics)
    alike = [topic for topic, info in firsts if info and frame_id and info.header.frame_id == frame_id]
    if len(alike) == 1:
        notes.warn(f"took {alike[0].name} to calibrate {images.name}, because both have the frame {frame_id}")
        return alike[0]
    if topics:
        notes.warn(
            f"no CameraInfo clearly belongs to {images.name}, so the camera is estimated; "
            f"--camera-info chooses from {', '.join(topic.name for topic in topics)}"
        )
    return None


def first_message(recording: Recording, topic: Topic) -> Any:
    """The first that can be read, or None."""
    for message in recording.messages([topic]):
        try:
            return recording.parse(message)
        except Unreadable:
            continue
    return None


def _of_types(recording: Recording, *types: str) -> list[Topic]:
    return sorted(topic for topic in recording.counts if topic.type in types)


def _named(recording: Recording, topics: list[Topic], name: str, kind: str, option: str) -> Topic:
    for topic in sorted(topics, key=lambda topic: topic.name != name):
        if topic.name.strip("/") == name.strip("/"):
            return topic
    advice = f"give {option} one of these:" if topics else f"leave out {option}"
    raise TopicNeeded(f"{recording.path} has no {kind} messages on {name}; {advice}", recording, topics)
