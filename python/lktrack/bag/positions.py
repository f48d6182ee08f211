"""The values of `--start` and `--end`, which mean what they mean for a video."""

import re
from typing import NamedTuple

from ..errors import UsageError
from .stamps import SECOND

_NUMBER = r"(\d{1,12}\.?\d{0,12}|\.\d{1,12})"
_TOLERANCE = 1000  # A time that is copied from an output has six decimals, and must name its frame.


class Position(NamedTuple):
    """A frame's number, or nanoseconds since the first frame."""

    is_time: bool
    value: int

    def described(self) -> dict[str, float]:
        """As in a summary's parameters."""
        return {"seconds": self.value / SECOND} if self.is_time else {"frame": self.value}


class FrameRange:
    """The frames from `start` to `end`, with both included."""

    def __init__(self, start: str | None, end: str | None, first_frame: int) -> None:
        self.start = _parse("--start", start, first_frame)
        self.end = _parse("--end", end, first_frame)
        if self.start and self.end and self.start.is_time == self.end.is_time and self.end < self.start:
            raise UsageError("--end is before --start")

    def is_before(self, frame: int, elapsed: int) -> bool:
        start = self.start
        return start is not None and (elapsed + _TOLERANCE if start.is_time else frame) < start.value

    def is_after(self, frame: int, elapsed: int) -> bool:
        end = self.end
        return end is not None and (elapsed - _TOLERANCE if end.is_time else frame) > end.value

    def count(self, images: int, first_frame: int) -> int:
        """How many of so many images are chosen, or 0 if that depends on their times."""
        if any(position and position.is_time for position in (self.start, self.end)):
            return 0
        last = first_frame + images - 1
        first = self.start.value if self.start else first_frame
        return max(min(last, self.end.value if self.end else last) - first + 1, 0)


def _parse(option: str, text: str | None, first_frame: int) -> Position | None:
    if text is None:
        return None
    if re.fullmatch(r"\d{1,12}", text):
        if int(text) < first_frame:
            advice = "--start and --end use the outputs' numbers"
            raise UsageError(f"frame {text} is before the first frame, {first_frame}; {advice}")
        return Position(False, int(text))
    if match := re.fullmatch(f"{_NUMBER}(m?s)", text):
        return Position(True, round(float(match[1]) * (SECOND if match[2] == "s" else SECOND / 1000)))
    if re.fullmatch(rf"(\d{{1,9}}:){{1,2}}{_NUMBER}", text):
        parts = [float(part) for part in text.split(":")]
        if max(parts[1:]) < 60:
            seconds = sum(part * 60**place for place, part in enumerate(reversed(parts)))
            return Position(True, round(seconds * SECOND))
    raise UsageError(f"{option} must be a frame such as 120, or a time such as 4s or 1:05, not {text}")
