import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from matchmoves import read_ply
from program import (
    SHORT,
    WALK,
    ffmpeg,
    files,
    lktrack,
    load,
    numbers,
    observations,
    pixels_of,
    run,
    sample,
    undistorted,
)
from scipy.ndimage import map_coordinates


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The sample with a distorting lens, with every export that needs no other program."""
    folder = tmp_path_factory.mktemp("exports")
    kinds = ("nerfstudio=scene", "colmap=scene", "ply=points.ply", "stmap=lens")
    options = ("--end", 29, "--export-frames", 6, "--out", "tracks.csv", "--summary", "summary.json")
    lktrack(*sample("wide"), *options, *(f"--export={kind}" for kind in kinds), cwd=folder)
    return folder


def test_points_project_onto_their_tracks_through_nerfstudios_cameras(exported):
    scene, lens = load(exported / "scene/transforms.json"), load(exported / "summary.json")["camera"]
    points, tracks = (
        read_ply(exported / "scene" / scene["ply_file_path"]),
        observations(exported / "tracks.csv"),
    )
    assert files(exported)["points.ply"] == files(exported)["scene/sparse_pc.ply"]
    assert (len(scene["frames"]), scene["cx"], scene["cy"]) == (6, 320, 180)
    focal, centre = numbers(scene, "fl_x fl_y"), numbers(scene, "cx cy")
    for frame in scene["frames"]:
        seen = tracks[int(re.search(r"\d+", frame["file_path"])[0])]
        ids = [track for track in seen if track in points]
        matrix = np.array(frame["transform_matrix"])
        from_camera = np.array([numbers(points[track], "x y z") for track in ids]) - matrix[:3, 3]
        right, up, back = (from_camera @ matrix[:3, :3]).T
        projected = np.c_[right, -up] / -back[:, None] * focal + centre
        expected = undistorted([seen[track] for track in ids], lens) * focal + centre
        assert len(ids) > 300 and back.max() < 0
        assert np.median(np.linalg.norm(projected - expected, axis=1)) < 0.3

        # The picture agrees too: it shows each point's colour where the point falls.
        picture = pixels_of(exported / "scene" / frame["file_path"]).reshape(360, 640, 3)
        inside = ((projected > 0) & (projected < (640, 360))).all(1)
        x, y = projected[inside].astype(int).T
        colours = np.array([numbers(points[track], "red green blue") for track in ids])[inside]
        there, beside, swapped = (
            np.mean((seen - colours) ** 2)
            for seen in (picture[y, x], picture[y - 2, x - 2], picture[y, x, ::-1])
        )
        assert there < min(beside, swapped) / 2
        normals = np.array([numbers(points[track], "nx ny nz") for track in ids])
        assert (
            np.allclose(np.linalg.norm(normals, axis=1), 1) and (np.sum(normals * from_camera, 1) < 0).all()
        )


def test_st_maps_follow_the_lens_and_undo_each_other(exported):
    def read_map(name):
        green, _, red = pixels_of(exported / "lens" / name, "gbrpf32le", "<f4").reshape(3, 360, 640)
        return np.stack([red * 640 - 0.5, (1 - green) * 360 - 0.5])

    undistort, redistort = read_map("undistort.exr"), read_map("redistort.exr")
    lens, grid = load(exported / "summary.json")["camera"], np.mgrid[:360, :640][::-1]
    straight = undistorted(grid.reshape(2, -1).T, lens) * numbers(lens, "fx fy") + (319.5, 179.5)
    assert np.abs(redistort - grid).max() > 10
    assert np.abs(redistort.reshape(2, -1).T - straight).max() < 0.01

    inside = (redistort >= 0).all(0) & (redistort[0] <= 639) & (redistort[1] <= 359)
    round_trip = np.stack([map_coordinates(plane, redistort[::-1], order=1) for plane in undistort])
    assert inside.mean() > 0.6 and np.abs(round_trip - grid)[:, inside].max() < 0.01


def test_the_sharpest_frames_are_exported():
    ffmpeg("-i", WALK, "-frames:v", 24, "-vf", r"gblur=sigma=1:enable=mod(n\,4)", "-crf", 12, "blurred.mp4")
    lktrack("blurred.mp4", *SHORT[1:3], "--export", "colmap=scene", "--export-frames", 4)
    frames = [int(re.search(r"\d+", name)[0]) for name in files("scene/images")]
    assert len(frames) == 4 and all(frame % 4 == 0 for frame in frames)


def test_two_tracks_set_the_scale():
    lktrack(*SHORT, "--no-loops", "--out", "result.json", "--export", "ply=before.ply")
    before = read_ply("before.ply")
    a, b = list(before)[0], list(before)[200]
    lktrack(
        "solve", "result.json", "--scale", f"{a},{b}=2.5", "--export", "ply=after.ply", "--out", "scaled.json"
    )
    old, new = (
        np.linalg.norm(numbers(p[a], "x y z") - numbers(p[b], "x y z"))
        for p in (before, read_ply("after.ply"))
    )
    assert new == pytest.approx(2.5, rel=1e-5)
    ends = [numbers(load(name)["trajectory"][-1], "tx ty tz") for name in ("result.json", "scaled.json")]
    assert ends[1] == pytest.approx(ends[0] * new / old, rel=1e-4)
    assert (
        "999999 has no 3D point" in lktrack("solve", "result.json", "--scale", f"{a},999999=1", code=2).stderr
    )


def test_an_export_without_points_does_not_hold_up_the_others():
    done = lktrack(*sample("pan"), "--end", 14, "--export", "colmap=scene", "--report", "report.html", code=4)
    assert "does not travel" in done.stderr.splitlines()[-1]
    assert not Path("scene").exists() and Path("report.html").exists() and Path("video.tracks.csv").exists()


def test_the_overlay_plays_with_a_mark_on_every_track():
    ffmpeg("-i", WALK, "-frames:v", 6, "-vf", "format=gray,crop=639:359", "-c:v", "ffv1", "odd.mkv")
    lktrack("odd.mkv", "--no-solve", "--out", "tracks.csv", "--overlay", "take:1.mp4")
    shutil.move("take:1.mp4", "overlay.mp4")
    stream = json.loads(run("ffprobe", "-show_streams", "-of", "json", "overlay.mp4").stdout)["streams"][0]
    assert stream["codec_name"] in ("h264", "mpeg4") and stream["pix_fmt"] == "yuv420p"
    assert float(stream["duration"]) == pytest.approx(0.2, abs=0.005)
    last = pixels_of("overlay.mp4").reshape(-1, 360, 640, 3)[-1].astype(int)
    x, y = np.round(list(observations("tracks.csv")[5].values())).astype(int).T
    colourfulness = np.ptp(last, axis=2)
    assert np.median(colourfulness[y, x]) > 60 and np.median(colourfulness) < 15
