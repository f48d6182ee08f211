"""The commands of the tutorials for `follow`, `plane` and finishing a shot, as their pages give them."""

import re
import sys

import numpy as np
import pytest
from matchmoves import read_after_effects, read_gltf, read_nuke, read_usd
from program import BUILD, ROOT, SAMPLES, lktrack, numbers, rows, run


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S))


def run_commands(page):
    run("bash", "-ec", 'PATH="$build:$PATH"\n' + blocks(page, "sh"), env={"build": BUILD, "samples": SAMPLES})


def test_the_throw_is_measured_to_two_percent():
    run_commands("tutorial-throw.md")
    printed = run(sys.executable, "-c", blocks("tutorial-throw.md", "python")).stdout
    assert np.allclose(np.double(re.findall(r"\d+\.\d+", printed)), (3.8, 5.2, 9.81), rtol=0.02)
    visible = "".join(row["visible"] for row in rows("ball.csv"))
    assert re.fullmatch("1{38,}0{3,}1{9,}", visible)  # Behind the post, and found again.


def screen_corners(time):
    """The truth of sample_videos/chosen/draw.py."""
    turn, zoom = 0.25 * (time - 1.2), 1.05 - 0.07 * time
    scene_from_picture = [[zoom, 0.1 * turn, 25 * (time - 1.5)], [-0.1 * turn, zoom, -8], [turn / 450, 0, 1]]
    corners = np.linalg.solve(scene_from_picture, [[-128, 128, 128, -128], [-82, -82, 62, 62], [1] * 4])
    return ((corners[:2] / corners[2]).T + (320, 180)).ravel()


def test_the_screen_is_held_by_its_frame():
    run_commands("tutorial-screen.md")
    table = rows("screen.csv")
    assert [row["status"] for row in table] == ["solved"] * 75
    found = [numbers(row, "x0 y0 x1 y1 x2 y2 x3 y3") for row in table]
    assert np.abs(np.subtract(found, [screen_corners(frame / 30) for frame in range(75)])).max() < 2


def test_the_shot_is_repaired_and_every_export_has_its_world():
    run_commands("tutorial-finish.md")
    truth = SAMPLES / "mover/groundtruth.tum"
    lktrack("compare", truth, "tracks.trajectory.csv", "--max-ate", 0.006, code=6)
    lktrack("compare", truth, "shot.csv", "--max-ate", 0.006)
    centres = np.array([numbers(row, "tx ty tz") for row in rows("shot.csv")])
    assert centres[:, 1] == pytest.approx(1.5 - np.loadtxt(truth)[:, 2], abs=0.05)
    usd = read_usd("shot.usda")
    others = read_gltf("shot.glb"), read_nuke("shot.nk", list(usd.points)), read_after_effects("shot.jsx")
    for shot in usd, *others:
        assert np.allclose([matrix[:3, 3] for matrix, *_ in shot.cameras.values()], centres, atol=1e-4)
        assert shot.miss(usd) < 0.01
    assert np.linalg.norm(usd.points[1000001] - usd.points[1000002]) == pytest.approx(1.76, abs=1e-4)
