"""Compares `lktrack stabilize` with FFmpeg's vid.stab, at the same crop and with the same encoder settings.

vid.stab gets the crop that lktrack chose, and may show a border where that is too little for it. It runs with
its default smoothing, which is the run that is timed, and with one second each way, and its better result in
each measure counts. shake.py defines the measures. `ratio` is lktrack's shake over vid.stab's, and `speed-up`
is vid.stab's time over lktrack's. `recode` is the time that FFmpeg takes only to decode and encode the clip.
Each clip must be one shot, with 8 bits and even sides. scripts/setup.sh benchmark installs what this needs.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from fractions import Fraction
from pathlib import Path
from statistics import fmean

from measure import Cost, run
from shake import measure_shake

FFMPEG = ("ffmpeg", "-v", "error", "-nostdin", "-y")
# Those of lib/video/encode/video_encoder.cpp.
ENCODER = "-c:v libx264 -preset veryfast -crf 18 -bf 0 -threads 4 -pix_fmt yuv420p -c:a copy -vsync 0".split()
RENDERED = {
    "shaky": "shaky --shutter 4",
    "rolling": "walk --shake 0.8 --readout 25 --shutter 4",
    "crowd": "forward --shake 0.6 --readout 15 --crowd 12",
}


def render(build: Path, name: str, work: Path) -> Path:
    preset, *conditions = RENDERED[name].split()
    run(build / "tests/render_clip", preset, work / name, "--frames", 120, *conditions)
    return work / name / "video.mp4"


def frame_rate(clip: Path) -> float:
    query = "ffprobe -v error -select_streams v:0 -show_entries stream=avg_frame_rate -of json".split()
    return float(
        Fraction(json.loads(subprocess.check_output([*query, clip]))["streams"][0]["avg_frame_rate"])
    )


def share_with_border(clip: Path, transform: str) -> float:
    """Of the frames that vid.stab cannot fill, going by a white clip that is moved in the same way."""
    filters = f"format=yuv420p,lutyuv=y=235,{transform}:crop=black,signalstats,metadata=print:file=-"
    report = subprocess.check_output(
        [*FFMPEG, "-i", clip, "-an", "-vf", filters, "-f", "null", "-"], text=True
    )
    return fmean(int(darkest) < 230 for darkest in re.findall(r"YMIN=(\d+)", report))


def seconds(*costs: Cost) -> str:
    return (
        f"{sum(cost.seconds for cost in costs):.1f} s ({sum(cost.cpu_seconds for cost in costs):.1f} CPU-s)"
    )


def compare(build: Path, name: str, clip: Path, max_crop: str, times_only: bool) -> None:
    """Works in the current folder, since a filter's options would need a path escaped."""
    options = ("-q", "--max-crop", max_crop, "--out", "ours.mp4", "--summary", "ours.json")
    ours = run(build / "lktrack", "stabilize", clip, *options)
    summary = json.loads(Path("ours.json").read_text())
    crop = 100 * summary["stabilization"]["crop"]
    transform = f"vidstabtransform=optzoom=0:zoom={crop:.3f}"
    detect = run(*FFMPEG, "-i", clip, "-an", "-vf", "vidstabdetect", "-f", "null", "-")
    theirs = run(*FFMPEG, "-i", clip, "-vf", transform, *ENCODER, "default.mp4")
    recode = run(*FFMPEG, "-i", clip, *ENCODER, "recoded.mp4")
    solved = summary["stabilization"]["frames"]["solve"] / max(summary["frames"] - 1, 1)
    print(f"{name}: {summary['width']}x{summary['height']}, {summary['frames']} frames, ", end="")
    print(f"{solved:.0%} from the solve, crop {crop:.1f}%")
    print(
        f"    time    lktrack {seconds(ours)}, vid.stab {seconds(detect, theirs)}, recode {seconds(recode)}, "
        f"speed-up {(detect.seconds + theirs.seconds) / ours.seconds:.2f} "
        f"({(detect.cpu_seconds + theirs.cpu_seconds) / ours.cpu_seconds:.2f} by CPU-s)"
    )
    if times_only:
        return
    longer = f"{transform}:smoothing={round(frame_rate(clip))}"
    run(*FFMPEG, "-i", clip, "-vf", longer, *ENCODER, "long.mp4")
    borders = " and ".join(f"{share_with_border(clip, one):.0%}" for one in (transform, longer))
    print(f"    border  in {borders} of the frames of vid.stab's two runs")
    before, after, *peers = (
        measure_shake(Path(f"{video}.mp4")) for video in ("recoded", "ours", "default", "long")
    )
    for measure in ("jitter", "sway"):
        own, peer = getattr(after, measure), min(getattr(shake, measure) for shake in peers)
        print(
            f"    {measure:7} source {getattr(before, measure):.2f}, lktrack {own:.2f}, vid.stab {peer:.2f}, "
            f"ratio {own / peer:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("build", type=Path, help="the folder with lktrack, and with tests/render_clip")
    parser.add_argument("clips", type=Path, nargs="*", help="filmed clips")
    parser.add_argument("--rendered", action="store_true", help="add three rendered shaky clips")
    parser.add_argument("--max-crop", default="10%", help="for lktrack")
    parser.add_argument("--times-only", action="store_true", help="do not measure the shake")
    arguments = parser.parse_intermixed_args()
    if not arguments.clips and not arguments.rendered:
        parser.error("give clips, or --rendered")
    build = arguments.build.resolve()
    clips = [(f"{clip.parent.name}/{clip.name}", clip.resolve()) for clip in arguments.clips]
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        if arguments.rendered:
            clips += [(f"rendered {name}", render(build, name, Path(work))) for name in RENDERED]
        # The kernels are compiled once on a machine, and that is not to be timed.
        run(build / "lktrack", "stabilize", clips[0][1], "-q", "--end", 5, "--out", "ours.mp4")
        for name, clip in clips:
            compare(build, name, clip, arguments.max_crop, arguments.times_only)


if __name__ == "__main__":
    main()
