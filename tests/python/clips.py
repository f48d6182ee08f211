"""Small inputs that several tests share."""

import functools
import subprocess

import numpy as np
from program import SAMPLES, WALK

import lktrack

CAMERA = SAMPLES / "walk/camera.yaml"
THROW = SAMPLES / "chosen/throw.mp4"
SCREEN = SAMPLES / "chosen/screen.mp4"
SCREEN_CORNERS = [(223.9, 107.3), (464, 112.9), (467.3, 236.7), (228.5, 252.9)]
SHORT = {"camera": CAMERA, "end": 24, "max_features": 200}


@functools.cache
def short_solve():
    return lktrack.track(WALK, **SHORT)


@functools.cache
def small_frames():
    """Every third frame of the walk at half size, as (30, 180, 320) gray. Its focal length is 251."""
    command = ["ffmpeg", "-v", "error", "-i", WALK, "-vf", "framestep=3,scale=320:180", "-pix_fmt", "gray"]
    raw = subprocess.check_output([*command, "-f", "rawvideo", "-"])
    return np.frombuffer(raw, np.uint8).reshape(30, 180, 320)


def flags(options):
    """Keywords as the command line's words."""
    return [word for name, value in options.items() for word in ("--" + name.replace("_", "-"), value)]
