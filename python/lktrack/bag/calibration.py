"""Turns a CameraInfo message into the calibration of the images as they were recorded (REP 104)."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from .problems import Unreadable

_MODELS = ("plumb_bob", "rational_polynomial", "equidistant", "fisheye")


@dataclass(frozen=True)
class Calibration:
    width: int
    height: int
    matrix: tuple[float, ...]
    model: str
    distortion: tuple[float, ...]

    def document(self) -> dict[str, Any]:
        """In the layout of a ROS calibration file, which `--camera` reads."""
        return {
            "image_width": self.width,
            "image_height": self.height,
            "camera_matrix": {"rows": 3, "cols": 3, "data": self.matrix},
            "distortion_model": self.model,
            "distortion_coefficients": {"rows": 1, "cols": len(self.distortion), "data": self.distortion},
        }

    def has_shape_of(self, width: int, height: int) -> bool:
        """Within the rounding of a side, as for any calibration that lktrack scales."""
        return abs(self.width * height - self.height * width) <= max(width, height, self.width, self.height)


def is_rectified(topic: str) -> bool:
    """Goes by the name, as in `image_rect_color` or `left/rectified`, since no message says so."""
    return not {"rect", "rectified", "undistorted"}.isdisjoint(re.split(r"[/_]", topic.lower()))


def mounting_of(info: Any, rectified: bool) -> dict[str, Any]:
    """The lines of a ROS calibration file that place a camera in its stereo pair: the turn R, and P."""
    r, p = _matrices(info, "rp")
    if not (r.any() and p.any() and np.isfinite(r).all() and np.isfinite(p).all()):
        return {}
    turn = np.eye(3).ravel() if rectified else r
    return {
        "rectification_matrix": {"rows": 3, "cols": 3, "data": turn.tolist()},
        "projection_matrix": {"rows": 3, "cols": 4, "data": p.tolist()},
    }


def calibration_of(info: Any, rectified: bool) -> Calibration | None:
    """None means that the camera is not calibrated."""
    d, k, p = _matrices(info, "dkp")
    matrix = np.array(p.reshape(3, 4)[:, :3] if rectified else k.reshape(3, 3), float)
    if matrix[0, 0] == 0:
        return None
    if not (np.isfinite(matrix).all() and np.isfinite(d).all() and min(matrix[0, 0], matrix[1, 1]) > 0):
        raise Unreadable("it has a value that is not finite, or a focal length that is not positive")
    model = info.distortion_model.lower()
    if rectified or (not model and not d.any()):
        model, distortion = "plumb_bob", (0.0,) * 5
    elif model in _MODELS:
        distortion = tuple(d.tolist()) or (0.0,) * 4
    else:
        raise Unreadable(f"its distortion model {model[:40]!r} is none of {', '.join(_MODELS[:3])}")

    roi = info.roi
    width, height = roi.width or info.width, roi.height or info.height
    is_cropped = (roi.x_offset, roi.y_offset, width, height) != (0, 0, info.width, info.height)
    if rectified and roi.do_rectify and is_cropped and (d.any() or (matrix.ravel() != k).any()):
        raise Unreadable("it does not say where its region of interest lies in the rectified image")
    bins = max(info.binning_x, 1), max(info.binning_y, 1)
    for axis, offset in enumerate((roi.x_offset, roi.y_offset)):
        # Binning keeps the picture's edge in place, which is half a pixel outside the first centre.
        matrix[axis, 2] += 0.5 - offset
        matrix[axis] /= bins[axis]
        matrix[axis, 2] -= 0.5
    return Calibration(width // bins[0], height // bins[1], tuple(matrix.ravel().tolist()), model, distortion)


def _matrices(info: Any, letters: str) -> list[Any]:
    """ROS 1 names them in upper case, and ROS 2 in lower."""
    return [getattr(info, name if hasattr(info, name) else name.upper()) for name in letters]
