"""The jobs, each as one call.

Each raises an `lktrack.Error` if it fails, and issues its warnings as `lktrack.JobWarning`. With
`check=False` it does neither, and leaves both in the result.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sized
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._types import FileName, Progress, Rows, Table
from .errors import UsageError
from .options import documented, encode, settings_of
from .process import claim_process
from .results import FollowResult, PlaneResult, Report, Result, delivered
from .session import Session
from .tables import TableFiles

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import FollowOptions, PlaneOptions, SolveOptions, StabilizeOptions, TrackOptions


@documented("track")
def track(
    clip: FileName | Iterable[ArrayLike],
    *,
    times: Iterable[float] | None = None,
    right_frames: Iterable[ArrayLike | None] | None = None,
    check: bool = True,
    progress: Progress | None = None,
    **options: Unpack[TrackOptions],
) -> Result:
    """Tracks the features of a clip, and solves its camera path.

    `clip` is a video, a folder or pattern of images, or an array or iterable of gray or BGR frames. Such
    frames may have `times`, in seconds, and for a stereo pair `right_frames`. `progress` gets the activity,
    the frames done and their total. Only the files that the options name are written.
    """
    if not isinstance(clip, str | bytes | os.PathLike):
        return delivered(_track_frames(clip, right_frames, times, progress, options), check)
    if right_frames is not None:
        raise UsageError("right_frames is for frames in memory; for a file, give right")
    if times is not None:
        raise UsageError("times is for frames in memory; for a file, give timestamps or fps")
    tables = TableFiles()
    core, _, _ = _run("track", clip, options, tables, progress)
    return delivered(Result(core, "track", tables, _folder_of(clip)), check)


@documented("solve")
def solve(
    tracks: Table, *, check: bool = True, progress: Progress | None = None, **options: Unpack[SolveOptions]
) -> Result:
    """Solves the camera path from tracks: a file, or a structured array with frame, track_id, x and y.

    Unless the file is lktrack's JSON, give `size=(width, height)`, or the `video` that was tracked.
    """
    tables = TableFiles()
    core, _, _ = _run("solve", tables.file_of("tracks", tracks), options, tables, progress)
    return delivered(Result(core, "solve", tables, _folder_of(options.get("video"))), check)


@documented("follow", without="points")
def follow(
    clip: FileName,
    points: Table,
    *,
    check: bool = True,
    progress: Progress | None = None,
    **options: Unpack[FollowOptions],
) -> FollowResult:
    """Follows chosen points through a clip, in both directions.

    `points` holds pixels as (x, y), or maps names to them. It may also be a file or a structured array with
    x and y, and optionally frame, track_id and name.
    """
    tables = TableFiles()
    core, rows, names = _run("follow", clip, {**options, "points": points}, tables, progress)
    if rows is not None and names:
        rows["name"].reshape(-1, len(names))[:] = [name.decode(errors="replace") for name in names]
    return delivered(FollowResult(core, "follow", tables, rows), check)


@documented("plane", without="corners")
def plane(
    clip: FileName,
    corners: ArrayLike,
    *,
    check: bool = True,
    progress: Progress | None = None,
    **options: Unpack[PlaneOptions],
) -> PlaneResult:
    """Follows a flat surface through a clip, in both directions.

    `corners` are four pixels as (x, y): top left, top right, bottom right and bottom left.
    """
    tables = TableFiles()
    core, rows, _ = _run("plane", clip, {**options, "corners": corners}, tables, progress)
    return delivered(PlaneResult(core, "plane", tables, rows), check)


@documented("stabilize", without="out")
def stabilize(
    clip: FileName,
    out: FileName,
    *,
    check: bool = True,
    progress: Progress | None = None,
    **options: Unpack[StabilizeOptions],
) -> Report:
    """Writes a clip without its shake and rolling shutter to `out`, an .mp4."""
    if not out:
        raise UsageError("out must name the .mp4 to write")
    tables = TableFiles()
    core, _, _ = _run("stabilize", clip, {**options, "out": out}, tables, progress)
    return delivered(Report(core, "stabilize", tables), check)


def _folder_of(clip: FileName | bytes | None) -> str | None:
    return None if clip is None or os.path.isabs(clip) else os.getcwd()


def _run(
    job: str, clip: Any, options: Mapping[str, Any], tables: TableFiles, progress: Progress | None
) -> tuple[_core.Result, Rows | None, list[bytes]]:
    if not isinstance(clip, str | bytes | os.PathLike):
        raise UsageError(
            f"{job} reads its clip more than once, so it needs a file, not {type(clip).__name__}"
        )
    settings = settings_of(job, tables.with_files(options))
    claim_process()
    return _core.run_job(job, encode(clip, "the input's name"), settings, progress)


def _track_frames(
    frames: Iterable[ArrayLike],
    right_frames: Iterable[ArrayLike | None] | None,
    times: Iterable[float] | None,
    progress: Progress | None,
    options: Mapping[str, Any],
) -> Result:
    if not isinstance(frames, Iterable):
        raise UsageError(f"the clip must be a file's name or frames, not {type(frames).__name__}")
    if (
        isinstance(frames, np.ndarray)
        and frames.dtype != object
        and (frames.ndim < 3 or frames.shape[2] <= 4)
    ):
        raise UsageError(
            f"a clip must have the shape (frames, height, width[, channels]), not {frames.shape}"
        )
    if times is not None and options.get("fps") is not None:
        raise UsageError("give times or fps, not both")
    if "live" in options:
        raise UsageError("for live poses of frames in memory, push them to a Session")
    count = len(frames) if isinstance(frames, Sized) else 0
    if isinstance(frames, Sized) and isinstance(times, Sized) and len(times) != count:
        raise UsageError(f"there are {count} frames, but {len(times)} times")

    def show(activity: str, done: int, total: int) -> None:
        if progress:
            progress(activity, done, count if activity == "tracking" else total)

    clock = iter(() if times is None else times)
    rights, no_more = iter(() if right_frames is None else right_frames), object()
    if "right" in options:
        raise UsageError("right names a file; for frames in memory, give right_frames")
    if right_frames is not None:
        options = {**options, "stereo": True}
    with Session(live=False, progress=show, **options) as session:
        for number, frame in enumerate(frames):
            time = next(clock, None)
            if time is None and times is not None:
                raise UsageError(f"there is no time for frame {number}")
            right: Any = None if right_frames is None else next(rights, no_more)
            if right is no_more:
                raise UsageError(f"the sides have unequal lengths: there is no right frame {number}")
            session.push(frame, time, right=right)
        if next(rights, no_more) is not no_more:
            raise UsageError("the sides have unequal lengths: there are more right frames than left ones")
        if isinstance(times, Sized) and next(clock, None) is not None:
            raise UsageError(f"there are {len(times)} times, but fewer frames")
        return session.finish(check=False)
