"""Times the Python package against the command line, on one clip, taking turns.

PYTHONPATH=build/python build/venv/bin/python scripts/benchmark/python_package.py build/lktrack CLIP
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measure import Cost, run

import lktrack

SCRIPT = "import lktrack, sys; r = lktrack.track(sys.argv[1], check=False); r.tracks, r.trajectory, r.points"


def call(clip: Path) -> Cost:
    """The job and its three arrays, in a Python that is running already."""
    start, cpu_start = time.perf_counter(), time.process_time()
    result = lktrack.track(clip, check=False)
    result.check()
    _ = result.tracks, result.trajectory, result.points
    return Cost(time.perf_counter() - start, time.process_time() - cpu_start, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lktrack", type=Path, help="the program")
    parser.add_argument("clip", type=Path)
    parser.add_argument("--repeats", type=int, default=5, help="of each way; medians are shown")
    options = parser.parse_args()
    lktrack.track(options.clip, end=1, no_solve=True)  # Fills the kernel cache.
    with tempfile.TemporaryDirectory() as work:
        rounds = [
            {
                "the command line": run(options.lktrack, options.clip, "-q", "--out", Path(work, "out.csv")),
                "a call of track()": call(options.clip),
                "a whole Python process": run(sys.executable, "-c", SCRIPT, options.clip),
            }
            for _ in range(options.repeats)
        ]
    for way in rounds[0]:
        figures = []
        for field, unit in (("seconds", "s"), ("cpu_seconds", "CPU-s")):
            times = [getattr(costs[way], field) for costs in rounds]
            ratios = [
                getattr(costs[way], field) / getattr(costs["the command line"], field) for costs in rounds
            ]
            figures.append(f"{statistics.median(times):.2f} {unit} ({statistics.median(ratios):.2f} times)")
        print(f"{way}: {', '.join(figures)}")


if __name__ == "__main__":
    main()
