"""Running lktrack, and reading what it writes without its own code."""

import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LKTRACK_BUILD", ROOT / "build"))
LKTRACK = BUILD / "lktrack"
SAMPLES = ROOT / "sample_videos"
WALK = SAMPLES / "walk/video.mp4"


def sample(name):
    """The arguments for a sample with its calibration."""
    return SAMPLES / name / "video.mp4", "--camera", SAMPLES / name / "camera.yaml"


SHORT = (*sample("walk"), "--end", 24)


def run(*command, code=0, env=None, **options):
    done = subprocess.run(
        list(map(str, command)),
        capture_output="stdout" not in options,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        timeout=600,
        **options,
    )
    assert done.returncode == code, done.stderr
    return done


def lktrack(*arguments, **options):
    return run(LKTRACK, *arguments, **options)


def refusal(code, *arguments, **options):
    """The one line with which lktrack stops, having changed no file."""
    before = files()
    done = lktrack(*arguments, code=code, **options)
    assert not done.stdout
    assert done.stderr.startswith("lktrack: error: ") and done.stderr.count("\n") == 1, done.stderr
    assert files() == before
    return done.stderr


def ffmpeg(*arguments):
    run("ffmpeg", "-v", "error", "-nostdin", *arguments)


def files(folder="."):
    paths = Path(folder).rglob("*")
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def load(path):
    return json.loads(Path(path).read_text())


def numbers(row, names):
    return np.array([float(row[name]) for name in names.split()])


def pose_matrix(position, quaternion):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_quat(quaternion).as_matrix(), position
    return matrix


def observations(path):
    """{frame: {track id: pixel}}"""
    frames = {}
    for row in rows(path):
        frames.setdefault(int(row["frame"]), {})[int(row["track_id"])] = numbers(row, "x y")
    return frames


def undistorted(pixels, camera):
    """Rays (x, y) at z = 1, for a summary's camera with OpenCV's five coefficients or none."""
    k1, k2, p1, p2, k3 = camera["distortion"] or [0] * 5
    rays = seen = (np.asarray(pixels) - numbers(camera, "cx cy")) / numbers(camera, "fx fy")
    for _ in range(50):
        x, y = rays.T
        r2 = x * x + y * y
        tangential = np.c_[2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y]
        rays = (seen - tangential) / (1 + r2 * (k1 + r2 * (k2 + r2 * k3)))[:, None]
    return rays


def pixels_of(path, pixel_format="rgb24", kind=np.uint8):
    """A picture's values, as FFmpeg decodes them."""
    command = ["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", pixel_format, "-"]
    return np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, kind)
