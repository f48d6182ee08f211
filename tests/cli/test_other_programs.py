"""What other programs write, and what those that cannot run here would read."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from program import ROOT, SAMPLES, lktrack, load, numbers, observations, refusal, rows, sample, undistorted
from scipy.spatial.transform import Rotation


def test_a_double_sphere_camera_is_solved():
    points = np.random.default_rng(1).uniform((-6, -6, 1.5), (6, 6, 5), (150, 3))
    lines = ["frame,track_id,x,y"]
    for frame in range(20):
        x, y, z = (points - (0.05 * frame, 0, 0)).T
        z = z - 0.2 * np.sqrt(x * x + y * y + z * z)
        pixels = 160 * np.c_[x, y] / (0.6 * np.sqrt(x * x + y * y + z * z) + 0.4 * z)[:, None] + 256
        lines += [f"{frame},{track},{u:.3f},{v:.3f}" for track, (u, v) in enumerate(pixels)]
    Path("tracks.csv").write_text("\n".join(lines))
    values = {"fx": 160, "fy": 160, "cx": 256, "cy": 256, "xi": -0.2, "alpha": 0.6}
    calibration = {"intrinsics": [{"camera_type": "ds", "intrinsics": values}], "resolution": [[512, 512]]}
    Path("basalt.json").write_text(json.dumps({"value0": calibration}))

    options = ("--size", "512x512", "--camera", "basalt.json", "--trajectory", "path.csv")
    lktrack("solve", "tracks.csv", *options, "--summary", "summary.json")
    assert load("summary.json")["rmse"] < 0.01
    path = np.array([numbers(row, "tx ty tz") for row in rows("path.csv")])
    assert path / path[-1, 0] == pytest.approx(np.outer(np.arange(20) / 19, (1, 0, 0)), abs=1e-3)


def test_the_nuke_recipe_puts_points_on_their_tracks():
    recipe = (ROOT / "docs/recipes.md").read_text()
    horizontal, vertical = (float(re.search(rf"`{side}aperture` to ([\d.]*\d)", recipe)[1]) for side in "hv")
    outputs = ("--out", "tracks.csv", "--trajectory", "camera.chan", "--residuals", "points.csv")
    lktrack(*sample("wide"), "--end", 19, "--max-features", 200, *outputs, "--summary", "summary.json")
    lens, tracks = load("summary.json")["camera"], observations("tracks.csv")
    points = {int(row["track_id"]): numbers(row, "X Y Z") for row in rows("points.csv") if row["X"]}
    axis = Rotation.from_euler("x", 180, degrees=True)

    cameras = []
    for frame, *position, rx, ry, rz, fov in np.loadtxt("camera.chan"):
        cameras.append(axis * Rotation.from_euler("zxy", (rz, rx, ry), degrees=True))
        # Nuke finds the focal length from the vertical aperture, but renders with the horizontal one.
        focal = vertical / 2 / np.tan(np.radians(fov) / 2) / horizontal * lens["width"]
        ids = [track for track in tracks[frame] if track in points]
        from_camera = axis.apply(np.array([points[track] for track in ids]) - position)
        right, up, back = cameras[-1].inv().apply(from_camera).T
        plate = undistorted([tracks[frame][track] for track in ids], lens) * numbers(lens, "fx fy")
        misses = np.linalg.norm(focal * np.c_[right, -up] / -back[:, None] - plate, axis=1)
        assert len(ids) > 50 and np.median(misses) < 0.3
    assert len(cameras) == 20 and cameras[0].magnitude() < 1e-6


def test_solve_takes_at_most_50000_points_in_a_frame():
    def write_tracks(count):
        lines = (f"7,{track},{track % 250},{track // 250}\n" for track in range(count))
        Path("tracks.csv").write_text("frame,track_id,x,y\n" + "".join(lines))

    job = ("solve", "tracks.csv", "--size", "250x250", "--trajectory", "path.csv")
    write_tracks(50_001)
    assert "tracks.csv: frame 7 has 50001 points; the limit is 50000" in refusal(3, *job)
    write_tracks(50_000)
    lktrack(*job)
    assert [row["frame"] for row in rows("path.csv")] == ["7"]


def test_junit_is_valid_xml_whatever_the_name():
    name = "a\uffff\ufffe\udce9\x01<.tum"
    Path(name).write_bytes((SAMPLES / "walk/groundtruth.tum").read_bytes())
    lktrack("compare", name, name, "--max-ate", "1%", "--junit", "report.xml")
    assert "a\ufffd\ufffd\ufffd <" in ElementTree.parse("report.xml").find("testsuite").get("name")
