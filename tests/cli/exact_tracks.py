"""Track files with a known camera, which solve in a moment."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

SIZE = np.array([640, 360])
LENS = {"fx": 500, "fy": 500, "cx": 319.5, "cy": 179.5}


def film(frames=24, first=0, lost=(), zoom=0, travel=0.06, times=None, name="tracks.csv", **lens):
    """Writes the tracks of a camera that rolls and turns above a floor. Gives the arguments to solve them."""
    fx, fy, cx, cy = (LENS | lens).values()
    points = np.random.default_rng(1).uniform((-4, -2, 3), (5, 1.5, 9), (260, 3))
    points[::2, 1] = 1.5
    lines = ["frame,time,track_id,x,y"]
    for i in sorted(set(range(frames)) - set(lost)):
        turn = Rotation.from_rotvec((-0.15 + 0.002 * i, 0.006 * i, 0.1 - 0.004 * i))
        seen = turn.inv().apply(points - (travel * i, 0, travel * np.sin(i / 5)))
        pixels = seen[:, :2] / seen[:, 2:] * (fx, fy) * (1 + zoom * i) + (cx, cy)
        time = times(i) if times else i * 1.001 / 24
        inside = np.flatnonzero(((pixels >= 0) & (pixels <= SIZE - 1)).all(1))
        lines += [f"{first + i},{time:.6f},{j},{pixels[j, 0]:.3f},{pixels[j, 1]:.3f}" for j in inside]
    Path(name).write_text("\n".join(lines) + "\n")
    Path("K.txt").write_text(f"{fx} 0 {cx}\n0 {fy} {cy}\n0 0 1\n")
    return "solve", name, "--size", "640x360", "--camera", "K.txt"
