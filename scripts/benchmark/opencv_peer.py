"""The peer for tracking: OpenCV's corners and LK with a backward check, written to a CSV file.

opencv_peer.py VIDEO OUT.csv
"""

import sys
from typing import Any

import cv2
import numpy as np

MAX_FEATURES = 1000
SPACING = 10


def follow(before: Any, after: Any, points: Any) -> tuple[Any, Any]:
    there, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, None)
    back, found_back, _ = cv2.calcOpticalFlowPyrLK(after, before, there, None)
    height, width = after.shape
    is_inside = (there.min(axis=1) >= 0) & (there[:, 0] <= width - 1) & (there[:, 1] <= height - 1)
    return there, is_inside & (found[:, 0] * found_back[:, 0] > 0) & (np.hypot(*(back - points).T) < 1)


def new_corners(gray: Any, points: Any) -> Any:
    free = np.ones_like(gray)
    for point in points:
        cv2.circle(free, (int(point[0]), int(point[1])), SPACING, 0, cv2.FILLED)
    corners = cv2.goodFeaturesToTrack(gray, MAX_FEATURES - len(points), 0.01, SPACING, mask=free)
    return points[:0] if corners is None else corners.reshape(-1, 2)


def main(video: str, out: str) -> None:
    capture = cv2.VideoCapture(video)
    points: Any = np.empty((0, 2), np.float32)
    ids: Any = np.empty(0, np.int64)
    frame, issued, before = 0, 0, None
    with open(out, "w") as table:
        while capture.grab():
            gray = cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2GRAY)
            if len(points) > 0:
                there, kept = follow(before, gray, points)
                points, ids = there[kept], ids[kept]
            if len(points) < 0.9 * MAX_FEATURES:
                corners = new_corners(gray, points)
                points = np.concatenate([points, corners])
                ids = np.concatenate([ids, np.arange(issued, issued + len(corners))])
                issued += len(corners)
            rows = zip(ids.tolist(), points.tolist(), strict=True)
            table.write("".join(f"{frame},{track},{x:.3f},{y:.3f}\n" for track, (x, y) in rows))
            frame, before = frame + 1, gray


if __name__ == "__main__":
    main(*sys.argv[1:])
