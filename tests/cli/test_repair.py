"""Solving again from a track file: with the clip, without some tracks, and with added ones."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from program import SAMPLES, SHORT, WALK, ffmpeg, files, lktrack, load, numbers, refusal, rows, sample

FEW = ("--max-features", 150)
AGAIN = ("solve", "tracks.csv", "--video", *SHORT, *FEW)


@pytest.fixture(scope="module")
def first_job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    lktrack(*SHORT, *FEW, "--out", "tracks.csv", "--residuals", "first.csv", cwd=folder)
    return folder


@pytest.fixture
def tracked(first_job):
    """The rows of the first job's residuals, with its files in the scratch folder."""
    shutil.copytree(first_job, ".", dirs_exist_ok=True)
    return rows("first.csv")


def results_in(folder, *command):
    """Every file of a job, and the summary without what differs by nature."""
    Path(folder).mkdir()
    outputs = ("--trajectory", "path.csv", "--residuals", "residuals.csv", "--export", "colmap=scene")
    lktrack(*command, *outputs, "--export-frames", 3, "--summary", "summary.json", cwd=folder)
    return files(folder) | {"summary.json": load(f"{folder}/summary.json") | {"input": "", "seconds": ""}}


@pytest.mark.slow
def test_the_clip_restores_the_main_job_with_its_loop_cuts_and_dark_ends():
    graph = (
        "[0]scale=320:180[a];[1]scale=320:180,trim=end_frame=12,negate[b];[a][b]concat,tpad=start=3:stop=3"
    )
    ffmpeg("-i", SAMPLES / "orbit/video.mp4", "-i", WALK, "-lavfi", graph, "-qp", 0, "clip.mkv")
    options = ("--first-frame", 1001, "--max-features", 400)
    first = results_in("first", "../clip.mkv", *options, "--out", "../tracks.csv")
    summary = first["summary.json"]
    assert "loop" in [revisit["kind"] for revisit in summary["revisits"]]
    assert 1184 in summary["cuts"] and summary["losses"][0]["first_frame"] == 1001
    assert results_in("again", "solve", "../tracks.csv", "--video", "../clip.mkv", *options) == first


def test_json_and_part_of_a_table_are_solved_with_the_clip(tracked):
    lktrack(*SHORT, *FEW, "--out", "result.json")
    path = lktrack("solve", "result.json", "--video", WALK, "--out", "-").stdout
    assert path == Path("tracks.trajectory.csv").read_text()
    lktrack("solve", "tracks.csv", "--video", WALK, "--start", 5, "--end", 20, "--out", "part.csv")
    assert [int(row["frame"]) for row in rows("part.csv")] == list(range(5, 21))


def test_a_clip_that_is_not_the_tracked_one_is_named(tracked):
    ffmpeg("-i", WALK, "-frames:v", 10, "short.mp4")
    ffmpeg("-i", WALK, "-frames:v", 25, "-vf", "scale=320:180", "small.mp4")
    assert "frame 10, which short.mp4 lacks" in refusal(3, "solve", "tracks.csv", "--video", "short.mp4")
    assert "--first-frame" in refusal(3, *AGAIN, "--first-frame", 1)
    assert "small.mp4 is 320x180" in refusal(
        2, "solve", "tracks.csv", "--video", "small.mp4", "--size", "640x360"
    )
    assert "is also an input" in refusal(
        2, "solve", "tracks.csv", "--video", "short.mp4", "--overlay", "short.mp4"
    )
    assert "--video" in refusal(2, "solve", "tracks.csv", "--size", "640x360", "--export", "colmap=scene")
    other = lktrack("solve", "tracks.csv", "--video", sample("pan")[0], "--end", 24, "--out", "path.csv")
    assert "the tracks do not follow the pictures" in other.stderr


def test_dropping_a_track_is_deleting_its_rows(tracked):
    ids = [row["track_id"] for row in tracked[:40]]
    lines = Path("tracks.csv").read_text().splitlines(keepends=True)
    Path("fewer.csv").write_text("".join(line for line in lines if line.split(",")[2] not in ids))
    expected = lktrack("solve", "fewer.csv", *AGAIN[2:], "--out", "-").stdout
    assert expected != Path("tracks.trajectory.csv").read_text()
    Path("list.txt").write_text("\ufeff" + "\r\n".join(ids) + "\r\n\r\n")
    Path("sheet.csv").write_text("The worst\nNote;Track ID\n" + "".join(f"slides;{id}\n" for id in ids))
    for dropped in ("list.txt", "sheet.csv"):
        assert lktrack(*AGAIN, "--drop-tracks", dropped, "--out", "-").stdout == expected

    outputs = ("--out", "all.csv", "--residuals", "second.csv")
    done = lktrack(*SHORT, *FEW, "--drop-tracks", ",".join([*ids, "99999"]), *outputs)
    assert "track 99999, which this job does not have" in done.stderr
    assert Path("all.trajectory.csv").read_text() == expected
    assert Path("all.csv").read_text() == "".join(lines)
    for before, after in zip(tracked[:40], rows("second.csv")[:40], strict=True):
        assert after == before | dict.fromkeys(["segment", "rmse", "X", "Y", "Z"], "") | {"role": "unused"}


def test_a_bad_list_of_tracks_is_refused(tracked):
    Path("bad.csv").write_text("track_id\n3\nseven\n")
    assert "bad.csv, line 3" in refusal(3, *AGAIN, "--drop-tracks", "bad.csv")
    assert "3,x" in refusal(3, *AGAIN, "--drop-tracks", "3,x")


def test_dropping_by_error_is_naming_the_same_tracks(tracked):
    limit = float(np.quantile([float(row["rmse"]) for row in tracked], 0.8, method="lower")) + 0.0005
    worst = [row["track_id"] for row in tracked if float(row["rmse"]) > limit]
    done = lktrack(*AGAIN, "--drop-above", limit, "--out", "-")
    assert f"left out {len(worst)} of {len(tracked)} tracks" in done.stderr
    assert done.stdout == lktrack(*AGAIN, "--drop-tracks", ",".join(worst), "--out", "-").stdout


@pytest.mark.slow
def test_followed_points_are_trusted_and_can_set_the_scale(tracked):
    Path("marks.csv").write_text("track_id,x,y\n1,244,131\n2,257,216\n")
    lktrack("follow", WALK, "--end", 24, "--points", "marks.csv", "--out", "followed.csv")
    with open("followed.csv", "a") as file:
        file.writelines(f"{frame},0,3,,{100 + 7 * frame},{20 + 9 * frame},1,1\n" for frame in range(25))
        file.writelines(f"{frame},0,4,,50,50,0,0\n" for frame in range(25))
    options = ("--add-tracks", "followed.csv", "--drop-above", 0.05, "--scale", "1000001,1000002=0.546")
    done = lktrack(*AGAIN, *options, "--out", "path.csv", "--residuals", "second.csv")
    assert "its track 1 is track 1000001 here" in done.stderr
    assert "misses the added track 1000003 by" in done.stderr
    added = {row["track_id"]: row["role"] for row in rows("second.csv")[len(tracked) :]}
    assert added.keys() == {"1000001", "1000002", "1000003"} and added["1000001"] == "scene"
    truth = np.loadtxt(SAMPLES / "walk/groundtruth.tum")[:, 1:4]
    travelled = np.linalg.norm(numbers(rows("path.csv")[24], "tx ty tz"))
    assert travelled == pytest.approx(np.linalg.norm(truth[24] - truth[0]), rel=0.02)
