"""What the jobs give back."""

from __future__ import annotations

import json
import os
import warnings
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from . import _core, plotting, rerun_log
from ._types import FileName, Progress, Rows
from .errors import JobWarning, UsageError, error_for
from .options import needs_pictures, options_by_keyword, settings_of
from .process import claim_process
from .tables import TableFiles

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from typing_extensions import Unpack

    from ._keywords import WriteOptions

AnyReport = TypeVar("AnyReport", bound="Report")


class Report:
    """How a job went: the command line's `exit_code`, `errors` and `warnings`, and the `files` it wrote."""

    def __init__(self, core: _core.Result, job: str, tables: TableFiles) -> None:
        self._core, self._job, self._tables = core, job, tables
        self.exit_code: int = core.exit_code()
        self.errors: list[str] = [tables.reworded(os.fsdecode(text)) for text in core.errors()]
        self.warnings: list[str] = [tables.reworded(os.fsdecode(text)) for text in core.warnings()]
        self.files: list[Path] = [Path(os.fsdecode(name)) for name in core.files()]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The document that --summary writes."""
        return dict(json.loads(self._core.summary()))

    def check(self) -> None:
        """Raises the first error, if there is one. The exception's `result` is this object."""
        if self.exit_code != 0:
            error = error_for(self.exit_code, self.errors[0])
            error.result = self
            raise error

    def __repr__(self) -> str:
        facts = [f"{self.summary.get('frames', 0)} frames", *self._facts()]
        return f"<lktrack.{type(self).__name__}: {', '.join(facts + self.errors[:1])}>"

    def _facts(self) -> list[str]:
        return []


def delivered(report: AnyReport, check: bool, known: Report | None = None) -> AnyReport:
    """With `check`, issues the warnings that `known` lacks at the user's call, and raises the first error."""
    if check:
        for message in report.warnings:
            if known is None or message not in known.warnings:
                warnings.warn(message, JobWarning, stacklevel=3)
        report.check()
    return report


class Result(Report):
    """Tracks, a camera path and 3D points, as structured arrays that are made when they are first used."""

    def __init__(self, core: _core.Result, job: str, tables: TableFiles, folder: str | None = None) -> None:
        super().__init__(core, job, tables)
        self._folder = folder  # What the clip's path is relative to, if it is relative.

    @property
    def verdict(self) -> str | None:
        """good, doubtful or failed, or None if the job did not solve. The summary has the reasons."""
        return self._core.verdict() or None

    @cached_property
    def tracks(self) -> Rows:
        """One row for each observation: frame, time, track_id, x, y, error, end."""
        return self._core.tracks()

    @cached_property
    def trajectory(self) -> Rows:
        """One row for each frame, with its world-from-camera pose, which is NaN if the frame is lost.

        The columns are frame, time, segment, status, motion, tx, ty, tz, qx, qy, qz, qw, focal, inliers
        and rmse.
        """
        return self._core.trajectory()

    @cached_property
    def points(self) -> Rows:
        """One row for each 3D point: track_id, segment, x, y, z, rmse, parallax."""
        return self._core.points()

    def write(
        self, *, check: bool = True, progress: Progress | None = None, **options: Unpack[WriteOptions]
    ) -> Result:
        """Writes more files, or chooses another world, without solving again.

        It takes the options for outputs, exports and the world. The new result has the files and the world
        of this call, and this one stays as it is.
        """
        return delivered(self._rewritten(dict(options), progress), check, self)

    def export(
        self, kind: str, path: FileName, *, progress: Progress | None = None, **options: Unpack[WriteOptions]
    ) -> Result:
        """Writes one export, such as `export("colmap", "scene")`. Otherwise it is like `write`."""
        if "export" in options:
            raise UsageError("export() writes one export; write(export={...}) writes several")
        return delivered(self._rewritten({**options, "export": {kind: path}}, progress), True, self)

    def plot(self, segment: int | None = None) -> Figure:
        """Draws a segment's path and points, by default the largest's, and each frame's error."""
        return plotting.plot_solve(self, self._segment(segment))

    def log_to_rerun(
        self, segment: int | None = None, *, entity: str = "world", recording: Any = None
    ) -> None:
        """Logs a segment's camera, points and tracks to Rerun, by default to its active recording."""
        rerun_log.log_solve(self, self._segment(segment), entity, recording)

    def _rewritten(self, options: dict[str, Any], progress: Progress | None) -> Result:
        settings = settings_of(self._job, options)
        for keyword in options:
            if not options_by_keyword(self._job)[keyword.replace("-", "_")].is_rewritable:
                raise UsageError(f"{keyword} changes the solve, so give it to the job itself")
        if needs_pictures(options) and self._folder not in (None, os.getcwd()):
            raise UsageError(
                f"the clip was named from {self._folder}, and the working directory has changed since; "
                "change back, or give the job an absolute path"
            )
        claim_process()
        return Result(self._core.write(settings, progress), self._job, self._tables, self._folder)

    def _segment(self, segment: int | None) -> int:
        solved = self.trajectory["segment"][self.trajectory["status"] == "solved"]
        if len(solved) == 0:
            raise UsageError("no frame was solved, so there is no camera path to show")
        if segment is None:
            return int(np.bincount(solved).argmax())
        if segment not in solved:
            raise UsageError(f"there is no segment {segment}; choose from {np.unique(solved).tolist()}")
        return segment

    def _facts(self) -> list[str]:
        facts = [f"{self.summary.get('tracks', 0)} tracks"]
        if self.verdict:
            facts += [f"{self.summary['solved_frames']} frames solved", f"verdict {self.verdict}"]
        return facts


class _ChoiceResult(Report):
    def __init__(self, core: _core.Result, job: str, tables: TableFiles, rows: Rows | None) -> None:
        super().__init__(core, job, tables)
        self._rows = rows

    def _table(self) -> Rows:
        if self._rows is None:
            raise error_for(self.exit_code, self.errors[0])
        return self._rows


class FollowResult(_ChoiceResult):
    """Chosen points in every frame."""

    @property
    def tracks(self) -> Rows:
        """One row for every point in every frame: frame, time, track_id, name, x, y, visible, confidence.

        X, Y, vX and vY come with `ruler`, `zero` or `steady`.
        """
        return self._table()

    def plot(self) -> Figure:
        """Draws each point's path in the picture, where it is visible."""
        return plotting.plot_followed(self.tracks)


class PlaneResult(_ChoiceResult):
    """A plane's corners in every frame."""

    @property
    def corners(self) -> Rows:
        """One row for each frame: frame, time, status, x0, y0 to x3, y3 (NaN if lost), confidence."""
        return self._table()

    def plot(self) -> Figure:
        """Draws the plane's outline as it moves through the picture."""
        return plotting.plot_plane(self.corners)
