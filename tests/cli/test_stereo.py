"""Stereo pairs, rendered with exact truth."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, ffmpeg, lktrack, load, numbers, refusal, rows, run
from scipy.spatial.transform import Rotation

FRAMES = 24
FEW = ("--max-features", 200)


def render(folder, preset, *options, frames=FRAMES):
    shape = ("--frames", frames, "--width", 320, "--height", 200, "--y4m")
    run(BUILD / "tests/render_clip", preset, folder, *shape, "--stereo", 0.15, *options)
    return Path(folder)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Unrectified, through lenses that distort, and shaken."""
    return render(tmp_path_factory.mktemp("pair"), "wide", "--unrectified", "--shake", 1)


def arguments(folder, left="video.y4m", right="right.y4m"):
    return folder / left, "--right", folder / right, "--camera", folder / "camchain.yaml", *FEW


def solve(*given, code=0):
    lktrack(*given, "--trajectory", "path.csv", "--summary", "summary.json", code=code)
    return load("summary.json")


def worst_error(folder, poses):
    """In metres, from the first camera, with nothing fitted."""
    from_first = np.loadtxt(folder / "groundtruth.tum")[: len(poses), 1:]
    axes = Rotation.from_quat(from_first[0, 3:])
    truth = axes.inv().apply(from_first[:, :3] - from_first[0, :3])
    return np.linalg.norm([numbers(row, "tx ty tz") for row in poses] - truth, axis=1).max()


def check_in_metres(folder, summary, tolerance=0.01):
    assert summary["solved"] == 1 and summary["verdict"] == "good", summary["warnings"]
    assert [segment["units"] for segment in summary["segments"]] == ["metres"]
    assert worst_error(folder, rows("path.csv")) < tolerance


def edited(source, name, filters):
    ffmpeg("-i", source, "-vf", filters, "-pix_fmt", "gray", "-strict", -1, name)
    return Path(name).resolve()


def test_an_unrectified_pair_is_solved_in_metres(pair):
    check_in_metres(pair, solve(*arguments(pair)))


def test_a_still_pair_has_a_path_and_points_in_metres():
    clip = render("clip", "static", frames=16)
    given = clip / "video.y4m", "--right", clip / "right.y4m", "--fov", 65, "--baseline", 0.15, *FEW
    summary = solve(*given, "--residuals", "residuals.csv")
    check_in_metres(clip, summary, 0.001)
    assert summary["segments"][0]["motion"] == "static"
    # The far wall is the plane z = 5 of the room.
    first = np.loadtxt(clip / "groundtruth.tum")[0]
    points = [numbers(row, "X Y Z") for row in rows("residuals.csv") if row["Z"]]
    depths = (Rotation.from_quat(first[4:]).apply(points) + first[1:4])[:, 2]
    assert np.median(depths[depths > 4.6]) == pytest.approx(5, abs=0.08)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_bad_picture_on_one_side_costs_nothing(pair, side):
    source = pair / ("video.y4m" if side == "left" else "right.y4m")
    bad = edited(source, "bad.y4m", "lut=y=128:enable='eq(n,11)'")
    check_in_metres(pair, solve(*arguments(pair, **{side: bad})))


@pytest.mark.slow
def test_a_right_camera_that_starts_late_still_gives_metres(pair):
    late = edited(pair / "right.y4m", "late.y4m", "lut=y=0:enable='lt(n,15)'")
    summary = solve(*arguments(pair, right=late))
    check_in_metres(pair, summary)
    # A track is sought again every fourth frame.
    assert re.match("in 1[5-8] of 24 frames, few tracks of", summary["warnings"][0])


def test_swapped_sides_are_named(pair):
    message = refusal(3, *arguments(pair, "right.y4m", "video.y4m"))
    assert "right.y4m and " in message and "swapped" in message


def test_unequal_lengths_are_named(pair):
    short = edited(pair / "right.y4m", "short.y4m", "trim=end_frame=8")
    (error,) = solve(*arguments(pair, right=short), "--end", 11, code=3)["errors"]
    assert "unequal lengths" in error and "short.y4m has 8" in error and "--end 7" in error


@pytest.mark.slow
@pytest.mark.parametrize("lead, tolerance", [(1, 0.15), (6, 1)])
def test_clips_that_are_frames_apart_are_named(pair, lead, tolerance):
    """Matches measure a small lead. A large one is found from thumbnails, in whole frames."""
    ahead = edited(pair / "right.y4m", "ahead.y4m", f"trim=start_frame={lead},setpts=PTS-STARTPTS")
    message = refusal(3, *arguments(pair, right=ahead))
    assert "ahead.y4m are not synchronised: the right side is about" in message
    assert float(message.split("about ")[1].split()[0]) == pytest.approx(lead, abs=tolerance)


@pytest.mark.slow
def test_clips_a_part_of_a_frame_apart_are_doubtful():
    summary = solve(*arguments(render("clip", "walk", "--shake", 1, "--right-lead", -0.25)))
    assert summary["verdict"] == "doubtful"
    (reason,) = [reason for reason in summary["reasons"] if reason["code"] == "unsynchronised"]
    assert "the left side is about 0." in reason["message"]


@pytest.mark.slow
def test_a_calibration_that_shifts_the_disparities_is_doubtful():
    clip = render("clip", "walk", frames=40)
    left, right = (clip / "camchain.yaml").read_text().split("cam1")
    (clip / "camchain.yaml").write_text(left + "cam1" + right.replace("159.5", "160.7"))
    assert "stereo_mismatch" in [reason["code"] for reason in solve(*arguments(clip))["reasons"]]


def test_other_mistakes_are_named(pair):
    left, right = pair / "video.y4m", ("--right", pair / "right.y4m")
    assert "needs the pair's calibration" in refusal(2, left, *right)
    assert "add --right" in refusal(2, left, "--baseline", 0.1)
    assert "is the input itself" in refusal(2, *arguments(pair, right="video.y4m"))
    assert "where the right camera is" in refusal(3, left, *right, "--camera", pair / "camera.yaml")
    small = edited(pair / "right.y4m", "small.y4m", "scale=160:100")
    assert "small.y4m is 160x100" in refusal(3, *arguments(pair, right=small))
    slow = Path("slow.y4m").resolve()
    slow.write_bytes((pair / "right.y4m").read_bytes().replace(b"F30000", b"F15000", 1))
    assert "30 and 15 frames a second" in refusal(3, *arguments(pair, right=slow))


@pytest.mark.slow
def test_live_poses_are_in_metres(pair):
    lines = [
        json.loads(line) for line in lktrack(*arguments(pair), "--live", "--no-solve").stdout.splitlines()
    ]
    solved = [line for line in lines if line["status"] == "solved"]
    assert len(solved) > FRAMES / 2
    truth = np.loadtxt(pair / "groundtruth.tum")[:, 1:4]
    travelled = np.linalg.norm(numbers(solved[-1], "tx ty tz") - numbers(solved[0], "tx ty tz"))
    assert travelled == pytest.approx(np.linalg.norm(truth[-1] - truth[solved[0]["frame"]]), rel=0.05)


@pytest.mark.slow
def test_a_manifest_gives_each_clip_its_right_side(pair):
    (pair / "list.csv").write_text("input,right,camera\nvideo.y4m,right.y4m,camchain.yaml\n")
    lktrack("batch", pair / "list.csv", "--out-dir", "out", "--end", 9, *FEW)
    assert load("out/video.summary.json")["segments"][0]["units"] == "metres"


@pytest.mark.slow
def test_a_path_without_a_unit_takes_the_metres_of_the_map_that_it_joins():
    """After a blackout, only the left camera comes back."""
    clip = render("clip", "walk", frames=70)
    left = edited(clip / "video.y4m", "left.y4m", "lut=y=0:enable='between(n,25,32)'")
    right = edited(clip / "right.y4m", "right.y4m", "lut=y=0:enable='gte(n,25)'")
    summary = solve(*arguments(clip, left, right), "--max-features", 400)
    assert [segment["units"] for segment in summary["segments"]] == ["metres"]
    truth = np.loadtxt(clip / "groundtruth.tum")[:, 1:4]
    travelled = np.linalg.norm(numbers(rows("path.csv")[-1], "tx ty tz"))
    assert travelled == pytest.approx(np.linalg.norm(truth[-1] - truth[0]), rel=0.02)
