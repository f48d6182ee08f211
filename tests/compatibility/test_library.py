"""A program that was written, or built, for the library of version 0.1.0."""

import numpy as np
import pytest
from program import BUILD, SAMPLES, WALK, ffmpeg, run

PROGRAMS = BUILD / "tests/compatibility"


def test_the_structs_keep_their_layouts_and_defaults():
    assert run(PROGRAMS / "layout_present").stdout == run(PROGRAMS / "layout_released").stdout != ""


def test_the_library_keeps_its_symbols():
    symbols = run(
        "nm", "--dynamic", "--defined-only", "--demangle", BUILD / "lib/api/liblktrack.so.0.1"
    ).stdout
    for function in (
        "Session(lktrack::SessionOptions const&)",
        "Session(lktrack::Session&&)",
        "operator=(lktrack::Session&&)",
        "~Session()",
        "push(unsigned char const*, unsigned long, double)",
        "finish()",
    ):
        assert f" T lktrack::Session::{function}\n" in symbols


@pytest.mark.parametrize("header", ["released", "present"])
def test_the_released_example_finds_the_path(header, tmp_path):
    ffmpeg("-i", WALK, "-frames:v", 30, "-f", "rawvideo", "-pix_fmt", "gray", tmp_path / "frames.raw")
    with open(tmp_path / "frames.raw") as frames:
        poses = np.loadtxt(run(PROGRAMS / f"example_{header}", 640, 360, stdin=frames).stdout.splitlines())
    assert list(poses[:, 0]) == list(range(30))
    truth = np.loadtxt(SAMPLES / "walk/groundtruth.tum")[:30, 1:4]
    # The distance from the start, as a share of the last, depends on neither the axes nor the scale.
    found, expected = (np.linalg.norm(path - path[0], axis=1) for path in (poses[:, 1:], truth))
    assert found / found[-1] == pytest.approx(expected / expected[-1], abs=0.05)
