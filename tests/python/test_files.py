"""Jobs on files give the command line's results."""

import gc
import os
import shutil
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from clips import ORBIT, SCREEN, SCREEN_CORNERS, SHORT, THROW, flags, short_solve
from program import LKTRACK, WALK, files, load, rows, run

import lktrack


def assert_holds_the_file(array, path):
    """Each value is the file's, to the last digit that the file has."""
    written = rows(path)
    assert len(array) == len(written) > 0
    assert array.dtype.names == tuple(written[0])
    for name in array.dtype.names:
        for value, row in zip(array[name].tolist(), written, strict=True):
            text = row[name]
            if isinstance(value, str):
                assert value == text
            elif not text:
                assert np.isnan(value) or (name, value) in (("segment", -1), ("inliers", 0))
            else:
                assert Decimal(value).quantize(Decimal(text)) == Decimal(text), name


def test_arrays_summary_and_exports_are_the_command_lines():
    result = short_solve()
    assert not files()
    exports = "--export", "colmap=program", "--export", "ply=points.ply", "--export-frames", 3
    outputs = "--out", "tracks.csv", "--summary", "summary.json", "--residuals", "residuals.csv"
    run(LKTRACK, WALK, *flags(SHORT), *outputs, *exports)
    assert_holds_the_file(result.tracks, "tracks.csv")
    assert_holds_the_file(result.trajectory, "tracks.trajectory.csv")
    summary = load("summary.json")
    for member in ("frames", "tracks", "observations", "rmse", "camera", "segments", "verdict"):
        assert result.summary[member] == summary[member]
    assert result.verdict == "good" and "25 frames solved" in repr(result)

    places = {int(row["track_id"]): row for row in rows("residuals.csv") if row["X"]}
    points = result.points[np.isin(result.points["track_id"], list(places))]
    assert len(points) > 50
    for point in points:
        expected = [float(places[point["track_id"]][axis]) for axis in "XYZ"]
        assert [point[axis] for axis in "xyz"] == pytest.approx(expected, abs=1e-5)

    result.export("colmap", "module", export_frames=3)
    assert files("module") == files("program") != {}
    assert result.write(export={"ply": "again.ply"}).files == [Path("again.ply")]
    assert Path("again.ply").read_bytes() == Path("points.ply").read_bytes()


def test_an_array_keeps_the_modules_memory_alive_and_is_made_once():
    result = lktrack.track(WALK, end=1, max_features=20, no_solve=True)
    tracks = result.tracks
    assert tracks is result.tracks and not tracks.flags.owndata and not tracks.base.flags.owndata
    assert result.verdict is None and len(result.trajectory) == len(result.points) == 0
    expected = tracks.copy()
    del result
    gc.collect()
    assert np.array_equal(tracks, expected)


def test_solve_takes_the_tracks_as_an_array():
    first = short_solve()
    again = lktrack.solve(first.tracks, size=(640, 360), camera=SHORT["camera"])
    first.write(out="tracks.csv")
    run(
        LKTRACK,
        "solve",
        "tracks.csv",
        "--size",
        "640x360",
        "--camera",
        SHORT["camera"],
        "--trajectory",
        "p.csv",
    )
    assert_holds_the_file(again.trajectory, "p.csv")


def test_write_chooses_another_world_and_leaves_the_first():
    first = short_solve()
    track_id = first.points["track_id"][np.argmax(first.points["parallax"])]
    moved = first.write(origin=track_id, trajectory="moved.csv")
    assert_holds_the_file(moved.trajectory, "moved.csv")
    assert np.allclose(moved.points[moved.points["track_id"] == track_id][["x", "y", "z"]].tolist(), 0)
    assert first.points[first.points["track_id"] == track_id]["z"] > 0


def test_quaternions_have_the_files_sign_past_half_a_turn():
    options = {"focal": 502, "end": 110, "max_features": 150, "no_loops": True, "check": False}
    path = lktrack.track(ORBIT, trajectory="path.csv", **options).trajectory
    assert np.nanmin(path["qw"]) < 0.05
    assert_holds_the_file(path, "path.csv")


def test_lost_frames_have_no_pose():
    tracks = short_solve().tracks
    few = tracks[(tracks["frame"] < 22) | (tracks["track_id"] == tracks["track_id"][-1])]
    result = lktrack.solve(few, size=(640, 360), focal=502, trajectory="path.csv", check=False)
    assert result.trajectory["status"][-1] == "lost" and np.isnan(result.trajectory["tx"][-1])
    assert_holds_the_file(result.trajectory, "path.csv")


def test_follow():
    options = {"end": 8, "ruler": "100,330,240,330=1m"}
    result = lktrack.follow(THROW, {"bäll": (60, 280), "stick, left": (100, 330)}, **options)
    Path("queries.csv").write_text('name,x,y\nbäll,60,280\n"stick, left",100,330\n')
    run(LKTRACK, "follow", THROW, "--points", "queries.csv", "--out", "followed.csv", *flags(options))
    assert_holds_the_file(result.tracks, "followed.csv")
    unnamed = lktrack.follow(THROW, np.array([[60, 280], [100, 330]]), **options)
    assert np.array_equal(unnamed.tracks["x"], result.tracks["x"])


def test_plane():
    result = lktrack.plane(SCREEN, SCREEN_CORNERS, end=4)
    corners = ",".join(map(str, np.ravel(SCREEN_CORNERS)))
    run(LKTRACK, "plane", SCREEN, "--corners", corners, "--end", 4, "--out", "plane.csv")
    assert_holds_the_file(result.corners, "plane.csv")


def test_stabilize():
    report = lktrack.stabilize(WALK, "module.mp4", end=4, transforms="module.csv")
    run(LKTRACK, "stabilize", WALK, "--out", "program.mp4", "--end", 4, "--transforms", "program.csv")
    assert Path("module.mp4") in report.files and len(rows("module.csv")) == 5
    assert rows("module.csv") == rows("program.csv")


def test_a_name_need_not_be_utf8():
    name = os.fsdecode(b"caf\xe9.mp4")
    shutil.copy(WALK, name)
    result = lktrack.track(name, end=1, max_features=20, no_solve=True, out=name + ".csv")
    assert result.files == [Path(name + ".csv")] and result.summary["frames"] == 2


def test_an_export_never_takes_its_pictures_from_another_folders_clip(monkeypatch):
    shutil.copy(WALK, "clip.mp4")
    result = lktrack.track("clip.mp4", **SHORT)
    os.mkdir("other")
    monkeypatch.chdir("other")
    shutil.copy(SCREEN, "clip.mp4")
    with pytest.raises(lktrack.UsageError, match="working directory"):
        result.export("colmap", "scene")
    assert result.write(trajectory="path.tum").files == [Path("path.tum")]
