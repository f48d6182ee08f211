"""An IMU and GPS beside pushed frames, all stamped by a calendar's clock as in a ROS recording."""

import re
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, pixels_of, run

import lktrack

EPOCH = 1_700_000_000


def test_a_session_matches_logs_with_the_times_of_its_frames():
    shape = ("--frames", 90, "--width", 320, "--height", 240, "--y4m", "--shake", 0.5)
    run(
        BUILD / "tests/render_clip",
        "orbit",
        ".",
        *shape,
        "--imu",
        "--imu-offset",
        0.02,
        "--gps",
        "--gps-noise",
        0.05,
    )
    samples = np.loadtxt("imu.csv", delimiter=",")
    samples[:, 0] += 1e9 * EPOCH
    np.savetxt("imu.csv", samples, delimiter=",")
    places = np.array(re.findall(r": ([\d.]+)]", Path("gps.srt").read_text()), float).reshape(-1, 3)
    fixes = np.c_[EPOCH + np.arange(len(places)) / 10, places]
    np.savetxt("gps.csv", fixes, delimiter=",", header="time [s],latitude,longitude,altitude")

    with lktrack.Session(camera="camera.yaml", max_features=200, imu="imu.csv", gps="gps.csv") as session:
        for index, frame in enumerate(pixels_of("video.y4m", "gray").reshape(-1, 240, 320)):
            session.push(frame, EPOCH + index / 30)
    result = session.result
    assert result.summary["imu"]["offset"] == pytest.approx(0.02, abs=0.001)
    assert not result.summary["warnings"]
    assert result.summary["segments"][0]["gps"]["horizontal_rmse"] < 0.15
    assert np.ptp(result.trajectory["tx"]) == pytest.approx(6.6, rel=0.01)
    result.export("geojson", "path.geojson")
    assert "LineString" in Path("path.geojson").read_text()
