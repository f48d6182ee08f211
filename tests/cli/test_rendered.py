"""Hard shots, rendered for the test: a rolling shutter, a noisy lap, a blackout, a corridor that repeats.

Their pixels are the same on every CPU: render_clip encodes bit-exactly, and edited clips are lossless.
"""

import json
from statistics import median

import pytest
from program import BUILD, ffmpeg, lktrack, load, run, sample


def render(preset, frames, *options, size=(400, 300)):
    shape = ("--frames", frames, "--width", size[0], "--height", size[1])
    run(BUILD / "tests/render_clip", preset, "clip", *shape, *options)
    return "clip/video.mp4", "--camera", "clip/camera.yaml"


def error_of(trajectory, truth="clip/groundtruth.tum"):
    """The ATE as a percentage of the path."""
    done = lktrack("compare", truth, trajectory, "--min-posed", 0.9, "--max-ate", "100%")
    return json.loads(done.stdout)["trajectory"]["ate_percent_of_path"]


def solve(clip):
    """The summary and the error."""
    lktrack(*clip, "--out", "tracks.csv", "--trajectory", "path.csv", "--summary", "summary.json")
    return load("summary.json"), error_of("path.csv", str(clip[2]).replace("camera.yaml", "groundtruth.tum"))


def error_with(*options):
    """Solves the last rendered clip again from its tracks, which is faster than tracking it again."""
    size = "{width}x{height}".format_map(load("summary.json"))
    lktrack(
        "solve",
        "tracks.csv",
        "--size",
        size,
        "--camera",
        "clip/camera.yaml",
        "--trajectory",
        "again.csv",
        *options,
    )
    return error_of("again.csv")


def test_a_readout_of_25_ms_is_found_and_halves_the_error():
    readouts = []
    for seed in range(1, 4):
        summary, error = solve(render("shaky", 60, "--seed", seed))
        readouts.append(summary["camera"]["readout_ms"])
        assert error < error_with("--readout", 0) / 2
    assert median(readouts) == pytest.approx(25, abs=3)


def test_closing_a_noisy_lap_cuts_the_error():
    """The drift is a random walk, so one lap may end near its start by chance and gain little."""
    gains = []
    for seed in range(1, 6):
        summary, error = solve(
            render("lap", 240, "--seed", seed, "--noise", 14, "--crf", 32, size=(320, 240))
        )
        assert [revisit["kind"] for revisit in summary["revisits"]] == ["loop"]
        gains.append(error_with("--no-loops") / error)
    gain = median(gains)
    assert gain > 1.5, gains
    if gain < 3:
        pytest.xfail(f"the aim is threefold, and the median is {gain:.1f}: see docs/accuracy.md")


def test_a_corridor_that_repeats_closes_no_loop():
    summary, error = solve(render("corridor", 200))
    assert summary["revisits"] == [] and summary["solved"] == 1
    assert error < 0.5


def test_a_blackout_is_lost_and_the_path_goes_on():
    video, *camera = sample("orbit")
    ffmpeg("-i", video, "-vf", "drawbox=c=black:t=fill:enable='between(n,70,84)'", "-qp", 0, "dark.mp4")
    summary, error = solve(("dark.mp4", *camera))
    assert len(summary["segments"]) == 1
    assert [(loss["first_frame"], loss["last_frame"]) for loss in summary["losses"]] == [(70, 84)]
    assert error < 0.05
