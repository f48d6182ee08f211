"""Rendered clips with the logs of an IMU or GPS, and their truth."""

import numpy as np
from program import BUILD, lktrack, load, numbers, rows, run
from scipy.spatial.transform import Rotation

SIZE = (320, 240)
CAMERA = ("--camera", "camera.yaml")


def render_and_track(folder, preset, frames, *options):
    """Most tests solve `tracks.csv`, which is far faster than tracking again."""
    shape = ("--frames", frames, "--width", SIZE[0], "--height", SIZE[1])
    run(BUILD / "tests/render_clip", preset, folder, *shape, "--y4m", *options)
    lktrack("video.y4m", "--no-solve", "--max-features", 200, "--out", "tracks.csv", cwd=folder)
    return folder


def solve(*options, tracks="tracks.csv", code=0):
    """The summary, and the messages."""
    outputs = ("--out", "path.csv", "--summary", "summary.json")
    done = lktrack("solve", tracks, "--size", "{}x{}".format(*SIZE), *CAMERA, *outputs, *options, code=code)
    return load("summary.json"), done.stderr


class Comparison:
    """A trajectory whose z is up, against the truth. That has y down, and z to the north."""

    def __init__(self, path="path.csv", metres=1):
        table = [row for row in rows(path) if row["status"] == "solved"]
        truth = np.loadtxt("groundtruth.tum")[[int(row["frame"]) for row in table]]
        east_north_up = Rotation.from_euler("x", -90, degrees=True)
        self.centres = np.array([numbers(row, "tx ty tz") for row in table])
        self.true_centres = metres * east_north_up.apply(truth[:, 1:4])
        ours = Rotation.from_quat([numbers(row, "qx qy qz qw") for row in table])
        turn = (east_north_up * Rotation.from_quat(truth[:, 4:]) * ours.inv()).mean()
        self.turn_degrees = np.degrees(turn.magnitude())
        self.tilt_degrees = np.degrees(np.arccos(min(turn.apply([0, 0, 1])[2], 1)))
        a, b = turn.apply(self.centres - self.centres.mean(0)), self.true_centres - self.true_centres.mean(0)
        self.scale = np.linalg.norm(a) / np.linalg.norm(b)
        self.ate = np.sqrt(((a - b) ** 2).sum(1).mean())
        self.scaled_ate = np.sqrt(((a / self.scale - b) ** 2).sum(1).mean())
