"""Figures of the results, with matplotlib."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._types import Rows
from .extras import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .results import Result

# A depth is too uncertain to draw under this angle between the point's rays, in degrees.
LEAST_PARALLAX = 1.5


def _figure(width: float, height: float) -> Figure:
    pyplot = import_extra("matplotlib.pyplot", "matplotlib")
    figure: Figure = pyplot.figure(figsize=(width, height), layout="constrained")
    return figure


def up_axis(result: Result, segment: int) -> str:
    """A world that nobody chose is the first camera's, whose y points down."""
    world = result.summary["segments"][segment].get("world") or {}
    return str(world.get("up") or "-y")


def drawable_points(result: Result, segment: int) -> Rows:
    points = result.points
    drawable: Rows = points[(points["segment"] == segment) & (points["parallax"] >= LEAST_PARALLAX)]
    return drawable


def plot_solve(result: Result, segment: int) -> Figure:
    figure = _figure(11, 5)
    above, errors = figure.subplots(1, 2)
    frames = result.trajectory
    figure.suptitle(
        f"{np.count_nonzero(frames['status'] == 'solved')} of {len(frames)} frames solved, "
        f"verdict {result.verdict}"
    )
    _draw_from_above(above, result, segment)
    errors.plot(frames["frame"], frames["rmse"], label="solved")
    lost = frames["frame"][frames["status"] == "lost"]
    if len(lost):
        errors.plot(lost, np.zeros(len(lost)), "|", color="tab:red", clip_on=False, label="lost")
        errors.legend()
    errors.set(title="Reprojection error", xlabel="frame", ylabel="RMS, pixels", ylim=(0, None))
    return figure


def _draw_from_above(axes: Any, result: Result, segment: int) -> None:
    up = up_axis(result, segment)
    ahead = "y" if up == "z" else "z"
    path = result.trajectory[result.trajectory["segment"] == segment]
    points = drawable_points(result, segment)
    axes.scatter(points["x"], points[ahead], s=3, color="0.6", linewidths=0, label="points")
    axes.plot(path["tx"], path["t" + ahead], label="camera")
    axes.plot(path["tx"][0], path["t" + ahead][0], "o", color="tab:green", label="start")
    axes.set(title=f"Segment {segment} from above", xlabel="x", ylabel=ahead)
    if len(points):  # A few far points must not shrink the rest.
        low, high = np.percentile([points["x"], points[ahead]], [2, 98], axis=1)
        axes.ignore_existing_data_limits = True
        axes.update_datalim([low, high, *zip(path["tx"], path["t" + ahead], strict=True)])
        axes.autoscale_view()
    axes.set_aspect("equal", adjustable="datalim")
    axes.yaxis.set_inverted(up == "y")
    axes.legend()


def _picture_axes() -> tuple[Figure, Any]:
    figure = _figure(8, 5)
    axes = figure.subplots()
    axes.set(xlabel="x, pixels", ylabel="y, pixels")
    axes.set_aspect("equal", adjustable="datalim")
    axes.invert_yaxis()
    return figure, axes


def plot_followed(tracks: Rows) -> Figure:
    figure, axes = _picture_axes()
    ids = np.unique(tracks["track_id"])
    for track_id in ids:
        rows = tracks[tracks["track_id"] == track_id]
        x, y = (np.where(rows["visible"], rows[column], np.nan) for column in "xy")
        axes.plot(x, y, ".-", label=rows["name"][0] or f"track {track_id}")
    if len(ids) <= 10:
        axes.legend()
    return figure


def plot_plane(corners: Rows) -> Figure:
    figure, axes = _picture_axes()
    solved = corners[corners["status"] == "solved"]
    for row in solved[:: max(len(solved) // 5, 1)]:
        x, y = ([row[f"{column}{corner}"] for corner in (0, 1, 2, 3, 0)] for column in "xy")
        axes.plot(x, y, label=f"frame {row['frame']}")
    for corner in range(4):
        axes.plot(corners[f"x{corner}"], corners[f"y{corner}"], color="0.6", linewidth=0.8)
    axes.legend()
    return figure
