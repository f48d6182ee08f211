"""Measuring the shake of a video with OpenCV's tracker, which shares no code with lktrack's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

# Pictures are measured at this size or less, and results are in thousandths of the longer side.
LONGER_SIDE = 640
# Another stabiliser may leave a border, whose edge must not count as shake.
MARGIN = 0.1


@dataclass
class Shake:
    jitter: float  # The median track's acceleration in a frame, averaged over the frames.
    sway: float  # The RMS distance of the picture's path from its own average over half a second each way.


def gray_frames(path: Path) -> tuple[list[Any], float]:
    capture = cv2.VideoCapture(str(path))
    frames = []
    while (picture := capture.read()[1]) is not None:
        scale = min(1, LONGER_SIDE / max(picture.shape))
        gray = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        frames.append(cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return frames, capture.get(cv2.CAP_PROP_FPS)


def flows(before: Any, frame: Any, after: Any) -> tuple[Any, Any]:
    """How the corners of a frame move to the frame before it and to the one after."""
    height, width = frame.shape
    top, left = int(MARGIN * height), int(MARGIN * width)
    corners = cv2.goodFeaturesToTrack(frame[top:-top, left:-left], 150, 0.005, max(width, height) / 32)
    if corners is None:
        return np.zeros((0, 2)), np.zeros((0, 2))
    corners += np.array([left, top], np.float32)
    back, found_back, _ = cv2.calcOpticalFlowPyrLK(frame, before, corners, None)
    on, found_on, _ = cv2.calcOpticalFlowPyrLK(frame, after, corners, None)
    found = (found_back & found_on).ravel() == 1
    return (back - corners)[found, 0], (on - corners)[found, 0]


def middle_mean(values: Any) -> Any:
    """Of each column's middle half. Unlike the median, it does not leap between near things and far ones."""
    quarter = len(values) // 4
    return np.sort(values, axis=0)[quarter : len(values) - quarter].mean(axis=0)


def measure_shake(path: Path) -> Shake:
    """For a video of one shot."""
    frames, fps = gray_frames(path)
    accelerations, steps = [], [np.zeros(2)]
    for three in zip(frames, frames[1:], frames[2:], strict=False):
        back, on = flows(*three)
        if len(on) >= 8:
            accelerations.append(np.median(np.linalg.norm(back + on, axis=1)))
        steps.append(middle_mean(on) if len(on) >= 8 else steps[-1])
    reach = min(round(fps / 2), len(steps) // 4)
    bell = np.exp(-0.5 * np.linspace(-2, 2, 2 * reach + 1) ** 2)
    squares = sum(
        (axis[reach:-reach] - np.convolve(axis, bell / bell.sum(), "valid")) ** 2
        for axis in np.cumsum(steps, axis=0).T
    )
    unit = max(frames[0].shape) / 1000
    return Shake(float(np.mean(accelerations)) / unit, float(np.sqrt(np.mean(squares))) / unit)
