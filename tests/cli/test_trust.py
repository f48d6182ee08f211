"""Footage as people really have it is solved rightly, or else its verdict says why not."""

import json
from collections import Counter

import numpy as np
import pytest
from program import BUILD, SAMPLES, SHORT, WALK, lktrack, load, numbers, refusal, rows, run, sample


def render(preset, *conditions, frames=70, seed=1, size=(384, 216)):
    shape = ("--frames", frames, "--width", size[0], "--height", size[1], "--seed", seed, "--y4m")
    run(BUILD / "tests/render_clip", preset, "clip", *shape, *conditions)
    return "clip/video.y4m"


def solve(*arguments, code=0):
    """The summary, with what the terminal showed as its `stderr`."""
    outputs = ("--no-tracks", "--trajectory", "path.csv", "--summary", "summary.json")
    stderr = lktrack(*arguments, *outputs, code=code).stderr
    return load("summary.json") | {"stderr": stderr}


def errors(truth="clip/groundtruth.tum"):
    """The ATE as a percentage of the path, and the orientation error in degrees."""
    figures = json.loads(lktrack("compare", truth, "path.csv", "--max-ate", "100%").stdout)["trajectory"]
    return figures["ate_percent_of_path"], figures["orientation_deg"]


def assert_right(summary, truth="clip/groundtruth.tum"):
    assert (summary["verdict"], summary["reasons"]) == ("good", [])
    ate, degrees = errors(truth)
    assert ate < 0.3 and degrees < 0.3


def assert_doubts(summary, code, remedy):
    assert summary["verdict"] == summary["segments"][0]["verdict"] == "doubtful"
    reason = summary["reasons"][0]
    assert reason["code"] == code and remedy in reason["message"]
    assert 0 <= reason["frames"][0] < reason["frames"][1] < summary["frames"]
    assert reason["message"] in summary["stderr"] and "verdict doubtful" in summary["stderr"]


def motions():
    return {row["motion"] for row in rows("path.csv")}


@pytest.mark.parametrize(
    "shot", ["forward --bonnet 0.28", "forward --bonnet 0.2 --dim-bonnet", "walk --text"]
)
def test_what_is_fixed_in_the_picture_is_not_the_scene(shot):
    assert_right(solve(render(*shot.split())))


@pytest.mark.parametrize("condition", ["--water", "--foliage", "--vehicle"])
def test_what_moves_is_not_the_scene(condition):
    assert_right(solve(render("walk", *condition.split())))


def test_a_crowd_is_mostly_solved_and_never_wrong_in_silence():
    """A crowd can leave nothing of the room in view but a strip of one wall."""
    verdicts = []
    for seed in (1, 2, 3):
        summary = solve(render("walk", "--crowd", 10, seed=seed))
        verdicts.append(summary["verdict"])
        assert summary["verdict"] != "good" or max(errors()) < 1
    assert verdicts.count("good") >= 2


@pytest.mark.parametrize("condition", ["--bonnet 0.25", "--crowd 10", "--vehicle"])
def test_a_still_camera_stays_static(condition):
    solve(render("static", *condition.split()))
    assert motions() == {"static"}


def test_a_turntable_is_suggested_and_then_solved():
    clip = render("turntable", frames=90)
    assert_doubts(solve(clip), "turning_object", "--turntable")
    assert motions() == {"static"}
    assert_right(solve(clip, "--turntable"))


def test_a_turntable_on_which_nothing_turns_says_so():
    assert_doubts(solve(render("static", frames=20), "--turntable"), "no_turning_object", "--turntable")


def test_a_zoom_is_found_unasked():
    assert_right(solve(render("walk", "--zoom", 1.5)))
    path = rows("path.csv")
    assert float(path[-1]["focal"]) / float(path[0]["focal"]) == pytest.approx(1.5, rel=0.02)


def test_a_squeeze_is_found_unasked():
    summary = solve(render("walk", "--squeeze", 1.33, "--shake", 1))
    assert_right(summary)
    assert summary["camera"]["fy"] / summary["camera"]["fx"] == pytest.approx(1.33, rel=0.02)


@pytest.mark.parametrize(
    ("condition", "code", "remedy"),
    [("--stabilise 3", "stabilised", "stabilisation off"), ("--stretch 0.25", "uneven_stretch", "undo")],
)
def test_a_picture_that_no_lens_makes_is_doubtful(condition, code, remedy):
    summary = solve(render("walk", *condition.split()), "--require", "good", code=6)
    assert_doubts(summary, code, remedy)
    assert "--require asks for good" in summary["stderr"]


@pytest.mark.parametrize("degrees", [101.87, 90])
def test_a_true_field_of_view_does_not_hurt_in_either_reading(degrees):
    summary = solve(SAMPLES / "wide/video.mp4", "--fov", degrees)
    assert_right(summary, SAMPLES / "wide/groundtruth.tum")
    assert summary["camera"]["fx"] == pytest.approx(320, rel=0.01)


def test_a_wrong_calibration_is_doubtful_until_it_is_refined():
    with open("wrong.txt", "w") as file:
        file.write("fx: 400\nfy: 400\ncx: 319.5\ncy: 179.5\nwidth: 640\nheight: 360\n")
    clip = (SAMPLES / "orbit/video.mp4", "--camera", "wrong.txt", "--end", 90)
    assert_doubts(solve(*clip), "calibration_mismatch", "--refine-camera")
    summary = solve(*clip, "--refine-camera")
    assert summary["verdict"] == "good" and summary["camera"]["source"]["focal"] == "estimated"
    assert summary["camera"]["fx"] == pytest.approx(502.3, rel=0.01)


def test_refining_a_right_calibration_changes_nothing():
    solve(*sample("walk"), "--require", "good")
    before = rows("path.csv")
    solve(*sample("walk"), "--refine-camera")
    assert rows("path.csv") == before


def test_two_given_points_are_not_blamed_on_the_picture():
    with open("points.csv", "w") as file:
        file.write("x,y\n100,100\n300,200\n")
    summary = solve(WALK, "--end", 12, "--points", "points.csv", "--require", "doubtful", code=6)
    assert summary["verdict"] == "failed" and summary["reasons"][0]["code"] == "lost_frames"
    assert "too few tracks were given" in summary["stderr"] and "dark" not in summary["stderr"]


def test_without_a_solve_there_is_no_verdict():
    lktrack(*SHORT, "--no-solve", "--out", "tracks.csv", "--summary", "summary.json")
    assert load("summary.json")["verdict"] is None
    assert "--require needs the camera path" in refusal(2, WALK, "--no-solve", "--require", "good")


def test_residuals_give_each_track_its_role_and_point():
    clip = render("forward", "--bonnet", 0.25, "--crowd", 10)
    lktrack(clip, "--out", "tracks.csv", "--residuals", "residuals.csv", "--summary", "summary.json")
    with open("residuals.csv") as file:
        assert file.readline() == "track_id,segment,first_frame,last_frame,observations,rmse,role,X,Y,Z\n"
    residuals, seen = rows("residuals.csv"), rows("tracks.csv")
    counts = Counter(row["track_id"] for row in seen)
    assert {row["track_id"]: int(row["observations"]) for row in residuals} == counts
    assert {row["role"] for row in residuals} >= {"scene", "moving", "overlay"}

    last = {row["track_id"]: row for row in seen}
    assert (
        np.median([float(last[row["track_id"]]["y"]) for row in residuals if row["role"] == "overlay"]) > 162
    )
    # The first camera is the origin, so its points project without a pose.
    camera = load("summary.json")["camera"]
    first = {row["track_id"]: numbers(row, "x y") for row in seen if row["frame"] == "0"}
    misses = []
    for row in residuals:
        assert row["role"] == "scene" or row["X"] == ""
        if row["X"] and row["track_id"] in first:
            pixel = numbers(row, "X Y") / float(row["Z"]) * numbers(camera, "fx fy") + numbers(
                camera, "cx cy"
            )
            misses.append(np.linalg.norm(pixel - first[row["track_id"]]))
    assert len(misses) > 50 and np.median(misses) < 0.5


def test_a_still_camera_that_zooms_behind_a_bonnet_does_not_travel():
    summary = solve(render("static", "--zoom", 0.8, "--bonnet", 0.2, "--dim-bonnet", frames=40))
    assert summary["verdict"] == "good" and motions() == {"static"}
    focals = [float(row["focal"]) for row in rows("path.csv")]
    assert focals[-1] / focals[0] == pytest.approx(0.8, rel=0.02)


def test_a_zoom_is_not_taken_for_part_of_the_travel_ahead():
    conditions = ("--zoom", 1.65, "--fov", 56.4, "--noise", 4.72)
    assert_right(solve(render("forward", *conditions, frames=93, seed=181, size=(480, 270))))


def test_a_vehicle_that_leaves_only_a_strip_of_the_scene_is_never_wrong_in_silence():
    summary = solve(render("pan", "--vehicle", "--fov", 55, "--shake", 0.3, seed=4))
    assert_doubts(summary, "second_motion", "--mask")
