"""--imu, on a rendered walk with a trembling hand."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from program import WALK, ffmpeg, lktrack, load, numbers, refusal, rows
from rendered_sensors import CAMERA, Comparison, render_and_track, solve

FRAMES, OFFSET = 120, -0.024


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    options = ("--shake", 0.5, "--imu", "--imu-offset", OFFSET)
    return render_and_track(tmp_path_factory.mktemp("imu"), "orbit", FRAMES, *options)


@pytest.fixture
def clip(rendered):
    shutil.copytree(rendered, ".", dirs_exist_ok=True)


def test_the_path_is_in_metres_with_z_up_and_the_offset_and_mounting_are_reported(clip):
    summary, messages = solve("--imu", "imu.csv")
    (segment,) = summary["segments"]
    assert (segment["units"], segment["world"]["up"], summary["verdict"]) == ("metres", "z", "good")
    error = Comparison()
    assert abs(error.scale - 1) < 0.02 and error.tilt_degrees < 1
    assert summary["imu"]["offset"] == pytest.approx(OFFSET, abs=0.001)
    assert summary["imu"]["source"] == {"offset": "estimated", "mounting": "estimated"}
    assert "IMU: offset -2" in messages and "axes -y,x,z" in messages

    given = solve("--imu", "imu.csv", "--imu-calibration", "mounting.yaml", "--up", "y")[0]
    assert given["imu"]["source"] == {"offset": "given", "mounting": "given"}
    assert np.ptp([float(row["ty"]) for row in rows("path.csv")]) == pytest.approx(0.3, abs=0.06)
    assert "imu" not in solve()[0]


def test_a_second_without_tracks_leaves_one_segment(clip):
    header, *lines = Path("tracks.csv").read_text().splitlines(keepends=True)
    kept = [header]
    for line in lines:
        frame, time, track, rest = line.split(",", 3)
        if not 45 <= int(frame) < 75:
            kept.append(f"{frame},{time},{int(track) + 100_000 * (int(frame) >= 75)},{rest}")
    Path("gap.csv").write_text("".join(kept))
    assert len(solve(tracks="gap.csv")[0]["segments"]) == 2

    imu = ("--imu", "imu.csv", "--imu-calibration", "mounting.yaml")
    summary, messages = solve(*imu, "--residuals", "residuals.csv", tracks="gap.csv")
    assert [segment["units"] for segment in summary["segments"]] == ["metres"]
    assert (summary["solved"], summary["losses"], summary["imu"]["carried"]) == (1, [], [[45, 74]])
    assert "carries the camera through 30 frames" in messages
    assert [row["inliers"] == "0" for row in rows("path.csv")] == [45 <= i < 75 for i in range(FRAMES)]
    assert {row["segment"] for row in rows("residuals.csv")} <= {"0", ""}
    error = Comparison()
    assert error.ate < 0.07 and error.tilt_degrees < 1  # The path is 21 m long.


@pytest.mark.slow
def test_the_gyro_steadies_frames_too_blurred_to_track(tmp_path):
    render_and_track(tmp_path, "static", 45, "--shake", 1, "--imu")
    blur = "gblur=sigma=40:enable='between(n,20,29)'"
    ffmpeg("-i", "video.y4m", "-vf", blur, "-pix_fmt", "gray", "blurred.y4m")

    def corners(video, *options):
        outputs = ("--transforms", "t.csv", "--summary", "s.json", "--out", "steady.mp4")
        lktrack(
            "stabilize",
            video,
            *CAMERA,
            "--max-features",
            200,
            "--lock",
            "--max-crop",
            "25%",
            *outputs,
            *options,
        )
        points = np.array([numbers(row, "x0 y0 x2 y2") for row in rows("t.csv")]).reshape(-1, 2, 2).mean(1)
        return points - points[0]

    sharp, unaided, aided = (
        corners("video.y4m"),
        corners("blurred.y4m"),
        corners("blurred.y4m", "--imu", "imu.csv"),
    )
    assert np.abs(aided - sharp).max() < 0.3 and np.abs(unaided - sharp).max() > 3
    assert {row["basis"] for row in rows("t.csv")[20:30]} == {"gyro"}
    assert load("s.json")["stabilization"]["frames"]["none"] == 0


@pytest.mark.slow
def test_a_batch_finds_each_clip_s_own_log(clip):
    table = np.loadtxt("imu.csv", delimiter=",")[:, :4]
    header = "GYROFLOW IMU LOG\ntscale,1e-9\ngscale,1\nt,gx,gy,gz"
    np.savetxt("video.gcsv", table, delimiter=",", header=header, comments="")
    Path("clips.csv").write_text("input,imu,end\nvideo.y4m,auto,30\n")
    lktrack("batch", Path("clips.csv").resolve(), *CAMERA, "--max-features", 200, "--out-dir", "out")
    assert load("out/video.summary.json")["imu"]["offset"] == pytest.approx(OFFSET, abs=0.002)


def test_what_cannot_work_is_refused_before_tracking():
    Path("imu.csv").write_text("t,gx,gy,gz\n0,0,0,0\n5,0,x,0\n")
    assert "imu.csv, line 3, column 3" in refusal(3, WALK, "--imu", "imu.csv")
    assert "cannot read none.csv" in refusal(3, WALK, "--imu", "none.csv")
    assert "no GPMF track" in refusal(3, WALK, "--imu", "auto")
    assert "needs --imu" in refusal(2, WALK, "--imu-offset", 1)
    assert "--no-solve" in refusal(2, WALK, "--imu", "imu.csv", "--no-solve")
    assert "also an input" in refusal(2, WALK, "--imu", "imu.csv", "--out", "imu.csv")
