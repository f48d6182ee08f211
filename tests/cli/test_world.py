"""--ground, --origin and --up. In the samples' truth, y points down and the floor is level."""

import shutil

import numpy as np
import pytest
from program import SAMPLES, WALK, lktrack, load, numbers, refusal, rows, sample
from scipy.spatial.transform import Rotation


@pytest.fixture(scope="module")
def first_job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    outputs = ("--out", "result.json", "--trajectory", "level.csv", "--residuals", "level.points.csv")
    lktrack(*sample("walk"), "--max-features", 500, "--ground", "auto", *outputs, cwd=folder)
    return folder


@pytest.fixture
def level(first_job):
    """The points of the levelled job, by track."""
    shutil.copytree(first_job, ".", dirs_exist_ok=True)
    return points_in("level.points.csv")


def points_in(path):
    return {row["track_id"]: numbers(row, "X Y Z") for row in rows(path) if row["X"]}


def solve(*options, code=0):
    outputs = ("--out", "path.csv", "--residuals", "points.csv", "--summary", "summary.json")
    return lktrack("solve", "result.json", *outputs, *options, code=code).stderr


def centres(path):
    return np.array([numbers(row, "tx ty tz") for row in rows(path)])


def tilt(path, up):
    """The angle in degrees between the world's `up` and the true one."""
    solved = Rotation.from_quat([numbers(row, "qx qy qz qw") for row in rows(path)])
    truth = Rotation.from_quat(np.loadtxt(SAMPLES / "walk/groundtruth.tum")[:, 4:])
    return np.degrees(np.arccos(-(truth * solved.inv()).mean().apply(up)[1]))


def wide_triangle(points):
    floor = [id for id, point in points.items() if abs(point[2]) < 0.002]
    return [max(floor, key=lambda id: points[id] @ side) for side in ([-1, -1, 0], [1, -1, 0], [0, 1, 0])]


def test_the_floor_is_found_level_and_at_zero(level):
    assert tilt("level.csv", [0, 0, 1]) < 0.5
    heights = np.array([point[2] for point in level.values()])
    assert np.mean(np.abs(heights) < 0.005) > 0.05 and np.quantile(heights, 0.01) > -0.01
    assert np.allclose(centres("level.csv")[0, :2], 0, atol=1e-8) and centres("level.csv")[0, 2] > 0.1
    solve("--video", WALK, "--ground", "AUTO", "--up", "y")
    assert np.allclose(centres("path.csv"), centres("level.csv")[:, [0, 2, 1]] * [1, 1, -1], atol=1e-7)
    assert load("summary.json")["segments"][0]["world"] == {"up": "y", "ground": True}


def test_three_tracks_give_floor_origin_and_scale_in_any_order(level):
    a, b, c = wide_triangle(level)
    for ground in (f"{a},{b},{c}", f"{c},{b},{a}"):
        assert "warning" not in solve("--ground", ground, "--origin", b, "--scale", f"{a},{b}=2")
        points = points_in("points.csv")
        assert np.allclose([points[a][2], points[c][2], *points[b]], 0, atol=1e-7)
        assert np.linalg.norm(points[a]) == pytest.approx(2)
        assert tilt("path.csv", [0, 0, 1]) < 1


def test_an_origin_alone_only_moves_and_an_axis_alone_follows_the_camera(level):
    solve()
    assert "world" not in load("summary.json")["segments"][0]
    plain, points = rows("path.csv"), points_in("points.csv")
    top = max(level, key=lambda id: level[id][2])
    solve("--origin", top)
    for before, after in zip(plain, rows("path.csv"), strict=True):
        assert np.allclose(numbers(after, "tx ty tz"), numbers(before, "tx ty tz") - points[top], atol=1e-7)
        assert after["qx"] == before["qx"]
    solve("--up", "z")
    assert tilt("path.csv", [0, 0, 1]) < 10 and not centres("path.csv")[0].any()
    assert "the track is not on the floor" in solve("--ground", "auto", "--origin", top)


def test_what_cannot_be_placed_is_said(level):
    a, b, _ = wide_triangle(level)
    assert "track 999999 has no 3D point" in solve("--ground", f"{a},{b},999999", code=2)
    assert "world" not in load("summary.json")["segments"][0]
    nearest = sorted(level, key=lambda id: np.linalg.norm(level[id] - level[a]))[:3]
    assert "choose a wider triangle" in solve("--ground", ",".join(nearest))
    for ground in (f"{a},{b}", f"{a},{b},{a}", "floor"):
        assert "three or more different tracks" in refusal(2, WALK, "--ground", ground)
    done = lktrack(*sample("pan"), "--end", 12, "--ground", "auto", "--summary", "summary.json")
    assert "--ground auto found no floor" in done.stderr
    assert load("summary.json")["segments"][0]["world"] == {"up": "z", "ground": False}
