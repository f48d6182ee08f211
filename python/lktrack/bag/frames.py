"""The images of one topic as numbered, timed and decoded frames of one size."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..errors import Error, InputError, UsageError
from . import pixels
from .pixels import Pixels
from .positions import FrameRange
from .problems import Notes, Unreadable, counted
from .recording import Recording
from .records import Message, Topic
from .stamps import SECOND, Clock, stamp_of

_MOST_FAILURES_AT_START = 20


class Frame(NamedTuple):
    number: int
    time: int  # In nanoseconds.
    pixels: Pixels
    jpeg: bytes | None  # The same picture as a file, where the message holds one.
    stamp: int = 0  # As its header has it.
    right: Pixels | None = None  # The other side of a stereo pair.


@dataclass
class FrameOptions:
    range: FrameRange
    first_frame: int = 0
    fps: float | None = None
    uses_headers: bool = True
    colour: bool = False


class Frames:
    """Reads the topic once. Images that cannot be read are left out, and reported as damage."""

    def __init__(self, recording: Recording, topic: Topic, options: FrameOptions, notes: Notes) -> None:
        self._recording, self._topic, self._options, self._notes = recording, topic, options, notes
        self._clock = Clock()
        self._size: tuple[int, ...] = ()
        self._seen = self._unreadable = 0
        self.expected = options.range.count(recording.counts[topic], options.first_frame)
        self._first_fault = ""

    def read(self, listeners: Mapping[Topic, Callable[[Message], None]]) -> Iterator[Frame]:
        """Gives at least one frame. The listeners get the messages of their topics as these come."""
        options = self._options
        number, origin = options.first_frame, None
        for message in self._recording.messages([self._topic, *listeners]):
            if message.topic != self._topic:
                listeners[message.topic](message)
                continue
            self._seen += 1
            try:
                image = self._recording.parse(message)
                time = self._time(number, image, message)
                origin = time if origin is None else origin
                if options.range.is_after(number, time - origin):
                    break
                if not options.range.is_before(number, time - origin):
                    yield self._frame(number, time, image)
                number += 1
            except Unreadable as error:
                self._unreadable += 1
                self._first_fault = self._first_fault or f"message {self._seen}: {error}"
                # An encoding that is not supported must not cost a pass over the whole recording.
                if not self._size and self._unreadable >= _MOST_FAILURES_AT_START:
                    break
        if not self._size:
            raise self._lack_of_frames()

    @property
    def has_gaps(self) -> bool:
        """Whether images may be missing between those that were given."""
        return self._unreadable > 0 or self._recording.is_damaged

    def conclude(self) -> None:
        """Reports on the images that were read."""
        if warning := self._clock.warning(self._topic.name):
            self._notes.warn(warning)
        if self._unreadable:
            self._notes.damaged(
                f"{self._topic.name} in {self._recording.path}",
                f"has {counted(self._unreadable, 'image')} that cannot be read, which frame numbers skip; "
                f"the first is {self._first_fault}",
            )

    def _time(self, number: int, image: Any, message: Message) -> int:
        if self._options.fps:
            return round((self._seen - 1) / self._options.fps * SECOND)
        stamp = stamp_of(image) if self._options.uses_headers else None
        return self._clock.time(number, stamp, message.received)

    def _frame(self, number: int, time: int, image: Any) -> Frame:
        jpeg = pixels.plain_jpeg(image) if self._options.colour else None
        picture = pixels.decode(image, self._options.colour and not jpeg)
        if not self._size:
            self._size = picture.shape[1::-1]
            if "depth" in self._topic.name.lower() and picture.dtype.itemsize == 2:
                self._notes.warn(f"{self._topic.name} seems to hold depths, which cannot be tracked reliably")
        if picture.shape[1::-1] != self._size:
            width, height = self._size
            self._notes.warn(
                f"{self._topic.name} changes its size; all frames are scaled to {width}x{height}"
            )
            picture, jpeg = pixels.resized(pixels.decode(image, self._options.colour), width, height), None
        return Frame(number, time, picture, jpeg, stamp_of(image))

    def _lack_of_frames(self) -> Error:
        name = f"{self._topic.name} in {self._recording.path}"
        if self._unreadable >= _MOST_FAILURES_AT_START:
            return InputError(f"{name} starts with {self._unreadable} unreadable images; {self._first_fault}")
        if self._unreadable or not self._seen:
            cause = f"; {self._first_fault}" if self._unreadable else ""
            return InputError(f"no image of {name} can be read{cause}")
        total = counted(self._recording.counts[self._topic], "image")
        return UsageError(f"--start and --end choose no frame of {name}, which has {total}")
