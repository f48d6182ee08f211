"""lktrack-bag with a stereo pair, an IMU and GPS, on rendered clips."""

import json
from pathlib import Path

import bags
import numpy as np
import pytest
from bags import FOCAL, START, STEP, Messages, stamp
from program import BUILD, run

from lktrack.bag import cli

MAKE = Messages()
LEFT, RIGHT = "/left/image_raw", "/right/image_raw"
WIDTH, HEIGHT, BASELINE = 320, 200, 0.15


def render(preset, frames, *options):
    shape = ("--frames", frames, "--width", WIDTH, "--height", HEIGHT, "--y4m")
    run(BUILD / "tests/render_clip", preset, "clip", *shape, *options)


def frames_of(name):
    data = np.frombuffer(Path("clip", name).read_bytes().partition(b"\n")[2], np.uint8)
    return data.reshape(-1, len("FRAME\n") + WIDTH * HEIGHT)[:, len("FRAME\n") :].reshape(-1, HEIGHT, WIDTH)


def left_rows():
    return [(LEFT, stamp(n), MAKE.raw(frame, stamp(n))) for n, frame in enumerate(frames_of("video.y4m"))]


def track(rows, *words, code=0):
    """The summary, and the spread of the positions as a multiple of the true one."""
    bags.write("in_mcap", sorted(rows, key=lambda row: row[1]))
    files = ("--no-tracks", "--trajectory", "path.tum", "--summary", "s.json")
    assert cli.main(["in_mcap", "--max-features", "200", *files, *words]) == code
    if code:
        return None
    found, truth = (np.loadtxt(name)[:, 1:4] for name in ("path.tum", "clip/groundtruth.tum"))
    summary = json.loads(Path("s.json").read_text())
    assert summary["segments"][0]["units"] == "metres"
    return summary, np.linalg.norm(found.std(axis=0)) / np.linalg.norm(truth.std(axis=0))


def stereo_rows(right_delay=0, lost=()):
    """The right images reach the recorder three frames late."""
    render("walk", 12, "--stereo", BASELINE)
    left, right = (MAKE.info(FOCAL, (WIDTH, HEIGHT)) for _ in range(2))
    right.p[3] = -FOCAL * BASELINE
    rows = [("/left/camera_info", START, left), ("/right/camera_info", START, right), *left_rows()]
    for n, frame in enumerate(frames_of("right.y4m")):
        if n not in lost:
            rows.append((RIGHT, stamp(n) + 3 * STEP, MAKE.raw(frame, stamp(n) + right_delay)))
    return rows


@pytest.mark.parametrize("more", [(), ("--report", "report.html")])
def test_two_image_topics_give_metres(more):
    summary, scale = track(stereo_rows(right_delay=1_000_000, lost=[4]), "--right", RIGHT, *more)
    assert scale == pytest.approx(1, abs=0.02)
    assert f"{RIGHT} has no partner for 1 of the 12 images of {LEFT}" in summary["warnings"]
    assert (summary["parameters"]["right"], summary["parameters"]["right_camera"]) == (RIGHT, None)


def test_sides_whose_stamps_differ_are_refused(capfd):
    track(stereo_rows(right_delay=12_000_000), "--right", RIGHT, code=3)
    assert "are not synchronised: their nearest stamps are 12 ms apart" in capfd.readouterr().err


def test_an_imu_topic_gives_metres():
    render("walk", 120, "--shake", 0.5, "--imu")
    vector, kinds = MAKE.types["geometry_msgs/msg/Vector3"], MAKE.types
    rows, unknown = left_rows(), np.zeros(9)
    for offset, *values in np.loadtxt("clip/imu.csv", delimiter=","):
        time, turn = START + int(offset), kinds["geometry_msgs/msg/Quaternion"](0, 0, 0, 1)
        fields = turn, unknown, vector(*values[:3]), unknown, vector(*values[3:]), unknown
        rows.append(("/imu", time, kinds["sensor_msgs/msg/Imu"](MAKE.header(time, "imu"), *fields)))
    summary, scale = track(rows, "--camera", "clip/camera.yaml", "--imu", "auto")
    assert scale == pytest.approx(1, abs=0.05)
    assert (summary["bag"]["imu"], summary["parameters"]["imu"]) == ("/imu", "auto")


def test_a_gps_topic_gives_metres_without_its_messages_that_have_no_fix():
    render("orbit", 60)
    rows, kinds = left_rows(), MAKE.types
    # A unit of the truth is 30 m. At the equator a degree is 111,319 m east and 110,574 m north.
    for n, (east, down, north) in enumerate(30 * np.loadtxt("clip/groundtruth.tum")[:, 1:4]):
        has_fix = n % 3 == 0
        place = (1e-3 + north / 110_574, 10 + east / 111_319, 500 - down) if has_fix else (1.0, 1.0, 0.0)
        status = kinds["sensor_msgs/msg/NavSatStatus"](0 if has_fix else -1, 1)
        fix = kinds["sensor_msgs/msg/NavSatFix"](MAKE.header(stamp(n), "gps"), status, *place, np.zeros(9), 0)
        rows.append(("/fix", stamp(n), fix))
    _, scale = track(rows, "--camera", "clip/camera.yaml", "--gps", "fix")
    assert scale == pytest.approx(30, rel=0.01)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (("--imu", "auto"), 3, "has no Imu messages"),
        (("--gps", "/fix"), 2, "has no NavSatFix messages on /fix"),
        (("--right", "/other"), 2, "has no image messages on /other"),
        (("--right", LEFT), 2, "needs another image topic"),
    ],
)
def test_a_topic_that_is_not_there_is_named(capfd, words, code, message):
    track([(LEFT, START, MAKE.raw(bags.noise(1)[0]))], *words, code=code)
    assert message in capfd.readouterr().err
