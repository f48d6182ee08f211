import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from drawn import FRAMES, HEIGHT, WIDTH, ball_at, draw_throw, listed
from program import LKTRACK, WALK, ffmpeg, files, lktrack, load, numbers, pixels_of, refusal, rows

FOLLOW = ("follow", "throw", "--points", "queries.csv")


@pytest.fixture(autouse=True)
def throw(in_scratch_folder):
    draw_throw("throw")
    Path("queries.csv").write_text(f"name,frame,x,y\nball,5,{listed(ball_at(5))}\n")


def columns(table, names):
    return np.array([numbers(row, names) for row in table])


def test_every_point_has_a_row_in_every_frame_and_passes_through_its_keys():
    corrected = ball_at(9) + (0.5, 0)
    Path("queries.csv").write_text(
        f"name,track_id,frame,x,y\nball,,105,{listed(ball_at(5))}\n,,,150,100\nball,7,109,{listed(corrected)}\n"
    )
    outputs = ("--overlay", "marks.mp4", "--report", "report.html", "--summary", "summary.json")
    done = lktrack(*FOLLOW, "--first-frame", 100, *outputs)
    assert "12 frames, 2 points, 100% visible" in done.stderr
    assert (
        Path("throw.followed.csv").read_text().startswith("frame,time,track_id,name,x,y,visible,confidence\n")
    )
    table = rows("throw.followed.csv")
    assert [(row["frame"], row["track_id"], row["name"]) for row in table] == [
        (str(100 + frame), *point) for frame in range(FRAMES) for point in (("0", ""), ("7", "ball"))
    ]
    wall, ball = columns(table[::2], "x y"), columns(table[1::2], "x y")
    assert np.abs(wall - (150, 100)).max() < 0.3
    assert np.abs(ball - [ball_at(frame) for frame in range(FRAMES)]).max() < 1.2
    assert np.allclose(ball[[5, 9]], [ball_at(5), corrected], atol=1e-3)
    assert (load("summary.json")["tracks"], load("summary.json")["visible"]) == (2, 1)
    assert Path("report.html").read_text().count('"jpeg"') == FRAMES
    # The wall is gray, so colour there is a mark.
    around = pixels_of("marks.mp4").reshape(FRAMES, HEIGHT, WIDTH, 3)[:, 92:109, 142:159]
    assert np.ptp(around, axis=-1).max((1, 2)).min() > 60


@pytest.mark.slow
def test_a_ruler_gives_positions_and_velocities_with_y_up():
    lktrack(*FOLLOW, "--fps", 10, "--ruler", "10,10,40,50=2m", "--zero", "40,90", "--out", "out.csv")
    table = rows("out.csv")
    assert list(table[0])[-5:] == ["confidence", "X", "Y", "vX", "vY"]
    position = columns(table, "X Y")
    assert np.allclose(position, (columns(table, "x y") - (40, 90)) * (0.04, -0.04), atol=1e-4)
    assert np.allclose(columns(table, "vX vY"), np.gradient(position, 0.1, axis=0, edge_order=2), atol=1e-4)
    assert 2 * np.polyfit(columns(table, "time")[:, 0], position[:, 1], 2)[0] == pytest.approx(-4, rel=0.05)


@pytest.mark.slow
def test_measuring_allows_for_wide_pixels_and_uneven_times():
    ffmpeg("-i", "throw/%02d.ppm", "-vf", "setsar=2", "-c:v", "ffv1", "wide.mkv")
    times = np.arange(FRAMES) / 10 + np.arange(FRAMES) % 3 / 50
    np.savetxt("times.txt", times, "%.3f")
    options = ("--timestamps", "times.txt", "--ruler", "0,0,50,0=1", "--out", "out.csv")
    lktrack("follow", "wide.mkv", *FOLLOW[2:], *options)
    table = rows("out.csv")
    position = columns(table, "X Y")
    assert np.allclose(position, (columns(table, "x y") - (0, HEIGHT - 1)) * (0.02, -0.01), atol=1e-4)
    assert np.allclose(columns(table, "vX vY"), np.gradient(position, times, axis=0, edge_order=2), atol=1e-4)


@pytest.mark.slow
def test_steady_measures_in_the_picture_of_the_chosen_frame():
    pan = np.array([2.0, -1.0])
    draw_throw("pan", pan)
    Path("queries.csv").write_text(f"x,y\n{listed(ball_at(4) + 4 * pan)}\n150,100\n")
    lktrack("follow", "pan", *FOLLOW[2:], "--frame", 4, "--steady", "--zero", "150,100", "--out", "out.csv")
    ball, wall = rows("out.csv")[::2], rows("out.csv")[1::2]
    assert np.allclose(numbers(wall[-1], "x y"), (150, 100) + 7 * pan, atol=0.5)
    assert np.abs(columns(wall, "X Y")).max() < 0.5
    truth = np.array([ball_at(frame) + 4 * pan - (150, 100) for frame in range(FRAMES)]) * (1, -1)
    assert np.abs(columns(ball, "X Y") - truth).max() < 1.2


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("x,y\n5,5\n192,5", "queries.csv, line 3: the point (192, 5) is outside the picture of throw"),
        ("frame,x,y\n12,5,5", "queries.csv, line 2: frame 12 is outside throw, which has frames 0 to 11"),
        ("name,x,y\na,5,5\na,6,6", "queries.csv, line 3: line 2 gives this point another place in frame 0"),
    ],
)
@pytest.mark.slow
def test_a_query_that_does_not_fit_the_clip_is_refused_by_line(table, words):
    Path("queries.csv").write_text(table)
    assert words in refusal(3, *FOLLOW)


@pytest.mark.slow
def test_wrong_use_is_refused_before_any_work():
    assert "standard input is a pipe" in refusal(2, "follow", "-", *FOLLOW[2:], input="")
    os.mkfifo("fifo.mp4")
    assert "fifo.mp4 is a pipe" in refusal(2, "follow", "fifo.mp4", *FOLLOW[2:])
    assert "--report pick.html" in refusal(2, "follow", "throw")
    assert "is also an input" in refusal(2, *FOLLOW, "--out", "queries.csv")
    assert "between --start and --end" in refusal(3, *FOLLOW, "--start", 6)
    assert "absent/out.csv" in refusal(4, *FOLLOW, "--out", "absent/out.csv")


def test_a_damaged_frame_has_hidden_rows_and_cannot_hold_a_key():
    Path("throw/03.ppm").write_bytes(b"P6")
    assert "03.ppm is damaged" in lktrack(*FOLLOW, "--overlay", "marks.mp4", code=3).stderr
    table = rows("throw.followed.csv")
    assert [row["frame"] for row in table] == list(map(str, range(FRAMES)))
    assert table[3]["visible"] == "0" and np.allclose(numbers(table[3], "x y"), ball_at(3), atol=2)
    Path("queries.csv").write_text("frame,x,y\n3,5,5")
    assert "frame 3 of throw is missing or damaged" in refusal(3, *FOLLOW)


@pytest.mark.slow
def test_an_interruption_saves_a_partial_table_and_keeps_the_older_one():
    Path("out.csv").write_text("older")
    os.mkfifo("slow.csv")
    with subprocess.Popen([LKTRACK, "follow", WALK, "--points", "slow.csv", "--out", "out.csv"]) as process:
        with open("slow.csv", "w") as queries:  # This returns once the job has started.
            process.send_signal(signal.SIGINT)
            queries.write("x,y\n300,200\n")
        assert process.wait(120) == 130
    assert Path("out.csv").read_text() == "older"
    assert 0 < len(rows("out.partial.csv")) < 90


@pytest.mark.slow
def test_a_batch_gives_the_same_bytes_and_skips_what_is_done():
    shutil.copytree("throw", "again")
    Path("clips.csv").write_text('input,points,zero\nthrow,queries.csv,"1,2"\nagain,absent.csv,\n')
    command = ("batch", "clips.csv", "--command", "follow", "--out-dir", "out", "--skip-existing", "-j", 1)
    done, failed = map(json.loads, lktrack(*command, code=7).stdout.splitlines())
    assert (done["status"], done["visible"], failed["exit_code"]) == ("done", 1, 3)
    assert files("out")["throw.followed.csv"].decode() == lktrack(*FOLLOW, "--zero", "1,2", "-o", "-").stdout
    assert json.loads(lktrack(*command, code=7).stdout.splitlines()[0])["status"] == "skipped"
    assert "--ruler is not an option" in refusal(
        2, "batch", "throw", "--out-dir", "out", "--ruler", "0,0,9,9=1"
    )
