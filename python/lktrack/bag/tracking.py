"""Hands frames to the library: straight from memory, or as files where an output needs the pictures."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .._types import Progress
from ..errors import InputError, OutputError
from ..jobs import track
from ..results import Result
from ..session import Session
from .frames import Frame
from .problems import Notes, cause_of
from .stamps import SECOND


def track_in_memory(
    frames: Iterable[Frame], total: int, options: dict[str, Any], progress: Progress, notes: Notes
) -> Result:
    options = dict(options)
    if options.pop("right", None):
        options["stereo"] = True
    with Session(
        live=False, keep_tracks=False, progress=_without("tracking", progress), **options
    ) as session:
        for done, frame in enumerate(frames, 1):
            try:
                session.push(frame.pixels, frame.time / SECOND, right=frame.right)
            except InputError as error:
                if done == 1 or "mask" not in options:
                    raise
                notes.damaged("tracking stops early:", str(error))  # The masks have run out.
                break
            progress("tracking", done, total)
        return session.finish(check=False)


def track_from_files(
    frames: Iterable[Frame], total: int, options: dict[str, Any], progress: Progress, folder: Path
) -> Result:
    """`folder` must not exist yet, nor the one that the option `right` names for a stereo pair.

    The name of `folder` becomes the clip's in the report and the exports.
    """
    folder.mkdir(parents=True)
    if right := options.get("right"):
        right.mkdir(parents=True)
    # The library opens its outputs before its input, so a job on no images finds a bad option at once.
    trial = track(folder, check=False, **options)
    if trial.exit_code != InputError.exit_code:
        trial.check()
    times = folder.parent / f"{folder.name}.times"
    try:
        with times.open("w") as lines:
            lines.write("# [s]\n")
            is_jpeg = None
            for done, frame in enumerate(frames, 1):
                # One kind of file serves for all frames, or they would not count as one sequence.
                is_jpeg = frame.jpeg is not None if is_jpeg is None else is_jpeg
                (_write_jpeg if is_jpeg else _write_pnm)(frame, folder / f"{done:09}")
                if right:
                    other = np.zeros_like(frame.pixels) if frame.right is None else frame.right
                    _write_pnm(frame._replace(pixels=other), right / f"{done:09}")
                lines.write(f"{frame.time // SECOND}.{frame.time % SECOND:09}\n")
                progress("unpacking", done, total)
    except InputError:
        raise
    except OSError as error:
        raise OutputError(
            f"cannot keep the frames in {folder.parent}: {cause_of(error)}; --export, --overlay and --report "
            "need them there, so set TMPDIR to a larger disk, or choose fewer with --start and --end"
        ) from error
    return track(folder, check=False, progress=progress, timestamps=times, **options)


def _without(hidden: str, progress: Progress) -> Progress:
    """A session does not know how many frames will come, so its own count is left out."""
    return lambda activity, done, total: None if activity == hidden else progress(activity, done, total)


def _write_jpeg(frame: Frame, stem: Path) -> None:
    if frame.jpeg:
        stem.with_suffix(".jpg").write_bytes(frame.jpeg)
    else:
        pixels = frame.pixels if frame.pixels.itemsize == 1 else (frame.pixels >> 8).astype("u1")
        Image.fromarray(pixels).save(stem.with_suffix(".jpg"), quality=98)


def _write_pnm(frame: Frame, stem: Path) -> None:
    """Pillow cannot write 16-bit colour."""
    pixels = frame.pixels
    height, width = pixels.shape[:2]
    header = f"P{5 if pixels.ndim == 2 else 6} {width} {height} {256**pixels.itemsize - 1}\n"
    stem.with_suffix(".pnm").write_bytes(header.encode() + pixels.astype(f">u{pixels.itemsize}").tobytes())
