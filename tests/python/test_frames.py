"""Frames in memory, as a clip and through a Session."""

import json
from pathlib import Path

import numpy as np
import pytest
from clips import as_y4m, flags, small_frames
from program import LKTRACK, files, run

import lktrack

OPTIONS = {"focal": 251, "max_features": 200}
TRACK_ONLY = {"no_solve": True, "max_features": 50}


def test_an_array_gives_the_files_that_the_command_line_gives_for_its_frames():
    frames = small_frames()
    Path("clip.y4m").write_bytes(as_y4m(frames))
    run(LKTRACK, "clip.y4m", "--out", "program.csv", *flags(OPTIONS))
    result = lktrack.track(frames, fps=25, out="module.csv", **OPTIONS)
    assert (result.trajectory["status"] == "solved").all()
    for ending in (".csv", ".trajectory.csv"):
        assert Path("module" + ending).read_bytes() == Path("program" + ending).read_bytes()


def reusing_one_buffer(frames):
    buffer = np.empty_like(frames[0])
    for frame in frames:
        buffer[:] = frame
        yield buffer


@pytest.mark.parametrize(
    "arrange",
    [
        list,
        reusing_one_buffer,
        np.asfortranarray,
        lambda gray: np.repeat(gray[..., None], 3, axis=3),
        lambda gray: np.stack([gray, gray, gray, 255 - gray], axis=3),
        lambda gray: gray.astype(np.uint16) * 257,
        lambda gray: (gray.astype(np.uint16) * 257).astype(">u2"),
    ],
)
def test_the_layout_of_the_frames_changes_nothing(arrange):
    frames = small_frames()[:3]
    expected = lktrack.track(frames, **TRACK_ONLY).tracks
    assert len(expected) > 100
    assert np.array_equal(lktrack.track(arrange(frames), **TRACK_ONLY).tracks, expected)


def test_colour_is_blue_green_red():
    gray = small_frames()[:2]
    colour = np.stack([255 - gray, gray, gray], axis=3)
    luma = ((colour.astype(np.int64) @ [3735, 19235, 9798] + 2**14) >> 15).astype(np.uint8)
    assert np.array_equal(
        lktrack.track(colour, **TRACK_ONLY).tracks, lktrack.track(luma, **TRACK_ONLY).tracks
    )


def test_ten_bits_in_sixteen_are_tracked():
    frames = small_frames()[:3]
    expected = lktrack.track(frames, **TRACK_ONLY).tracks
    assert len(lktrack.track(frames.astype(np.uint16) * 4, **TRACK_ONLY).tracks) > 0.9 * len(expected)


def test_times_are_kept_in_full():
    times = 1.7e9 + np.array([0, 0.031, 0.07])
    assert np.array_equal(
        np.unique(lktrack.track(small_frames()[:3], times=times, **TRACK_ONLY).tracks["time"]), times
    )


@pytest.mark.parametrize(
    "arrange, options, cause",
    [
        (lambda frames: frames[0], {}, r"shape \(frames, height, width"),
        (lambda frames: np.dstack(frames), {}, r"shape \(frames, height, width"),
        (lambda frames: frames / 255, {}, "uint8 or uint16, not float64"),
        (lambda frames: np.stack([frames] * 3, axis=1), {}, "1, 3 or 4 channels"),
        (lambda frames: [frames[0], None], {}, "frame 1 must be an array .* not NoneType"),
        (lambda frames: [frames[0], frames[1, :90]], {}, "frame 1 is 320x90, not 320x180"),
        (lambda frames: [], {}, "no frames"),
        (lambda frames: 0, {}, "a file's name or frames, not int"),
        (list, {"times": [0, 1]}, "3 frames, but 2 times"),
        (iter, {"times": [0, 1]}, "no time for frame 2"),
        (list, {"times": [0, 2, 1]}, "never decrease"),
        (list, {"times": [0, 1, 2], "fps": 25}, "times or fps"),
        (list, {"start": 1}, "option for files"),
    ],
)
def test_bad_frames_are_refused(arrange, options, cause):
    with pytest.raises(lktrack.UsageError, match=cause):
        lktrack.track(arrange(small_frames()[:3]), **TRACK_ONLY, **options)


def test_a_session_gives_the_command_lines_live_poses_and_outlives_a_refusal():
    frames = small_frames(100)
    with lktrack.Session(320, 180, fps=25, **OPTIONS) as session:
        with pytest.raises(ValueError, match="is 32x18"):
            session.push(np.zeros((18, 32), np.uint8))
        poses = [session.push(frame) for frame in frames]
    assert poses[0].status == "initializing" and np.isnan(poses[0].tx) and poses[-1].status == "solved"
    Path("clip.y4m").write_bytes(as_y4m(frames))
    lines = run(LKTRACK, "clip.y4m", "--live", "--no-solve", *flags(OPTIONS)).stdout.splitlines()
    for pose, line in zip(poses, map(json.loads, lines), strict=True):
        assert (pose.frame, pose.status) == (line["frame"], line["status"])
        if pose.status == "solved":
            for name in ("time", "segment", "tx", "ty", "tz", "qx", "qy", "qz", "qw", "inliers"):
                assert pose[name] == pytest.approx(line[name], rel=1e-8), name
    assert (session.result.trajectory["status"] == "solved").all()
    with pytest.raises(lktrack.UsageError, match="has finished"):
        session.push(small_frames()[0])


def test_a_failing_source_leaves_partial_files():
    def source():
        yield from small_frames()[:3]
        raise ConnectionError("the camera is gone")

    with pytest.raises(ConnectionError):
        lktrack.track(source(), out="tracks.csv", **TRACK_ONLY)
    assert list(files()) == ["tracks.partial.csv"]
