"""360° clips, rendered with exact truth."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, ffmpeg, lktrack, load, numbers, observations, pixels_of, refusal, rows, run
from scipy.spatial.transform import Rotation

WIDTH, HEIGHT = 640, 320
SPHERE = ("--projection", "equirectangular", "--max-features", 400)


def render(folder, preset, frames, *options):
    shape = ("--frames", frames, "--width", WIDTH, "--height", HEIGHT, "--y4m")
    run(BUILD / "tests/render_clip", preset, folder, *shape, "--sphere", *options)
    return Path(folder)


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    """A solved walk, with its exports."""
    folder = render(tmp_path_factory.mktemp("walk"), "walk", 40)
    outputs = ("--out", "tracks.csv", "--summary", "summary.json", "--export-frames", 18)
    lktrack(
        "video.y4m", *SPHERE, *outputs, "--export", "colmap=set", "--export", "nerfstudio=set", cwd=folder
    )
    return folder


def error_of(folder, trajectory):
    """The ATE as a percentage of the path."""
    done = lktrack("compare", folder / "groundtruth.tum", trajectory, "--min-posed", 1, "--max-ate", "100%")
    return json.loads(done.stdout)["trajectory"]["ate_percent_of_path"]


def bearings(pixels):
    longitude, latitude = ((np.asarray(pixels) + 0.5) / [WIDTH, HEIGHT] - 0.5).T * [[2 * np.pi], [np.pi]]
    return np.c_[np.cos(latitude) * np.sin(longitude), np.sin(latitude), np.cos(latitude) * np.cos(longitude)]


def tagged(video):
    """An MP4 with Google's spherical metadata in its track. The index is last, so no offset moves."""
    ffmpeg("-i", video, "-frames:v", 3, "-pix_fmt", "yuv420p", "plain.mp4")
    data = bytearray(Path("plain.mp4").read_bytes())
    members = {
        "Spherical": "true",
        "Stitched": "true",
        "StitchingSoftware": "",
        "ProjectionType": "equirectangular",
    }
    text = "".join(f"<GSpherical:{name}>{value}</GSpherical:{name}>" for name, value in members.items())
    body = b"uuid" + bytes.fromhex("ffcc8263f8554a938814587a02521fdd") + text.encode()
    for name in (b"moov", b"trak"):
        start = data.rindex(name) - 4
        (size,) = struct.unpack_from(">I", data, start)
        struct.pack_into(">I", data, start, size + 4 + len(body))
    data[start + size : start + size] = struct.pack(">I", 4 + len(body)) + body
    Path("tagged.mp4").write_bytes(data)
    return "tagged.mp4"


def test_a_walk_is_solved_on_the_sphere(walk):
    summary = load(walk / "summary.json")
    assert summary["verdict"] == "good" and summary["camera"]["model"] == "equirectangular"
    assert [segment["motion"] for segment in summary["segments"]] == ["free"]
    assert error_of(walk, walk / "tracks.trajectory.csv") < 0.1


def test_its_tracks_solve_to_the_same_path(walk):
    lktrack("solve", walk / "tracks.csv", "--size", f"{WIDTH}x{HEIGHT}", *SPHERE[:2], "--out", "path.csv")
    assert error_of(walk, "path.csv") < 0.1


def test_tracks_cross_the_seam_and_reach_the_poles():
    clip = render("clip", "pan", 30)
    Path("points.csv").write_text("track_id,x,y\n1,10,150\n2,90,200\n")
    lktrack(clip / "video.y4m", *SPHERE, "--add-points", "points.csv", "--no-solve", "--out", "tracks.csv")
    first, last = (observations("tracks.csv")[frame] for frame in (0, 29))
    assert first[1] == pytest.approx([10, 150], abs=0.002) and first[2] == pytest.approx([90, 200], abs=0.002)
    ids = sorted(first.keys() & last.keys())
    starts, ends = (np.array([frame[track] for track in ids]) for frame in (first, last))
    turns = Rotation.from_quat(np.loadtxt(clip / "groundtruth.tum")[[0, 29], 4:])
    misses = np.linalg.norm(turns[0].apply(bearings(starts)) - turns[1].apply(bearings(ends)), axis=1)
    groups = {
        "over the seam": np.abs(ends - starts)[:, 0] > WIDTH / 2,
        "near a pole": np.abs(starts[:, 1] / HEIGHT - 0.5) > 70 / 180,
        "from one chart to the other": (starts[:, 0] > WIDTH / 8) & (ends[:, 0] < WIDTH / 8 - 5),
    }
    for name, members in groups.items():
        assert members.sum() >= 5, name
        assert np.median(misses[members]) * WIDTH / (2 * np.pi) < 0.15, name


def test_a_mask_holds_on_the_whole_sphere(walk):
    mask = np.full((HEIGHT, WIDTH), 255, np.uint8)
    mask[200:], mask[:, :60] = 0, 0
    Path("mask.pgm").write_bytes(b"P5 %d %d 255\n" % (WIDTH, HEIGHT) + mask.tobytes())
    lktrack(
        walk / "video.y4m", *SPHERE, "--mask", "mask.pgm", "--end", 5, "--no-solve", "--out", "tracks.csv"
    )
    pixels = np.array([numbers(row, "x y") for row in rows("tracks.csv")])
    assert len(pixels) > 1000 and pixels[:, 1].max() < 201 and pixels[:, 0].min() > 58


def test_the_exported_views_show_what_their_poses_say(walk):
    transforms = load(walk / "set/transforms.json")
    poses = rows(walk / "tracks.trajectory.csv")
    frames = pixels_of(walk / "video.y4m", "gray").reshape(-1, HEIGHT, WIDTH)
    side = transforms["w"]
    x, y = np.meshgrid(*[(np.arange(side) + 0.5 - transforms["cx"]) / transforms["fl_x"]] * 2)
    faces = set()
    for view in transforms["frames"][:6]:
        frame, face = divmod(int(view["file_path"][-10:-4]), 10)
        faces.add(face)
        in_world = (
            np.c_[x.ravel(), -y.ravel(), -np.ones(x.size)] @ np.array(view["transform_matrix"])[:3, :3].T
        )
        rays = Rotation.from_quat(numbers(poses[frame], "qx qy qz qw")).inv().apply(in_world)
        column = (np.arctan2(rays[:, 0], rays[:, 2]) / (2 * np.pi) + 0.5) * WIDTH
        row = (np.arctan2(rays[:, 1], np.hypot(rays[:, 0], rays[:, 2])) / np.pi + 0.5) * HEIGHT
        expected = frames[frame, row.astype(int) % HEIGHT, column.astype(int) % WIDTH]
        assert np.corrcoef(expected, pixels_of(walk / "set" / view["file_path"], "gray"))[0, 1] > 0.95
    assert faces >= {0, 1, 2, 3}
    errors = np.loadtxt(walk / "set/sparse/0/points3D.txt", usecols=7)
    assert len(errors) > 100 and np.median(errors) < 0.3


@pytest.mark.slow
def test_what_carries_the_camera_is_not_the_scene():
    clip = render("clip", "forward", 40, "--bonnet", 0.42)
    lktrack(clip / "video.y4m", *SPHERE, "--trajectory", "path.csv", "--require", "good")
    assert error_of(clip, "path.csv") < 0.2


def test_the_tag_of_a_file_gives_its_projection(walk):
    clip = tagged(walk / "video.y4m")
    assert json.loads(lktrack("probe", clip).stdout)["camera"]["model"] == "equirectangular"
    assert "camera" not in json.loads(lktrack("probe", clip, "--projection", "perspective").stdout)
    assert "is tagged as 360° video" in lktrack("probe", clip, "--fov", 60).stderr


def test_what_needs_a_lens_is_refused(walk):
    clip = walk / "video.y4m", *SPHERE, "--end", 9
    assert "needs no calibration" in refusal(2, *clip, "--focal", 300)
    assert "no lens" in refusal(2, *clip, "--save-camera", "camera.yaml")
    assert "needs a lens" in lktrack(*clip, "--export", "usd=scene.usda", code=4).stderr
