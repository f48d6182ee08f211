"""Compares lktrack.calcOpticalFlowPyrLK with cv2's, in accuracy and in speed, with the default arguments.

Both packages must be importable. docs/optical-flow.md defines the measures.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import lktrack

Flow = Callable[..., Any]
FLOWS: dict[str, Flow] = {"lktrack": lktrack.calcOpticalFlowPyrLK, "cv2": cv2.calcOpticalFlowPyrLK}


def score(flow: Flow, pair: Path, **options: Any) -> tuple[float, float, float]:
    """The percentage within 1 px, and of the points kept, the median error and the percentage over 3 px."""
    table = np.genfromtxt(pair / "points.csv", delimiter=",", names=True)
    before, after = (cv2.imread(str(pair / f"frame{i}.png"), cv2.IMREAD_GRAYSCALE) for i in (0, 1))
    starts = np.column_stack([table["x"], table["y"]]).astype(np.float32)
    ends, status, _ = flow(before, after, starts, None, **options)
    errors = np.hypot(ends[:, 0] - table["true_x"], ends[:, 1] - table["true_y"])[status[:, 0] == 1]
    return 100 * np.sum(errors < 1) / len(table), float(np.median(errors)), 100 * float(np.mean(errors > 3))


def print_accuracy(folder: Path, **options: Any) -> None:
    pairs = sorted(points.parent for points in folder.glob("*/points.csv"))
    if not pairs:
        raise SystemExit(f"{folder} has no folder with a points.csv")
    scores = np.array([[score(flow, pair, **options) for flow in FLOWS.values()] for pair in pairs])
    print("| Pair | Within 1 px, % | Median, px | Kept but over 3 px, % |\n|---|---|---|---|")
    names = [pair.name for pair in pairs] + ["Mean"]
    for name, (ours, theirs) in zip(names, [*scores, scores.mean(axis=0)], strict=True):
        cells = (f"{a:.{n}f} ({b:.{n}f})" for a, b, n in zip(ours, theirs, (1, 3, 1), strict=True))
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def read_frames(video: Path, count: int) -> list[Any]:
    capture = cv2.VideoCapture(str(video))
    frames = [capture.read()[1] for _ in range(count)]
    if frames[-1] is None:
        raise SystemExit(f"cannot read {count} frames of {video}")
    return frames


def time_calls(frames: list[Any], points: list[Any], order: list[int], rounds: int) -> dict[str, Any]:
    """Wall and CPU milliseconds of each call from frame i to i + 1. The two functions take turns."""
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in FLOWS}
    for _ in range(rounds):
        for name, flow in FLOWS.items():
            for i in order:
                wall, cpu = time.perf_counter(), time.process_time()
                flow(frames[i], frames[i + 1], points[i], None)
                if i != order[0]:  # The first call wakes the threads, and may compile.
                    times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    return {name: 1000 * np.array(spent) for name, spent in times.items()}


def print_speed(video: Path, count: int, rounds: int) -> None:
    colour = read_frames(video, 12)
    gray = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in colour]
    points = [cv2.goodFeaturesToTrack(frame, count, 0.001, 10) for frame in gray[:-1]]
    height, width = gray[0].shape
    print(f"{width}x{height}, at least {min(map(len, points))} points, {cv2.getNumThreads()} threads\n")
    print("| Case | Median, ms | Least, ms | CPU time, ms | Speed-up |\n|---|---|---|---|---|")
    apart, along = list(range(0, 11, 2)), list(range(11))
    for case, frames, order in (
        ("Two new pictures", gray, apart),
        ("Along a video", gray, along),
        ("Two new colour pictures", colour, apart),
    ):
        ours, theirs = (
            (np.median(spent[:, 0]), spent[:, 0].min(), spent[:, 1].mean())
            for spent in time_calls(frames, points, order, rounds).values()
        )
        cells = (f"{a:.2f} ({b:.2f})" for a, b in zip(ours, theirs, strict=True))
        print(f"| {case} | {' | '.join(cells)} | {theirs[0] / ours[0]:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=Path, help="folders that hold frame0.png, frame1.png and points.csv")
    parser.add_argument("--video", type=Path, help="the clip whose first 12 frames are timed")
    parser.add_argument("--points", type=int, default=1000, help="corners in each timed call")
    parser.add_argument("--rounds", type=int, default=20, help="passes over the timed frames")
    given = parser.parse_args()
    if not given.pairs and not given.video:
        parser.error("give --pairs, --video or both")
    print(f"lktrack {lktrack.__version__}, with cv2 {cv2.__version__} in brackets\n")
    if given.pairs:
        print_accuracy(given.pairs)
    if given.video:
        print_speed(given.video, given.points, given.rounds)


if __name__ == "__main__":
    main()
