"""Small inputs that several tests share."""

import functools
import subprocess

import numpy as np
from program import SAMPLES, WALK

import lktrack

CAMERA = SAMPLES / "walk/camera.yaml"
ORBIT = SAMPLES / "orbit/video.mp4"
THROW = SAMPLES / "chosen/throw.mp4"
SCREEN = SAMPLES / "chosen/screen.mp4"
SCREEN_CORNERS = [(223.9, 107.3), (464, 112.9), (467.3, 236.7), (228.5, 252.9)]
SHORT = {"camera": CAMERA, "end": 24, "max_features": 200}


@functools.cache
def short_solve():
    return lktrack.track(WALK, **SHORT)


@functools.cache
def small_frames(count=30):
    """The start of the orbit at half size, as (count, 180, 320) gray. Its focal length is 251."""
    command = ["ffmpeg", "-v", "error", "-i", ORBIT, "-frames:v", str(count), "-s", "320x180"]
    raw = subprocess.check_output([*command, "-pix_fmt", "gray", "-f", "rawvideo", "-"])
    return np.frombuffer(raw, np.uint8).reshape(count, 180, 320)


def as_y4m(frames):
    header = b"YUV4MPEG2 W320 H180 F25:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n"
    return header + b"".join(b"FRAME\n" + frame.tobytes() for frame in frames)


def flags(options):
    """Keywords as the command line's words."""
    return [word for name, value in options.items() for word in ("--" + name.replace("_", "-"), value)]
