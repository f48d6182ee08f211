"""Command lines that use every flag of version 0.1.0, and how they are recorded.

released/results came from that version's program:

    PYTHONPATH=tests/cli python tests/compatibility/runs.py PROGRAM tests/compatibility/released/results
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from program import SAMPLES, run

SMALL = "walk.mp4 --max-features 80 --end 11"
LK = (
    "--window 15 --levels 3 --pyramid-scale 0.6 --max-iterations 30 --epsilon 10 --termination iterations "
    "--min-eigenvalue 0.2 --motion-model translation"
)
LENS = "--focal-mm 28 --sensor-width 36"
PATHS = "--max-ate 1% --max-rpe 1 --max-rotation 180 --max-orientation 5 --min-posed 90% --max-time-diff 0.02"

# The exit code, the arguments, and after `>` the file that keeps standard output. Later runs read what
# earlier ones wrote.
RUNS = [
    (0, f"{SMALL} --camera camera.yaml -o tracks.csv --summary summary.json --save-camera saved.yaml -v"),
    (0, f"{SMALL} --camera camera.yaml --no-loops --out result.json --trajectory path.json --quiet"),
    (0, f"{SMALL} --fov 65 --zoom --readout 0 --no-tracks --trajectory path.tum --summary zoom.json -q"),
    (
        0,
        f"{SMALL} {LK} {LENS} --points points.csv --no-solve --mask mask.pgm --summary lk.json "
        "--out - > lk.csv",
    ),
    (
        0,
        "walk.mp4 --config job.toml --add-points points.csv --first-frame 10 --start 11 --end 0.1s --fps 25 "
        "--tracker auto --solver cpu --decoder ffmpeg --threads 1 --summary frames.json --verbose",
    ),
    (
        0,
        f"{SMALL} --camera camera.yaml --out result.json --no-loops --segment 0 --export-frames 2 "
        "--export colmap=exports/colmap --export nerfstudio=exports/nerfstudio "
        "--export ply=exports/points.ply --export blender=exports/scene.py --export stmap=exports/maps "
        "--overlay exports/overlay.mp4 --overlay-colour error --report exports/report.html "
        "--min-solved 95% --max-rmse 1",
    ),
    (0, "orbit.mp4 --no-tracks --out exports/orbit.csv --summary loop.json"),
    (0, f"{SMALL} --points points.csv --out lost.json"),
    (0, "solve result.json --out path.kitti --solver cpu --readout auto"),
    (0, "solve tracks.csv --size 640x360 --focal 500 --fps 30 --trajectory path.chan --summary solve.json"),
    (
        0,
        "probe walk.mp4 --camera camera.yaml --timestamps times.txt --save-frame exports/first.png "
        "> probe.json",
    ),
    (
        0,
        f"compare truth.tum tracks.trajectory.csv {PATHS} --align sim3 --rpe-delta 2 --junit junit.xml "
        "> paths.json",
    ),
    (0, "compare tracks.csv result.json --max-distance 0.1 --min-matched 1 --match position > pairs.json"),
    (0, "batch clips.csv --out-dir exports/batch --end 3 --jobs 1 --skip-existing --shard 1/1 > batch.json"),
    (0, "devices"),
    (0, "manual"),
    (0, "completion"),
    (0, "--version"),
    (0, "-h"),
    (2, "walk.mp4 --epsilon 11"),
    (2, "walk.mp4 --out walk.mp4"),
    (2, "solve result.json --out exports/scaled.csv --scale 900000,900001=2"),
    (3, "absent.mp4"),
    (4, "walk.mp4 --out absent/tracks.csv"),
    (5, "walk.mp4 --tracker 99"),
    (6, "solve result.json --out exports/gated.csv --max-rmse 0.000001 --summary gate.json"),
    (6, "compare truth.tum path.tum --max-ate 0"),
    (7, "batch absent.mp4 --out-dir exports/batch -j 1 > failed.json"),
]

INPUTS = {
    "points.csv": "track_id,frame,x,y\n7,,320,180\n",
    "mask.pgm": "P2 16 9 255\n" + "255 " * 144,
    "job.toml": "no-solve = true\nmax-features = 5\n",
    "times.txt": "".join(f"{100 + frame / 30}\n" for frame in range(90)),
    "clips.csv": "input,name,calibration,max-features,options\nwalk.mp4,one,camera.yaml,80,--no-loops\n",
}
COPIES = {
    "walk.mp4": "walk/video.mp4",
    "orbit.mp4": "orbit/video.mp4",
    "camera.yaml": "walk/camera.yaml",
    "truth.tum": "walk/groundtruth.tum",
}


def flags_in_help(program, command):
    """A line for each flag: the command, the flag, and what the help calls its value."""
    text = run(program, *command.split(), "--help").stdout
    found = re.findall(r"^  (?:(-\w),)?(--[\w-]+)(?: (\S+))?", text, re.MULTILINE)
    return [
        f"{command or 'main'} {flag} {value}".strip() for *flags, value in found for flag in flags if flag
    ]


def record(program, results):
    """Does all the runs, and keeps their small files. Of the large ones it keeps the names."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "exports").mkdir()
        for name, text in INPUTS.items():
            (folder / name).write_text(text)
        for name, source in COPIES.items():
            shutil.copy(SAMPLES / source, folder / name)
        # The runs cover only the first frames.
        poses = [line for line in (folder / "truth.tum").read_text().splitlines(True) if line[0] != "#"]
        (folder / "truth.tum").write_text("".join(poses[:12]))

        for code, line in RUNS:
            arguments, _, kept = line.partition(" > ")
            printed = run(program, *arguments.split(), code=code, cwd=folder).stdout
            if kept:
                (folder / kept).write_text(printed)

        shutil.copy(folder / "exports/nerfstudio/transforms.json", folder)
        exported = [path for path in (folder / "exports").rglob("*") if path.is_file()]
        names = {re.sub(r"\d{3,}", "N", str(path.relative_to(folder))) for path in exported}
        commands = ("", "solve", "batch", "compare", "probe", "devices", "manual", "completion")
        flags = [line for command in commands for line in flags_in_help(program, command)]
        for name, lines in (("exports.txt", sorted(names)), ("flags.txt", flags)):
            (folder / name).write_text("\n".join(lines) + "\n")
        shutil.copytree(
            folder, results, ignore=shutil.ignore_patterns("exports", *INPUTS, *COPIES), dirs_exist_ok=True
        )


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve(), sys.argv[2])
