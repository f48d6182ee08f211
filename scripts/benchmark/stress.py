"""Renders seeded shots under hard conditions, solves them uncalibrated, and counts the silent failures.

A shot is accurate if at least 95% of it is posed, within 1% of the path and 1 degree. A camera that does not
travel must not be solved as `free`. A shot is silently wrong if its verdict is `good` and it is not accurate.
It is right if it is accurate, or if it is stabilised or unevenly stretched and its verdict flags it.

This needs only Python, render_clip and lktrack. Arguments after -- go to lktrack.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stress_scores import Result, table, totals
from stress_shots import Shot, draw_shot

TIME_LIMIT_SECONDS = 900


def render(program: Path, shot: Shot, folder: Path) -> None:
    """Does nothing if the folder holds this shot already."""
    recipe, record = " ".join([shot.preset, *shot.render_options()]) + "\n", folder / "arguments.txt"
    if record.exists() and record.read_text() == recipe:
        return
    record.unlink(missing_ok=True)
    subprocess.run([program, shot.preset, folder, *shot.render_options()], check=True)
    record.write_text(recipe)


def solve(program: Path, shot: Shot, clip: Path, work: Path, extra: list[str]) -> Result:
    path, summary_file = work / "trajectory.csv", work / "summary.json"
    command: list[str | Path] = [program, clip / "video.y4m", "-q", "--no-tracks", "--trajectory", path]
    command += ["--summary", summary_file, *(["--turntable"] if shot.preset == "turntable" else []), *extra]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIME_LIMIT_SECONDS)
    except subprocess.TimeoutExpired:
        return Result(shot, "error", [f"not done in {TIME_LIMIT_SECONDS} s"])
    if done.returncode not in (0, 6):  # 6 is a quality gate, after which the results are whole.
        return Result(shot, "error", [f"exit {done.returncode}", *done.stderr.splitlines()[-1:]])

    summary = json.loads(summary_file.read_text())
    result = Result(
        shot, summary.get("verdict", "good"), [each["code"] for each in summary.get("reasons", [])]
    )
    if segments := summary.get("segments"):
        result.motion = max(segments, key=lambda segment: segment["solved_frames"])["motion"]
    compared = subprocess.run([program, "compare", clip / "groundtruth.tum", path], capture_output=True)
    if compared.stdout:  # Without poses there are no figures.
        figures = json.loads(compared.stdout)["trajectory"]
        result.posed, result.ate_percent, result.orientation_deg = (
            math.nan if figures.get(name) is None else figures[name]
            for name in ("posed", "ate_percent_of_path", "orientation_deg")
        )
    return result


def seed_list(text: str) -> list[int]:
    spans = ((int(part.split("-")[0]), int(part.split("-")[-1])) for part in text.split(","))
    return sorted({seed for first, last in spans for seed in range(first, last + 1)})


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("--build", type=Path, default=Path("build"), help="has lktrack and tests/render_clip [build]")
    add("--lktrack", type=Path, help="this program, instead of the build's")
    add("--render-clip", type=Path, help="likewise")
    add("--shots", type=int, default=200, help="run the seeds from 1 to this [200]")
    add("--seeds", type=seed_list, help="run these instead, such as 3,17,40-45")
    add("--only", metavar="CONDITION", help="of those, run the shots in this row of the table")
    add(
        "--jobs",
        type=int,
        default=max(1, (os.cpu_count() or 1) // 2),
        help="shots at a time [half the cores]",
    )
    add("--clips", type=Path, metavar="DIR", help="keep the clips here, 15 MB each, and use them again")
    add("--list", action="store_true", help="only print each shot's arguments for render_clip")
    add("extra", nargs="*", metavar="-- ARGUMENT", help="for lktrack")
    options = parser.parse_args()
    options.lktrack = (options.lktrack or options.build / "lktrack").absolute()
    options.render_clip = (options.render_clip or options.build / "tests/render_clip").absolute()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    shots = [draw_shot(seed) for seed in options.seeds or range(1, options.shots + 1)]
    shots = [shot for shot in shots if options.only in (None, *shot.labels())]
    if not shots:
        sys.exit("stress: no shot is chosen")
    if options.list:
        print("\n".join(" ".join([shot.preset, *shot.render_options()]) for shot in shots))
        return

    def run(shot: Shot) -> Result:
        with tempfile.TemporaryDirectory(prefix="lktrack-stress-") as work:
            clip = (options.clips or Path(work)) / f"{shot.seed:03}"
            render(options.render_clip, shot, clip)
            return solve(options.lktrack, shot, clip, Path(work), options.extra)

    results = []
    with ThreadPoolExecutor(options.jobs) as pool:
        for result in pool.map(run, shots):
            print(result, flush=True)
            results.append(result)
    print(f"\n{table(results)}\n\n{totals(results)}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"stress: {error}")
