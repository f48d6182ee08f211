"""--gps, on rendered flights with 2 m of noise."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from program import WALK, ffmpeg, load, refusal
from rendered_sensors import Comparison, render_and_track, solve

METRES = 30


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    return render_and_track(tmp_path_factory.mktemp("gps"), "orbit", 90, "--gps", "--metres", METRES)


@pytest.fixture
def flight(rendered):
    shutil.copytree(rendered, ".", dirs_exist_ok=True)


def test_the_world_is_east_north_and_up_in_metres(flight):
    summary, messages = solve("--gps", "gps.srt", "--export", "geojson=path.geojson")
    (segment,) = summary["segments"]
    assert (segment["units"], summary["verdict"]) == ("metres", "good")
    assert 2 < segment["gps"]["horizontal_rmse"] < 3.5 and "fixes agree to" in messages
    error = Comparison(metres=METRES)
    assert abs(error.scale - 1) < 0.01 and error.turn_degrees < 1

    (feature,) = load("path.geojson")["features"]
    assert feature["properties"]["frames"] == list(range(90))
    # The metres in a degree of longitude and of latitude at 46.5°.
    local = (np.array(feature["geometry"]["coordinates"]) - [7.25, 46.5, 800]) * [76_772, 111_175, 1]
    assert np.linalg.norm(local - error.true_centres, axis=1).max() < 2
    solve("--gps", "gps.srt", "--export", "geojson=y-up.geojson", "--up", "y")
    assert load("y-up.geojson") == load("path.geojson")


def test_subtitles_inside_a_video_are_read_only_if_asked_for(flight):
    ffmpeg(
        "-i",
        "video.y4m",
        "-i",
        "gps.srt",
        "-pix_fmt",
        "yuv420p",
        "-qp",
        0,
        "-preset",
        "ultrafast",
        "-c:s",
        "mov_text",
        "drone.mp4",
    )
    video = ("--video", "drone.mp4", "--no-loops")
    assert solve(*video, "--gps", "auto")[0]["segments"][0]["gps"]["origin"]["latitude"] == pytest.approx(
        46.499, abs=0.001
    )
    summary, _ = solve(*video)
    assert summary["segments"][0]["units"] == "arbitrary"
    assert "latitude" not in Path("summary.json").read_text()


def test_a_flight_that_is_too_short_is_not_placed(flight):
    Path("short.srt").write_text("\n\n".join(Path("gps.srt").read_text().split("\n\n")[:3]))
    summary, messages = solve("--gps", "short.srt", "--export", "geojson=path.geojson", code=4)
    assert "has 3 fixes in that time" in messages and "could not place the path" in messages
    assert summary["segments"][0]["units"] == "arbitrary" and not Path("path.geojson").exists()


@pytest.mark.slow
def test_fixes_take_the_drift_out_of_a_long_path(tmp_path):
    render_and_track(tmp_path, "forward", 300, "--gps", "--gps-noise", 0.5, "--metres", 100)
    # A lens that is slightly wrong makes the scale drift.
    before, _, after = Path("camera.yaml").read_text().rpartition("[0.000000000")
    Path("camera.yaml").write_text(f"{before}[0.01{after}")
    solve()
    drifted = Comparison(metres=100)
    assert "that is kept" in solve("--gps", "gps.srt", "-vv")[1]
    assert Comparison(metres=100).ate < drifted.scaled_ate / 3


def test_what_cannot_work_is_refused_before_tracking():
    Path("film.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nGood morning.\n")
    assert "film.srt holds no position" in refusal(3, WALK, "--gps", "film.srt")
    assert "name the log with --gps" in refusal(3, WALK, "--gps", "auto")
    assert "needs --gps" in refusal(2, WALK, "--export", "geojson=path.geojson")
    assert "--gps fixes the world" in refusal(2, WALK, "--gps", "film.srt", "--ground", "auto")
