"""Gives each image of a stereo pair's left topic the right one that has its stamp."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError
from . import pixels
from .frames import Frame
from .problems import Notes, Unreadable, counted
from .recording import Recording
from .records import Message, Topic
from .stamps import SECOND, stamp_of

_TOLERANCE = SECOND // 200  # Drivers stamp the two sides of one exposure a few milliseconds apart at most.
_MOST_WAITING = 30  # How many images one side may be ahead of the other in the recording.


class RightImages:
    """A left image whose partner is missing or cannot be read goes without."""

    def __init__(self, recording: Recording, left: Topic, right: Topic, notes: Notes) -> None:
        self._recording, self._left, self._right, self._notes = recording, left, right, notes
        self._images: deque[Any] = deque(maxlen=2 * _MOST_WAITING)
        self._frames = self._pairs = 0
        self._nearest: int | None = None  # The least difference between stamps that was too large.

    def observe(self, message: Message) -> None:
        try:
            self._images.append(self._recording.parse(message))
        except Unreadable as error:
            self._report(error)

    def pair(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Reading `frames` must pass the right topic's messages to observe()."""
        waiting: deque[Frame] = deque()
        for frame in frames:
            waiting.append(frame)
            while waiting and (len(waiting) > _MOST_WAITING or self._has_reached(waiting[0])):
                yield self._with_partner(waiting.popleft())
        for frame in waiting:
            yield self._with_partner(frame)
        if not self._pairs:
            raise self._lack_of_pairs()
        if self._pairs < self._frames:
            self._notes.warn(
                f"{self._right.name} has no partner for {self._frames - self._pairs} of the "
                f"{counted(self._frames, 'image')} of {self._left.name}"
            )

    def _has_reached(self, frame: Frame) -> bool:
        return bool(self._images) and stamp_of(self._images[-1]) >= frame.stamp - _TOLERANCE

    def _with_partner(self, frame: Frame) -> Frame:
        self._frames += 1
        gaps = [abs(stamp_of(image) - frame.stamp) for image in self._images]
        if not gaps:
            return frame
        if (least := min(gaps)) > _TOLERANCE:
            self._nearest = min(least, self._nearest or least)
            if not self._pairs and self._frames > 10 * _MOST_WAITING:
                raise self._lack_of_pairs()
            return frame
        for _ in range(gaps.index(least)):
            self._images.popleft()
        try:
            picture = pixels.decode(self._images.popleft(), False)
        except Unreadable as error:
            self._report(error)
            return frame
        if picture.shape[:2] != frame.pixels.shape[:2]:
            right, left = (f"{side.shape[1]}x{side.shape[0]}" for side in (picture, frame.pixels))
            raise InputError(
                f"the sides of a pair need one size, but {self._left.name} has {left} "
                f"and {self._right.name} has {right}"
            )
        self._pairs += 1
        return frame._replace(right=picture)

    def _report(self, error: Unreadable) -> None:
        name = f"{self._right.name} in {self._recording.path}"
        self._notes.damaged(name, f"has an image that cannot be read ({error})")

    def _lack_of_pairs(self) -> InputError:
        names = f"{self._left.name} and {self._right.name} in {self._recording.path}"
        if self._nearest is None:
            return InputError(f"{names} have no pair of images that can be read")
        return InputError(
            f"{names} are not synchronised: their nearest stamps are {1000 * self._nearest / SECOND:.0f} ms "
            f"apart, and the limit is {1000 * _TOLERANCE // SECOND} ms"
        )
