"""The lktrack-bag command."""

import json
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import bags
import numpy as np
import pytest
from bags import FOCAL, IMAGES, INFO, Messages, stamp
from clips import ORBIT, small_frames
from PIL import Image
from rosbags.highlevel import AnyReader

import lktrack
from lktrack.bag import cli, pixels
from lktrack.bag.arguments import parse_arguments
from lktrack.bag.pose_bag import write_pose_bag

FEW = ("--max-features", "150")
POSE = ["tx", "ty", "tz", "qx", "qy", "qz", "qw"]
MAKE = Messages()


@pytest.fixture
def run(capfd, monkeypatch, tmp_path_factory):
    """Checks the exit code and that no temporary file stays, and gives the messages."""
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def run(*words, code=0):
        found = cli.main([str(word) for word in words])
        run.out, messages = capfd.readouterr()
        assert found == code, messages
        assert not [*scratch.iterdir(), *Path().glob(".lktrack-*")]
        assert str(scratch) not in messages
        return messages

    return run


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def summary():
    return json.loads(Path("s.json").read_text())


def poses_in(path):
    with AnyReader([Path(path)]) as reader:
        return [
            (one.topic, time, reader.deserialize(data, one.msgtype)) for one, time, data in reader.messages()
        ]


def values_of(message):
    place, turn = message.pose.position, message.pose.orientation
    return [place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]


def distance_from_truth(path):
    """The RMS error of the positions after the best similarity, as a share of their spread."""
    found = np.column_stack([path[name] for name in POSE[:3]])
    truth = np.loadtxt(ORBIT.with_name("groundtruth.tum"))[: len(found), 1:4]
    found, truth = ((p - p.mean(0)) / np.linalg.norm(p - p.mean(0)) for p in (found, truth))
    return np.sqrt(max(1 - np.linalg.svd(found.T @ truth)[1].sum() ** 2, 0))


def test_a_bag_gives_the_true_path_with_its_stamps_and_calibration(run):
    bags.clip("walk.bag", small_frames(), info={})
    messages = run("walk.bag", *FEW, "--summary", "s.json", "--pose-bag", "poses.bag", "-v")
    assert f"tracking {IMAGES} with the raw camera of {INFO}" in messages
    assert "wrote walk.tracks.csv, walk.tracks.trajectory.csv, poses.bag, s.json" in messages
    assert "30 frames" in messages and "100% solved" in messages and "seconds to open" in messages
    path = table("walk.tracks.trajectory.csv")
    assert np.abs(path["time"] - [stamp(n) / 1e9 for n in range(30)]).max() < 1e-6
    assert distance_from_truth(path) < 0.03
    found = summary()
    assert (found["input"], found["exit_code"], found["bag"]["camera_info"]) == ("walk.bag", 0, INFO)
    assert [found["camera"][name] for name in ("fx", "cx", "cy")] == pytest.approx([FOCAL, 159.5, 89.5])

    poses = poses_in("poses.bag")
    assert [(topic, time) for topic, time, _ in poses] == [("/lktrack/pose", stamp(n)) for n in range(30)]
    assert [pose.header.stamp.sec * 10**9 + pose.header.stamp.nanosec for *_, pose in poses] == [
        stamp(n) for n in range(30)
    ]
    assert np.allclose([values_of(pose) for *_, pose in poses], path[POSE].tolist(), atol=1e-5)


def test_every_container_gives_the_tracks_of_the_library(run):
    frames = small_frames()[:4]
    lktrack.track(
        frames, times=[stamp(n) / 10**9 for n in range(4)], max_features=150, no_solve=True, out="a.csv"
    )
    for name, kind in ("a.bag", "png"), ("a_mcap", None), ("a_db3", None):
        assert run(bags.clip(name, frames, kind=kind), *FEW, "--no-solve", "-o", "-", "-q") == ""
        assert run.out == Path("a.csv").read_text()


def test_a_cut_off_bag_gives_what_could_be_read_and_exit_3(run):
    whole = bags.clip("whole.bag", small_frames(), info={}).read_bytes()
    Path("walk.bag.active").write_bytes(whole[: whole.index(small_frames()[25].tobytes()) + 100])
    messages = run("walk.bag.active", *FEW, "--summary", "s.json", "--pose-bag", "poses", code=3)
    assert "error: walk.bag.active is cut off or damaged" in messages
    assert list(table("walk.tracks.trajectory.csv")["status"]) == ["solved"] * 25
    assert len(poses_in("poses")) == 25
    assert summary()["exit_code"] == 3 and "cut off" in summary()["errors"][0]


def test_exports_get_the_colours_of_the_images(run):
    tinted = (small_frames()[..., None] * np.array([1, 0.8, 0.4])).astype(np.uint8)
    bags.clip("walk_mcap", tinted, info={}, kind="jpeg", topic=f"{IMAGES}/compressed")
    outputs = (
        "--export",
        "colmap=scene",
        "--export-frames",
        3,
        "--pose-bag",
        "poses.mcap",
        "--summary",
        "s.json",
    )
    run("walk_mcap", *FEW, "--start", 2, *outputs)
    red, _, blue = np.asarray(Image.open(min(Path("scene/images").iterdir()))).mean((0, 1))
    assert blue / red == pytest.approx(0.4, abs=0.03)
    path = table("walk_mcap.tracks.trajectory.csv")
    assert list(path["frame"]) == list(range(2, 30))
    assert np.abs(path["time"] - [stamp(n) / 1e9 for n in range(2, 30)]).max() < 1e-6
    assert [time for _, time, _ in poses_in("poses.mcap")] == [stamp(n) for n in range(2, 30)]
    assert summary()["parameters"]["start"] == {"frame": 2} and "lktrack-bag-" not in json.dumps(summary())


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(256)])
def test_an_overlay_does_not_change_the_tracks_of_gray_images(run, scale):
    encoding = f"mono{8 * scale.itemsize}"
    rows = [(IMAGES, stamp(n), MAKE.raw(small_frames()[n] * scale, stamp(n), encoding)) for n in range(3)]
    run(bags.write("a_db3", rows), *FEW, "--no-solve", "-o", "plain.csv")
    run("a_db3", *FEW, "--no-solve", "-o", "drawn.csv", "--overlay", "a.mp4")
    assert Path("a.mp4").stat().st_size > 1000
    assert Path("drawn.csv").read_text() == Path("plain.csv").read_text()


def test_several_image_topics_are_listed_and_each_has_its_own_calibration(run):
    rows = [("/left/camera_info", stamp(0), MAKE.info(200))]
    rows += [
        ("/right/camera_info", stamp(0), MAKE.info(300, d=(0.1, 0, 0, 0), model="equidistant", rectified=280))
    ]
    for topic in "/left/image_raw", "/right/image_raw", "/right/image_rect":
        rows += [(topic, stamp(n), MAKE.raw(small_frames()[0], stamp(n))) for n in range(3)]
    bags.write("rig_db3", rows)
    for words in (), ("--topic", "/middle"):
        messages = run("rig_db3", *words, code=2)
        assert "--topic" in messages and "/right/image_rect  Image, 3 messages" in messages
    assert list(Path().iterdir()) == [Path("rig_db3")]
    for words, model, focal in [
        (("right/image_raw",), "fisheye", 300),
        (("/right/image_rect",), "pinhole", 280),
        (("/right/image_rect", "--rectified", "no"), "fisheye", 300),
        (("/right/image_raw", "--camera-info", "/left/camera_info"), "pinhole", 200),
        (("/right/image_raw", "--focal", 222), "pinhole", 222),
    ]:
        run("rig_db3", *FEW, "--summary", "s.json", "--topic", *words)
        assert (summary()["camera"]["model"], summary()["camera"]["fx"]) == (model, focal)


@pytest.mark.parametrize(
    ("info", "code", "words"),
    [
        ({"focal": 0}, 0, "has a K of zeros, so the camera is estimated"),
        ({"size": (640, 360)}, 0, "warning: scaled the calibration"),
        ({"frame_id": "other"}, 0, "is for the frame other"),
        ({"size": (640, 480)}, 3, "it is for 640x480 but the images are 320x180"),
    ],
)
def test_a_doubtful_calibration_is_never_used_in_silence(run, info, code, words):
    assert words in run(bags.clip("a_mcap", small_frames()[:2], info=info), *FEW, code=code)


def test_a_calibration_that_changes_gives_a_warning(run):
    rows = [(INFO, stamp(n), MAKE.info(250 + n)) for n in range(3)]
    rows += [(IMAGES, stamp(n) + 1, MAKE.raw(small_frames()[n], stamp(n))) for n in range(3)]
    assert f"the calibration in {INFO} changes" in run(bags.write("a_db3", rows), *FEW)


def test_masks_that_run_out_and_masks_that_would_be_out_of_step(run):
    bags.clip("a.bag", small_frames()[:4])
    Path("masks").mkdir()
    for number in range(2):
        Image.new("L", (320, 180), 255).save(f"masks/{number}.png")
    assert "has no mask for frame 2" in run("a.bag", *FEW, "--no-solve", "--mask", "masks", code=3)
    assert set(table("a.tracks.csv")["frame"]) == {0, 1}
    assert "--mask must be one image" in run("a.bag", "--mask", "masks", "--start", 1, code=2)


def test_a_failed_gate_and_a_path_without_poses(run):
    bags.clip("a.bag", bags.noise(2) * 0)
    assert "error" in run("a.bag", "--min-solved", "90%", "--summary", "s.json", code=6)
    assert summary()["exit_code"] == 6
    assert "cannot write poses.bag: no frame is solved" in run("a.bag", "--pose-bag", "poses.bag", code=4)
    assert not Path("poses.bag").exists()


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("missing.bag", 3, "cannot open missing.bag"),
        ("empty.bag", 3, "empty.bag is empty"),
        ("text.bag", 3, "text.bag is not a ROS 1 bag"),
        (".", 3, "has no metadata.yaml"),
        ("info_mcap", 3, "info_mcap has no Image or CompressedImage messages"),
        ("-", 2, "is a pipe"),
        ("a.bag --pose-bag a.bag", 2, "the output a.bag is also an input"),
        ("a.bag --summary link", 2, "the output link is also an input"),
        ("a.bag --export ply=a.bag", 2, "the output a.bag is also an input"),
        ("b_db3 --pose-bag b_db3/b_db3.db3", 2, "is also an input"),
        ("b_db3 --save-camera b_db3/metadata.yaml", 2, "is also an input"),
        ("a.bag --summary a.tracks.trajectory.csv", 2, "two outputs go to"),
        ("a.bag --pose-bag b_db3", 4, "a folder that exists"),
        ("a.bag --pose-bag no/poses.bag", 4, "cannot write no/poses.bag"),
        ("a.bag --out no/a.csv", 4, "no/a.csv"),
        ("a.bag --overlay no/a.mp4", 4, "no/a.mp4"),
        ("a.bag --pose-bag poses.csv", 2, "name a .bag, .mcap or .db3 file"),
        ("a.bag --pose-bag poses.bag --no-solve", 2, "leave out --no-solve"),
        ("a.bag --max-features 0", 2, "max-features"),
        ("a.bag --fps nan", 2, "--fps must be a number"),
        ("a.bag --start -4s", 2, "--start must be a frame"),
        ("a.bag --timestamps text.bag", 2, "--timestamps does not apply"),
        ("a.bag --camera-info /x", 2, "has no CameraInfo messages on /x"),
        ("a.bag --camera-info /x --fov 60", 2, "but not both"),
        ("a.bag --camera missing.yaml", 3, "missing.yaml"),
        ("a.bag --config text.bag", 2, "--config text.bag"),
        ("a.bag --fast", 2, "--fast"),
    ],
)
def test_a_refused_job_says_why_and_changes_no_file(run, line, code, words):
    bags.clip("a.bag", bags.noise(2))
    bags.clip("b_db3", bags.noise(2))
    bags.write("info_mcap", [(INFO, stamp(0), MAKE.info())])
    Path("empty.bag").touch()
    Path("text.bag").write_text("hello")
    Path("link").symlink_to("a.bag")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert words in run(*line.split(), code=code)
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_the_command_line_overrides_a_config_file():
    lines = [
        'topic = "/a#b"  # left',
        "max-features = 200",
        "fov=70 # wide",
        "zoom = true",
        "no-loops = false",
    ]
    Path("a.toml").write_text("\n".join([*lines, 'export = ["ply=a.ply", "colmap=b"]']))
    request = parse_arguments(["a.bag", "--max-features", "300", "--config", "a.toml"])
    assert (request.bag, request.topic) == (Path("a.bag"), "/a#b")
    assert request.options == {
        "max_features": "300",
        "fov": "70",
        "zoom": True,
        "export": ["ply=a.ply", "colmap=b"],
    }


def test_a_signal_saves_the_tracks_so_far(run, monkeypatch):
    decode, count = pixels.decode, iter(range(100))

    def decode_until_stopped(*arguments):
        if next(count) == 8:
            signal.raise_signal(signal.SIGTERM)
        return decode(*arguments)

    monkeypatch.setattr(pixels, "decode", decode_until_stopped)
    messages = run(bags.clip("a.bag", small_frames()), *FEW, "--pose-bag", "poses.bag", code=143)
    assert "wrote a.tracks.partial.csv" in messages and "error: interrupted" in messages
    assert set(table("a.tracks.partial.csv")["frame"]) == set(range(8))
    assert not Path("a.tracks.csv").exists() and not Path("poses.bag").exists()


@pytest.mark.parametrize("name", ["p.bag", "p.mcap", "p.db3", "p"])
def test_each_segment_has_its_own_topic_and_lost_frames_have_no_pose(name):
    columns = [("frame", int), ("segment", int), ("status", "U6"), *((one, float) for one in POSE)]
    rows = [(0, 0, "solved", *range(7)), (1, -1, "lost", *[np.nan] * 7), (2, 1, "solved", *range(1, 8))]
    write_pose_bag(Path(name), np.array(rows, columns), [stamp(n) for n in range(3)])
    assert [(topic, time, pose.header.frame_id, values_of(pose)) for topic, time, pose in poses_in(name)] == [
        ("/lktrack/pose_0", stamp(0), "lktrack_world_0", list(range(7))),
        ("/lktrack/pose_1", stamp(2), "lktrack_world_1", list(range(1, 8))),
    ]


def test_the_help_has_the_options_of_the_main_job():
    text = subprocess.check_output([sys.executable, "-m", "lktrack.bag.cli", "--help"], text=True)
    assert "--pose-bag PATH" in text and "--max-features N" in text and "--decoder" not in text
