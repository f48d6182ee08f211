"""Gives each image a time that is later than the one before."""

from typing import Any

from .problems import counted

SECOND = 10**9
_LEAST_STEP = 2000  # Outputs have microseconds, and no two frames may round to the same one.


def stamp_of(message: Any) -> int:
    """That of its header, in nanoseconds."""
    return int(message.header.stamp.sec * SECOND + message.header.stamp.nanosec)


class Clock:
    """Takes header stamps, and bridges the bad ones by the recorder's clock. Times are in nanoseconds."""

    def __init__(self) -> None:
        self._last: tuple[int, int] | None = None
        self._replaced = 0
        self._first_fault = ""

    def time(self, frame: int, stamp: int | None, received: int) -> int:
        """Without a stamp, the time is that at which the recorder received the image."""
        time = max(received, 0) if stamp is None else stamp
        if self._last is None:
            # A simulation's clock does start at zero, and the recorder's then agrees.
            if time <= 0 < received or time < 0:
                time = self._replace(frame, stamp, max(received, 0))
        elif time < self._last[0] + _LEAST_STEP:
            step = 0 if stamp is None else received - self._last[1]
            time = self._replace(frame, time, self._last[0] + max(step, _LEAST_STEP))
        self._last = time, received
        return time

    def warning(self, topic: str) -> str | None:
        if not self._replaced:
            return None
        return (
            f"replaced the times of {counted(self._replaced, 'image')} of {topic} by the recorder's clock, "
            f"starting with {self._first_fault}; see also --stamps and --fps"
        )

    def _replace(self, frame: int, stamp: int | None, time: int) -> int:
        fault = "is not later than the one before" if stamp else "is zero"
        self._first_fault = self._first_fault or f"frame {frame}, whose stamp {fault}"
        self._replaced += 1
        return time
