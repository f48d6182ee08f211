"""Draws the clips for the tutorials of `follow` and `plane`, into the folder of this file."""

import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

Array = Any

WIDTH, HEIGHT = 640, 360
PIXELS = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), -1).astype(np.float32)
LATTICE = np.random.default_rng(1).uniform(-1, 1, (64, 64))
GRAVITY = 9.81


def mottle(at: Array, size: float) -> Array:
    """Smooth noise from -1 to 1, with blotches of about this size."""
    cell, part = np.divmod(at / size, 1)
    (x, y), (u, v) = np.moveaxis(cell.astype(int), -1, 0), np.moveaxis(part, -1, 0)
    weights = ((0, 0, (1 - u) * (1 - v)), (1, 0, u * (1 - v)), (0, 1, (1 - u) * v), (1, 1, u * v))
    noise: Array = sum(LATTICE[(y + j) % 64, (x + i) % 64] * weight for i, j, weight in weights)
    return noise[..., None]


def box(at: Array, left: float, top: float, right: float, bottom: float) -> Array:
    """How much of each pixel a rectangle covers."""
    inside = np.clip(np.minimum(at - (left, top), (right, bottom) - at) + 0.5, 0, 1)
    return inside[..., :1] * inside[..., 1:]


def disc(at: Array, centre: Array, radius: float) -> Array:
    return np.clip(radius + 0.5 - np.linalg.norm(at - centre, axis=-1, keepdims=True), 0, 1)


def paint(picture: Array, cover: Array, colour: Array) -> Array:
    return picture + cover * (colour - picture)


def bricks(at: Array) -> Array:
    row = at[..., 1] // 18
    cell, within = np.divmod(np.stack([at[..., 0] + 23 * row, at[..., 1]], -1), (46, 18))
    brick = (150, 155, 160) + 25 * mottle(cell, 1) + 14 * mottle(at, 4) + 10 * mottle(at, 31)
    return paint(np.array([85, 88, 92]), box(within, 1, 1, 45, 17), brick)


def seen_through(scene_from_picture: Array) -> Array:
    """The place in a flat scene that each pixel shows. The homography is about the picture's centre."""
    centre = (WIDTH / 2, HEIGHT / 2)
    moved = np.dstack([PIXELS - centre, np.ones((HEIGHT, WIDTH))]) @ np.transpose(scene_from_picture)
    return moved[..., :2] / moved[..., 2:] + centre


def throw(time: float) -> Array:
    """140 pixels are a metre. The ball leaves at 3.8 m/s across and 5.2 m/s up, and the camera sways."""
    roll = 0.015 * np.sin(5 * time)
    at = seen_through([[1, -roll, 22 * np.sin(3 * time)], [roll, 1, -14 * np.sin(4 * time)], [0, 0, 1]])
    picture = paint(bricks(at), box(at, -99, 320, 999, 999), (70, 105, 60) + 22 * mottle(at, 3))
    for tenth in range(10):
        stripe = box(at, 100 + 14 * tenth, 326, 114 + 14 * tenth, 334)
        picture = paint(picture, stripe, (245, 245, 245) if tenth % 2 else (200, 30, 30))
    exposure = time + np.linspace(-0.002, 0.002, 3)
    places = np.c_[60 + 140 * 3.8 * exposure, 280 - 140 * (5.2 * exposure - GRAVITY / 2 * exposure**2)]
    picture = paint(picture, sum(disc(at, place, 8) for place in places) / 3, (250, 130, 20))
    return paint(picture, box(at, 420, -99, 460, 324), (90, 60, 40) + 18 * mottle(at * (1, 0.15), 3))


def passer_by(time: float) -> Array:
    x = 760 - 330 * time
    body = np.maximum(box(PIXELS, x - 45, 255, x + 45, 999), disc(PIXELS, (x, 255), 45))
    return np.maximum(body, disc(PIXELS, (x, 188), 27))


def screen(time: float) -> Array:
    """A screen of 256 by 144 shows moving shapes, while the camera goes round it and someone walks past."""
    turn, zoom = 0.25 * (time - 1.2), 1.05 - 0.07 * time
    at = seen_through([[zoom, 0.1 * turn, 25 * (time - 1.5)], [-0.1 * turn, zoom, -8], [turn / 450, 0, 1]])
    picture = paint(bricks(at), box(at, 178, 84, 462, 262), (28, 28, 32) + 5 * mottle(at, 5))
    picture = paint(picture, disc(at, (444, 252), 2.5), (90, 230, 120))
    picture = paint(picture, box(at, 304, 249, 336, 255), (170, 170, 175))
    show = paint(np.array([30, 90, 190]), np.clip(8 * mottle(at + (70 * time, 0), 40), 0, 1), (70, 170, 110))
    show = paint(show, disc(at, (230 + 60 * time, 170 + 35 * np.sin(4 * time)), 20), (250, 220, 70))
    picture = paint(picture, box(at, 192, 98, 448, 242), show)
    return paint(picture, passer_by(time), (120, 50, 70))


def encode(name: str, rate: int, pictures: Iterable[Array]) -> None:
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{WIDTH}x{HEIGHT}", "-r", str(rate), "-i", "-"]
    h264 = ["-c:v", "libx264", "-crf", "23", "-pix_fmt", "yuv420p", str(Path(__file__).with_name(name))]
    frames = b"".join(np.clip(picture + 0.5, 0, 255).astype(np.uint8).tobytes() for picture in pictures)
    subprocess.run(["ffmpeg", "-v", "error", "-y", *raw, *h264], input=frames, check=True)


if __name__ == "__main__":
    times = [frame / 30 for frame in range(75)]
    encode("throw.mp4", 60, (throw(frame / 60) for frame in range(60)))
    encode("screen.mp4", 30, map(screen, times))
    encode("screen-mask.mp4", 30, (paint(np.full(3, 255), passer_by(time), 0) for time in times))
