"""What the outputs hold when an input has lost frames."""

import os
from pathlib import Path

import pytest
from program import ffmpeg, lktrack, load, refusal, rows

SOURCE = ("-f", "lavfi", "-i", "testsrc2=s=160x120:r=25")


def missing(summary):
    losses = load(summary)["losses"]
    return [(loss["first_frame"], loss["last_frame"]) for loss in losses if "missing" in loss["reason"]]


@pytest.mark.parametrize(
    ("empty", "options", "frames", "stretches"),
    [
        ((0,), (), range(5), [(0, 0)]),
        ((0, 1, 4), ("--decoder", "opencv"), range(5), [(0, 1), (4, 4)]),
        ((1, 3), (), range(5), [(1, 1), (3, 3)]),
        ((0, 1, 3, 4), ("--start", 1, "--end", 3), range(1, 4), [(1, 1), (3, 3)]),
    ],
)
def test_every_empty_image_has_a_lost_row(empty, options, frames, stretches):
    ffmpeg(*SOURCE, "-frames:v", 5, "-start_number", 0, "%d.png")
    for number in empty:
        os.truncate(f"{number}.png", 0)
    lktrack("%d.png", "--fps", 10, "--trajectory", "path.csv", "--summary", "summary.json", *options, code=3)
    path = rows("path.csv")
    assert [(int(row["frame"]), float(row["time"])) for row in path] == [(i, i / 10) for i in frames]
    assert all(row["status"] == "lost" for row in path if int(row["frame"]) in empty)
    assert missing("summary.json") == stretches


def test_a_lost_first_cluster_has_its_rows():
    ffmpeg(*SOURCE, "-frames:v", 20, "-g", 10, "-cluster_time_limit", 390, "clip.mkv")
    clip = Path("clip.mkv")
    clip.write_bytes(clip.read_bytes().replace(b"\x1f\x43\xb6\x75", b"\x1f\x43\xb6\x74", 1))
    done = lktrack(clip, "--out", "tracks.csv", "--summary", "summary.json", code=3)
    assert "clip.mkv is damaged at frame 0 (0.000 s): 10 frames" in done.stderr
    assert [float(row["time"]) for row in rows("tracks.trajectory.csv")] == [i / 25 for i in range(20)]
    assert rows("tracks.csv")[0]["frame"] == "10" and missing("summary.json") == [(0, 9)]


@pytest.mark.parametrize("name", ["clip.ts", "clip.mkv", "clip.h264"])
def test_an_input_without_one_good_frame_leaves_older_results_alone(name):
    ffmpeg(*SOURCE, "-frames:v", 1, "-qp", 10, name)
    os.truncate(name, Path(name).stat().st_size * 2 // 3)
    for older in ("tracks.csv", "tracks.trajectory.csv", "report.html"):
        Path(older).write_text("older")
    assert name in refusal(3, name, "--out", "tracks.csv", "--report", "report.html")
