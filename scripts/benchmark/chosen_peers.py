"""The peers for `follow` and `plane`, as a user would write them with OpenCV.

chosen_peers.py lk|csrt VIDEO QUERIES.csv RESULT.json
chosen_peers.py sift VIDEO X0,Y0,...,X3,Y3 RESULT.json

The result is how many frames it decoded and tracked in how many seconds, after the first frame. A slow
method is stopped early.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from opencv_peer import follow

MOST_SECONDS = 10
CSRT_BOX = 32

Step = Callable[[Any], object]


def gray(picture: Any) -> Any:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def read_points(queries: str) -> Any:
    return np.loadtxt(queries, np.float32, delimiter=",", skiprows=1)


def lk(first: Any, queries: str) -> Step:
    """With a backward check, which says whether a point is visible."""
    before, points = gray(first), read_points(queries)

    def step(picture: Any) -> None:
        nonlocal before, points
        after = gray(picture)
        before, points = after, follow(before, after, points)[0]

    return step


def csrt(first: Any, queries: str) -> Step:
    trackers = []
    for x, y in read_points(queries) - CSRT_BOX / 2:
        trackers.append(cv2.TrackerCSRT_create())
        trackers[-1].init(first, (int(x), int(y), CSRT_BOX, CSRT_BOX))
    return lambda picture: [tracker.update(picture) for tracker in trackers]


def sift(first: Any, corners: str) -> Step:
    quad = np.array(corners.split(","), np.float32).reshape(4, 1, 2)
    inside = cv2.fillConvexPoly(np.zeros_like(gray(first)), quad.astype(np.int32), 255)
    detector, matcher = cv2.SIFT_create(3000), cv2.BFMatcher()
    keys, descriptors = detector.detectAndCompute(gray(first), inside)

    def step(picture: Any) -> Any:
        new_keys, new_descriptors = detector.detectAndCompute(gray(picture), None)
        if len(keys) < 4 or len(new_keys) < 4:
            return None
        pairs = matcher.knnMatch(descriptors, new_descriptors, 2)
        matches = [best for best, second in pairs if best.distance < 0.8 * second.distance]
        old = np.array([keys[match.queryIdx].pt for match in matches])
        new = np.array([new_keys[match.trainIdx].pt for match in matches])
        return cv2.findHomography(old, new, cv2.RANSAC, 3)[0] if len(matches) >= 4 else None

    return step


def main(method: str, video: str, query: str, result: str) -> None:
    capture = cv2.VideoCapture(video)
    step = {"lk": lk, "csrt": csrt, "sift": sift}[method](capture.read()[1], query)
    frames, start = 0, time.perf_counter()
    while time.perf_counter() - start < MOST_SECONDS and capture.grab():
        step(capture.retrieve()[1])
        frames += 1
    Path(result).write_text(json.dumps({"frames": frames, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
