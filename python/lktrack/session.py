"""A job on frames that the caller pushes, one at a time."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._types import Progress
from .errors import UsageError
from .options import documented, settings_of
from .process import claim_process
from .results import Result, delivered
from .tables import TableFiles

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import StreamOptions

DEFAULT_FPS = 30


@documented("stream")
class Session:
    """Tracks frames as they come, and solves them at the end.

    Without a width and a height, the first frame gives them. A `live` session gives each frame a provisional
    pose at once. `keep_tracks=False` saves the temporary file behind `result.tracks`.

    Leaving a `with` block finishes the session, and `result` then has the result. If an exception leaves it,
    the job is cancelled, and saves what it has as partial files.
    """

    def __init__(
        self,
        width: int | None = None,
        height: int | None = None,
        *,
        live: bool = True,
        keep_tracks: bool = True,
        progress: Progress | None = None,
        **options: Unpack[StreamOptions],
    ) -> None:
        claim_process()
        self.result: Result | None = None
        self._tables = TableFiles()
        settings = settings_of("stream", self._tables.with_files(options))
        self._stream: _core.Stream | None = _core.Stream(settings, bool(live), bool(keep_tracks))
        self._progress = progress
        self._size: tuple[int, int] | None = None
        self._frames = 0
        self._has_times = False
        self._in_use = threading.Lock()
        if width is not None or height is not None:
            if not all(isinstance(side, int | np.integer) and 0 < side < 2**31 for side in (width, height)):
                raise UsageError(f"the width and height must be whole and above 0, not {width} and {height}")
            self._open(self._stream, int(width or 0), int(height or 0))

    def push(
        self, frame: ArrayLike, time: float | None = None, *, right: ArrayLike | None = None
    ) -> np.record | None:
        """Tracks a gray, BGR or BGRA frame of uint8 or uint16, which may be reused once this returns.

        `time` is in seconds, and never decreases. Without it, frames come 30 a second. `fps` replaces both.
        A live session returns the frame's pose, with the trajectory's fields and a `status` of initializing,
        solved or lost. A frame that is refused does not end the session.

        In a session with `stereo=True`, `right` is the other camera's picture. A frame may go without it.
        """
        with self._running() as stream:
            pixels = _pixels_of(frame, self._frames)
            height, width, _ = pixels.shape
            if self._size is None:
                self._open(stream, width, height)
            elif self._size != (width, height):
                raise UsageError(
                    f"frame {self._frames} is {width}x{height}, not {self._size[0]}x{self._size[1]}"
                )
            right_pixels = None if right is None else _pixels_of(right, self._frames)
            if right_pixels is not None and right_pixels.shape[:2] != (height, width):
                raise UsageError(f"frame {self._frames}: the right picture must be {width}x{height} too")
            if self._frames > 0 and self._has_times == (time is None):
                raise UsageError(f"frame {self._frames}: give a time with every frame, or with none")
            self._has_times = time is not None
            news: list[tuple[str, int, int]] = []
            seconds = self._frames / DEFAULT_FPS if time is None else float(time)
            pose = stream.push(pixels, seconds, lambda *now: news.append(now), right_pixels)
            self._frames += 1
            if self._progress and news:
                self._progress(*news[-1])
        return None if pose is None else cast(np.record, pose.view(np.recarray)[0])

    def finish(self, check: bool = True) -> Result:
        """Solves the clip, and writes the files that the options name.

        With `check=False` a failure is not raised and warnings are not issued: look at the result for them.
        """
        with self._running() as stream:
            self._stream = None
            if self._size is None:
                raise UsageError("there are no frames")
            self.result = Result(stream.finish(self._progress), "stream", self._tables)
        return delivered(self.result, check)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if self._stream is None:
            return
        if self._frames == 0:
            self._stream = None
        elif kind is None:
            self.finish()
        else:
            self._progress = None
            self._stream.cancel()
            self.finish(check=False)

    def _open(self, stream: _core.Stream, width: int, height: int) -> None:
        stream.open(width, height)
        self._size = width, height

    @contextlib.contextmanager
    def _running(self) -> Iterator[_core.Stream]:
        claim_process()
        if not self._in_use.acquire(blocking=False):
            raise UsageError("the session is in use, by another thread or by the call that reports progress")
        try:
            if self._stream is None:
                raise UsageError("the session has finished")
            yield self._stream
        finally:
            self._in_use.release()


def _pixels_of(frame: ArrayLike, number: int) -> NDArray[Any]:
    """Rows, columns and channels, in one block. Only a frame in another layout is copied."""
    pixels = np.asarray(frame)
    if pixels.dtype.kind != "u" or pixels.dtype.itemsize > 2:
        found = pixels.dtype if pixels.ndim else type(frame).__name__
        raise UsageError(f"frame {number} must be an array of uint8 or uint16, not {found}")
    shaped = pixels[:, :, None] if pixels.ndim == 2 else pixels
    if shaped.ndim != 3 or shaped.shape[2] not in (1, 3, 4) or shaped.size == 0:
        raise UsageError(
            f"frame {number} must have the shape (height, width), or (height, width, channels) with "
            f"1, 3 or 4 channels, not {pixels.shape}"
        )
    return np.require(shaped, pixels.dtype.newbyteorder("="), ["C", "A"])
