"""Measures `lktrack follow` on 100 points and `lktrack plane` on one plane, beside OpenCV.

Each is given in the first frame, and then in the middle one, from which half the clip is read backwards.
With --no-peers it needs only Python, lktrack and the clip.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measure import Lktrack, run

HERE = Path(__file__).resolve().parent
GRID = 10


def write_queries(path: Path, width: int, height: int) -> None:
    """An even grid, as a user's points need not be corners."""
    shares = [0.15 + 0.7 * step / (GRID - 1) for step in range(GRID)]
    path.write_text("x,y\n" + "".join(f"{u * width:.1f},{v * height:.1f}\n" for v in shares for u in shares))


def middle_corners(width: int, height: int) -> str:
    shares = ((0.35, 0.3), (0.65, 0.3), (0.65, 0.7), (0.35, 0.7))
    return ",".join(f"{u * width:.1f},{v * height:.1f}" for u, v in shares)


def peer_rate(method: str, clip: Path, query: object, work: Path) -> str:
    result = work / "peer.json"
    run(sys.executable, HERE / "chosen_peers.py", method, clip, query, result)
    peer = json.loads(result.read_text())
    return f"{peer['frames'] / peer['seconds']:.3g} frames/s over the first {peer['frames']}, forwards only"


def measure_chosen(lktrack: Lktrack, clip: Path, with_peers: bool = True) -> None:
    once, queries = Lktrack(lktrack.program, lktrack.work, 1), lktrack.work / "queries.csv"
    size = once.job(clip, "--no-solve", "--max-features", 10).summary
    width, height, frames = size["width"], size["height"], size["frames"]
    print(f"{clip.name}, {width}x{height}, tracker {size['devices']['tracker']}")
    write_queries(queries, width, height)
    corners = middle_corners(width, height)
    for command, option, query, share, peers in (
        ("follow", "--points", queries, "visible", {"lk": "LK", "csrt": "CSRT"}),
        ("plane", "--corners", corners, "solved", {"sift": "SIFT and a homography"}),
    ):
        once.job(command, clip, option, query, "--end", 1)  # Fills the kernel cache.
        for frame in (0, frames // 2):
            job = lktrack.job(command, clip, option, query, "--frame", frame)
            print(f"{command} from frame {frame}, {job.summary[share]:.0%} {share}: {job}")
        for method, name in peers.items() if with_peers else ():
            print(f"    OpenCV's {name}: {peer_rate(method, clip, query, lktrack.work)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lktrack", type=Path, help="the program")
    parser.add_argument(
        "clip", type=Path, help="a 1080p video in which the middle of the picture stays in view"
    )
    parser.add_argument("--no-peers", action="store_true", help="leave OpenCV out")
    parser.add_argument("--repeats", type=int, default=3, help="of each job; the median is shown")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        lktrack = Lktrack(options.lktrack.absolute(), Path(work), options.repeats)
        measure_chosen(lktrack, options.clip, not options.no_peers)


if __name__ == "__main__":
    main()
