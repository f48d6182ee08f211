import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import (
    LKTRACK,
    SHORT,
    WALK,
    ffmpeg,
    files,
    lktrack,
    load,
    numbers,
    observations,
    refusal,
    rows,
    run,
)


def test_default_outputs_have_the_documented_names_and_rows():
    done = lktrack(*SHORT, "--summary", "summary.json")
    assert sorted(files()) == ["summary.json", "video.tracks.csv", "video.tracks.trajectory.csv"]
    tracks, path, summary = (
        rows("video.tracks.csv"),
        rows("video.tracks.trajectory.csv"),
        load("summary.json"),
    )
    assert ",".join(tracks[0]) == "frame,time,track_id,x,y,error,end"
    assert ",".join(path[0]) == "frame,time,segment,status,motion,tx,ty,tz,qx,qy,qz,qw,focal,inliers,rmse"
    assert [int(row["frame"]) for row in path] == list(range(25))

    keys = [(int(row["frame"]), int(row["track_id"])) for row in tracks]
    assert keys == sorted(set(keys))
    last_rows = {row["track_id"]: row for row in tracks}
    assert all(bool(row["end"]) == (last_rows[row["track_id"]] is row) for row in tracks)

    assert (summary["frames"], summary["tracks"], summary["solved"]) == (25, len(last_rows), 1)
    assert all(summary["seconds"][stage] > 0 for stage in ("decode", "track", "solve", "write", "total"))
    assert done.stdout == "" and "\r" not in done.stderr
    assert f"25 frames, {len(last_rows)} tracks, 100% solved" in done.stderr.splitlines()[-1]


def test_json_has_the_fields_of_csv_and_solve_repeats_both():
    lktrack(*SHORT, "--no-loops", "--out", "result.json")
    lktrack(*SHORT, "--no-loops", "--out", "tracks.csv")
    result = load("result.json")
    flat = [frame | seen for frame in result["frames"] for seen in frame["tracks"]]
    for objects, table in ((flat, "tracks.csv"), (result["trajectory"], "tracks.trajectory.csv")):
        for item, row in zip(objects, rows(table), strict=True):
            assert all(
                item[key] == (text if isinstance(item[key], str) else float(text))
                for key, text in row.items()
            )

    expected = Path("tracks.trajectory.csv").read_text()
    assert lktrack("solve", "result.json", "--out", "-").stdout == expected
    assert lktrack("solve", "tracks.csv", "--size", "640x360", *SHORT[1:3], "--out", "-").stdout == expected
    assert "--size" in refusal(2, "solve", "tracks.csv")
    assert "640x360" in refusal(2, "solve", "result.json", "--size", "1280x720")


def test_solve_reads_a_spreadsheet_sorted_by_track():
    lktrack(*SHORT, "--no-loops", "--out", "tracks.csv")
    by_track = sorted(rows("tracks.csv"), key=lambda row: int(row["track_id"]))
    lines = [
        ";".join(row[key].replace(".", ",") for key in ("y", "x", "track_id", "frame")) for row in by_track
    ]
    Path("sheet.csv").write_text("\ufeffMy tracks;;;\r\n;;;\r\nY;X;Track ID;Frame\r\n" + "\r\n".join(lines))
    lktrack("solve", "sheet.csv", "--size", "640x360", *SHORT[1:3])
    lktrack(
        "compare", "tracks.trajectory.csv", "sheet.trajectory.csv", "--max-ate", "0.001%", "--min-posed", 1
    )


def test_pipes_in_and_out_give_the_same_tracks():
    ffmpeg("-i", WALK, "-frames:v", 8, "-c:v", "mjpeg", "clip.mkv")
    lktrack("clip.mkv", "--no-solve", "--out", "tracks.csv")
    before = files()
    piped = run("sh", "-c", 'cat clip.mkv | "$0" - --out -', LKTRACK)
    assert piped.stdout == Path("tracks.csv").read_text()
    assert files() == before
    assert "--overlay" in refusal(2, "-", "--overlay", "overlay.mp4", stdin=subprocess.DEVNULL)


def test_bytes_do_not_depend_on_threads_or_locale(tmp_path):
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    german = {
        "LOCPATH": tmp_path,
        "LC_ALL": "de_DE.UTF-8",
        "POCL_MAX_PTHREAD_COUNT": 5,
        "OPENCV_FOR_THREADS_NUM": 5,
    }
    assert run("locale", "decimal_point", env=german).stdout == ",\n"
    outputs = ("--save-camera", "camera.yaml", "--report", "report.html", "--export", "ply=points.ply")
    for folder, threads, env in (("a", 1, {"POCL_MAX_PTHREAD_COUNT": 1}), ("b", 7, german)):
        Path(folder).mkdir()
        lktrack(WALK, "--end", 24, "--threads", threads, *outputs, cwd=folder, env=env)
    assert len(files("a")) == 5 and files("a") == files("b")


def test_given_points_keep_their_ids_and_frames():
    corners = list(observations_of_short_run()[0].values())
    (x0, y0), (x1, y1) = corners[400], corners[500]
    Path("points.csv").write_text(
        f"track_id,frame,x,y\n5000000000,1001,{x0},{y0}\n7,1002,{x1},{y1}\n8,1001,900,9\n"
    )
    options = (WALK, "--first-frame", 1001, "--end", 1004, "--no-solve", "--out", "tracks.csv")
    assert "1 of the 3 given points" in lktrack(*options, "--points", "points.csv").stderr
    seen = observations("tracks.csv")
    assert {frame: set(ids) for frame, ids in seen.items() if frame < 1003} == {
        1001: {5_000_000_000},
        1002: {7, 5_000_000_000},
    }
    assert seen[1002][7] == pytest.approx([x1, y1])

    lktrack(*options, "--add-points", "points.csv")
    assert len(observations("tracks.csv")[1001]) > 500 and 5_000_000_000 in observations("tracks.csv")[1001]


def observations_of_short_run():
    lktrack(WALK, "--end", 3, "--no-solve", "--out", "corners.csv")
    return observations("corners.csv")


def test_a_mask_and_a_range_limit_what_is_tracked():
    Path("mask.pgm").write_bytes(b"P5 640 360 255\n" + (bytes(320) + b"\xff" * 320) * 360)
    lktrack(WALK, "--mask", "mask.pgm", "--start", "0.1s", "--end", 6, "--no-solve", "--out", "tracks.csv")
    seen = observations("tracks.csv")
    assert list(seen) == [3, 4, 5, 6]
    assert min(pixel[0] for frame in seen.values() for pixel in frame.values()) >= 319


def test_a_missing_image_is_a_lost_frame_which_kitti_cannot_hold():
    ffmpeg("-i", WALK, "-frames:v", 25, "-start_number", 0, "shot.%04d.pgm")
    Path("shot.0010.pgm").unlink()
    done = subprocess.run(
        [LKTRACK, "shot.%04d.pgm", "--out", "a.json", "--trajectory", "a.kitti"], capture_output=True
    )
    assert done.returncode != 0 and b"TUM" in done.stderr and not Path("a.kitti").exists()
    path = load("a.json")["trajectory"]
    assert [pose["frame"] for pose in path if pose["status"] == "lost"] == [10] and len(path) == 25


def test_gates_fail_after_writing_the_results():
    lktrack(*SHORT, "--min-solved", "100%", "--max-rmse", 1, "--no-tracks", "--save-camera", "camera.yaml")
    assert sorted(files()) == ["camera.yaml", "video.tracks.trajectory.csv"]
    done = lktrack(
        WALK, "--camera", "camera.yaml", "--end", 24, "--max-rmse", 0.001, "--out", "gated.csv", code=6
    )
    assert "--max-rmse" in done.stderr
    positions = [
        [numbers(row, "tx ty tz") for row in rows(f"{name}.trajectory.csv")]
        for name in ("gated", "video.tracks")
    ]
    assert np.allclose(*positions, atol=1e-3)


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    process = subprocess.Popen([LKTRACK, WALK, "--no-solve"], stderr=theirs)
    os.close(theirs)
    shown = b""
    while b"frames/s" not in shown:
        shown += os.read(ours, 4096)
    assert process.wait() == 0
    assert b"\rtracking [" in shown and b"/90" in shown
