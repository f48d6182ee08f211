"""A solve as a Rerun recording."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .errors import UsageError
from .extras import import_extra
from .plotting import drawable_points, up_axis

if TYPE_CHECKING:
    from .results import Result


def log_solve(result: Result, segment: int, entity: str, recording: Any) -> None:
    rr = import_extra("rerun", "rerun-sdk")
    recording = recording or rr.get_data_recording()
    if recording is None:
        raise UsageError("Rerun has no active recording; call rerun.init() first, or give one as recording")
    path = result.trajectory[result.trajectory["segment"] == segment]
    positions = np.column_stack([path["tx"], path["ty"], path["tz"]])
    points = drawable_points(result, segment)
    axes = {"-y": "RIGHT_HAND_Y_DOWN", "y": "RIGHT_HAND_Y_UP", "z": "RIGHT_HAND_Z_UP"}
    recording.log(entity, getattr(rr.ViewCoordinates, axes[up_axis(result, segment)]), static=True)
    cloud = np.column_stack([points["x"], points["y"], points["z"]])
    recording.log(f"{entity}/points", rr.Points3D(cloud), static=True)
    recording.log(f"{entity}/path", rr.LineStrips3D([positions]), static=True)

    camera = result.summary["segments"][segment]["camera"]
    tracks = result.tracks
    starts, ends = np.searchsorted(tracks["frame"], [path["frame"], path["frame"] + 1])
    for pose, position, start, end in zip(path, positions, starts, ends, strict=True):
        recording.set_time("frame", sequence=int(pose["frame"]))
        recording.set_time("time", duration=float(pose["time"]))
        rotation = rr.Quaternion(xyzw=[pose["qx"], pose["qy"], pose["qz"], pose["qw"]])
        recording.log(f"{entity}/camera", rr.Transform3D(translation=position, rotation=rotation))
        # Rerun's (0, 0) is the corner of the top-left pixel, and ours is its centre.
        lens = rr.Pinhole(
            resolution=[camera["width"], camera["height"]],
            focal_length=[pose["focal"], pose["focal"] * camera["fy"] / camera["fx"]],
            principal_point=[camera["cx"] + 0.5, camera["cy"] + 0.5],
        )
        recording.log(f"{entity}/camera/image", lens)
        pixels = np.column_stack([tracks["x"][start:end], tracks["y"][start:end]]) + 0.5
        recording.log(f"{entity}/camera/image/tracks", rr.Points2D(pixels))
    recording.disable_timeline("frame")
    recording.disable_timeline("time")
