"""Tiny clips with exact truth, for `follow` and `plane`."""

from pathlib import Path

import numpy as np
from scipy import ndimage

WIDTH, HEIGHT, FRAMES = 192, 128, 12
GRID = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), -1).astype(float)


def texture(seed, pixels):
    """Smooth noise around mid gray, at any (x, y)."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(256, 256)), 1.8, mode="wrap")
    return (
        120 + 35 / noise.std() * ndimage.map_coordinates(noise, pixels.T[::-1], order=1, mode="grid-wrap").T
    )


def save_frames(folder, pictures):
    Path(folder).mkdir()
    for number, picture in enumerate(pictures):
        values = np.clip(picture, 0, 255).round().astype(np.uint8)
        header = f"P{5 if values.ndim == 2 else 6} {values.shape[1]} {values.shape[0]} 255\n"
        Path(folder, f"{number:02}.{'pgm' if values.ndim == 2 else 'ppm'}").write_bytes(
            header.encode() + values.tobytes()
        )


def ball_at(frame):
    """A throw, in the pixels of a camera that stands still."""
    return np.array([40 + 6.0 * frame, 90 - 8.0 * frame + 0.5 * frame**2])


def draw_throw(folder, pan=(0, 0)):
    """The whole picture moves by `pan` in each frame."""

    def picture(frame):
        still = GRID - np.multiply(pan, frame)
        cover = np.clip(7 - np.linalg.norm(still - ball_at(frame), axis=-1), 0, 1)[..., None]
        return texture(1, still)[..., None] * (1 - cover) + cover * (250, 40, 20)

    save_frames(folder, map(picture, range(FRAMES)))


def poster_from_square(frame):
    return np.array([[80 + frame, 6, 45 + 2 * frame], [-4 + frame / 2, 62, 34 - frame], [0.08, 0.02, 1]])


def poster_point(frame, u, v):
    x, y, w = poster_from_square(frame) @ (u, v, 1)
    return np.array([x / w, y / w])


def corners_at(frame):
    return np.array([poster_point(frame, *corner) for corner in ((0, 0), (1, 0), (1, 1), (0, 1))])


def draw_poster(folder, blank=()):
    def picture(frame):
        square = np.dstack([GRID, np.ones((HEIGHT, WIDTH))]) @ np.linalg.inv(poster_from_square(frame)).T
        square = square[..., :2] / square[..., 2:]
        inside = (np.abs(square - 0.5) < 0.5).all(-1)
        shot = np.where(inside, texture(2, square * (80, 62)), texture(3, GRID) / 3)
        return np.full_like(shot, 60) if frame in blank else shot

    save_frames(folder, map(picture, range(FRAMES)))


def listed(values):
    return ",".join(f"{value:.3f}" for value in np.ravel(values))
