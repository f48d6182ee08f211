"""Stereo pairs, from files and from memory."""

import numpy as np
import pytest
from program import BUILD, run

import lktrack

OPTIONS = {"camera": "clip/camchain.yaml", "max_features": 150}


def frames_of(path):
    with open(path, "rb") as file:
        file.readline()
        return np.frombuffer(file.read(), np.uint8).reshape(10, -1)[:, len("FRAME\n") :].reshape(10, 200, 320)


@pytest.fixture
def sides():
    shape = ("--frames", 10, "--width", 320, "--height", 200, "--y4m")
    run(BUILD / "tests/render_clip", "walk", "clip", *shape, "--stereo", 0.15)
    return frames_of("clip/video.y4m"), frames_of("clip/right.y4m")


def travel(result):
    assert result.summary["segments"][0]["units"] == "metres"
    return np.linalg.norm([result.trajectory[axis][-1] for axis in ("tx", "ty", "tz")])


def test_pairs_in_memory_give_the_path_of_their_files(sides):
    left, right = sides
    truth = np.loadtxt("clip/groundtruth.tum")[:, 1:4]
    from_files = travel(lktrack.track("clip/video.y4m", right="clip/right.y4m", **OPTIONS))
    assert from_files == pytest.approx(np.linalg.norm(truth[-1] - truth[0]), rel=0.02)
    assert travel(lktrack.track(left, right_frames=right, **OPTIONS)) == pytest.approx(from_files, rel=1e-6)
    with lktrack.Session(stereo=True, **OPTIONS) as session:
        for number in range(len(left)):
            session.push(left[number], right=None if number == 4 else right[number])
    assert travel(session.result) == pytest.approx(from_files, rel=0.01)


def test_sides_that_do_not_pair_up_are_refused(sides):
    left, right = sides
    with pytest.raises(lktrack.UsageError, match="no right frame 2"):
        lktrack.track(left, right_frames=right[:2], **OPTIONS)
    with pytest.raises(lktrack.UsageError, match="must be 320x200 too"):
        lktrack.Session(stereo=True, **OPTIONS).push(left[0], right=right[0, :100])
    with pytest.raises(lktrack.UsageError, match="needs the option"):
        lktrack.Session(**OPTIONS).push(left[0], right=right[0])
    with pytest.raises(lktrack.InputError, match="swapped"):
        lktrack.track(right, right_frames=left, **OPTIONS)
