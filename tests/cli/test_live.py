import json
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, LKTRACK, SAMPLES, WALK, ffmpeg, files, lktrack, load, refusal, rows, sample

FEW = ("--max-features", 300)
FRAME_BYTES = len("FRAME\n") + 640 * 360


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def y4m(frames, rate=30):
    """The header, and the frames."""
    ffmpeg("-r", rate, "-i", WALK, "-frames:v", frames, "-pix_fmt", "gray", "clip.y4m")
    header, _, body = Path("clip.y4m").read_bytes().partition(b"\n")
    return header + b"\n", [body[start : start + FRAME_BYTES] for start in range(0, len(body), FRAME_BYTES)]


def on_a_pipe(*options):
    command = map(
        str, [LKTRACK, "-", "--live", "--out", "tracks.csv", "--summary", "job.json", *FEW, *options]
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(list(command), bufsize=0, **pipes)


@pytest.mark.slow
def test_provisional_poses_follow_the_truth_and_the_files_are_the_offline_ones():
    for folder in "live", "offline":
        Path(folder).mkdir()
    lktrack(*sample("walk"), "--out", "offline/tracks.csv")
    poses = lines_of(lktrack(*sample("walk"), "--live", "--out", "live/tracks.csv").stdout)
    assert files("live") == files("offline")

    final = rows("live/tracks.trajectory.csv")
    assert [pose["frame"] for pose in poses] == [int(row["frame"]) for row in final]
    assert list(poses[-1]) == list(final[0])
    waiting = [pose["status"] for pose in poses].index("solved")
    assert 0 < waiting < len(poses) - 20
    assert {(pose["status"], "tx" in pose) for pose in poses[:waiting]} == {("initializing", False)}
    assert {(pose["status"], pose["segment"]) for pose in poses[waiting:]} == {("solved", 0)}
    np.savetxt(
        "live.tum", [[pose[key] for key in "time tx ty tz qx qy qz qw".split()] for pose in poses[waiting:]]
    )
    lktrack(
        "compare", SAMPLES / "walk/groundtruth.tum", "live.tum", "--max-ate", "0.2%", "--min-posed", "20%"
    )


def test_a_frame_is_answered_before_the_next_is_sent():
    header, frames = y4m(12)
    with on_a_pipe() as process:
        process.stdin.write(header)
        for number, frame in enumerate(frames):
            process.stdin.write(frame)
            assert json.loads(process.stdout.readline())["frame"] == number
        assert process.communicate()[0] == b""
    assert process.returncode == 0 and load("job.json")["dropped_frames"] == 0


def test_an_interruption_saves_the_tracks():
    header, frames = y4m(5)
    with on_a_pipe() as process:
        process.stdin.write(header + b"".join(frames))
        answers = [process.stdout.readline() for _ in frames]
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 128 + signal.SIGINT
    assert int(rows("tracks.partial.csv")[-1]["frame"]) == len(answers) - 1


@pytest.mark.slow
def test_frames_that_come_too_fast_are_dropped_and_counted():
    header, frames = y4m(40, rate=1000)
    with on_a_pipe("--max-features", 2000) as process:
        printed, messages = process.communicate(header + b"".join((frames + frames[::-1]) * 12))
    assert process.returncode == 0
    poses = lines_of(printed)
    assert [pose["frame"] for pose in poses] == list(range(960))
    kept = [pose["frame"] for pose in poses if pose["status"] != "dropped"]
    assert 0 < load("job.json")["dropped_frames"] == 960 - len(kept)
    assert f"{960 - len(kept)} of 960 frames were dropped" in messages.decode()
    assert sorted({int(row["frame"]) for row in rows("tracks.csv")}) == kept
    assert {int(row["frame"]) for row in rows("tracks.trajectory.csv") if row["tx"]} <= set(kept)


@pytest.mark.slow
def test_a_camera_is_read_with_its_own_times_until_it_is_unplugged():
    ffmpeg("-i", WALK, "-frames:v", 30, "-pix_fmt", "gray", "-f", "rawvideo", "frames.gray")
    camera = {"LD_PRELOAD": BUILD / "tests/cli/libfake_camera.so", "FAKE_CAMERA_FRAMES": "frames.gray"}
    done = lktrack("/dev/zero", "--live", *FEW, "--out", "tracks.csv", env=camera, code=3)
    assert "the camera stopped sending frames" in done.stderr
    times = [pose["time"] for pose in lines_of(done.stdout)]
    assert len(times) >= 28 and np.allclose(times, np.arange(len(times)) / 10)
    assert len(rows("tracks.csv")) > 100 * len(times)


def test_standard_output_is_for_the_poses_alone():
    assert "--live" in refusal(2, WALK, "--live", "--out", "-")
