"""Jobs under a limit on their memory."""

import re
import resource
import struct
import zlib
from functools import cache
from pathlib import Path

import pytest
from program import ffmpeg, lktrack, refusal

MEGABYTE = 10**6


def limited(kind, megabytes):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (megabytes * MEGABYTE,) * 2)}


@cache
def black_png(side):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = chunk(b"IHDR", struct.pack(">II5B", side, side, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes((side + 1) * side), 1))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def figure(message):
    return int(re.search(r"needs about (\d+) MB", message)[1])


@pytest.mark.parametrize(
    ("kind", "megabytes", "name"),
    [
        (resource.RLIMIT_AS, 2048, "ulimit -v"),
        (resource.RLIMIT_AS, 700, "ulimit -v"),
        (resource.RLIMIT_DATA, 1000, "ulimit -d"),
        (resource.RLIMIT_DATA, 100, "ulimit -d"),  # Too little to decode one frame.
    ],
)
def test_frames_that_do_not_fit_are_refused_with_the_figure(kind, megabytes, name):
    Path("big.png").write_bytes(black_png(8192))
    Path("tracks.csv").write_text("older")
    message = refusal(5, "big.png", "--tracker", "cpu", "--out", "tracks.csv", **limited(kind, megabytes))
    assert "big.png at 8192x8192" in message and f"`{name}` allows {megabytes} MB" in message
    assert figure(message) > max(megabytes, 1100)  # The pyramids alone take that.


@pytest.mark.parametrize(("kind", "too_little"), [(resource.RLIMIT_AS, 700), (resource.RLIMIT_DATA, 200)])
def test_the_figure_is_enough(kind, too_little):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=2048x2048", "-frames:v", 12, "-preset", "ultrafast", "clip.mp4")
    job = ("clip.mp4", "--tracker", "cpu", "--solver", "cpu", "--out", "-")
    needed = figure(refusal(5, *job, **limited(kind, too_little)))
    assert lktrack(*job, **limited(kind, needed)).stdout.splitlines()[-1].startswith("11,")
