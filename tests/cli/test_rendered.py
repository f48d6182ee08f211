"""Hard shots, rendered for the test: a rolling shutter, a noisy lap, a blackout, a corridor that repeats."""

import json

import pytest
from program import BUILD, ffmpeg, lktrack, load, run, sample


def render(preset, frames, *options, size=(400, 300)):
    shape = ("--frames", frames, "--width", size[0], "--height", size[1])
    run(BUILD / "tests/render_clip", preset, "clip", *shape, *options)
    return "clip/video.mp4", "--camera", "clip/camera.yaml"


def solve(clip, *options):
    """The summary, and the ATE as a percentage of the path."""
    lktrack(*clip, "--no-tracks", "--trajectory", "path.csv", "--summary", "summary.json", *options)
    truth = str(clip[2]).replace("camera.yaml", "groundtruth.tum")
    limits = ("--min-posed", 0.9, "--max-ate", "100%")
    done = lktrack("compare", truth, "path.csv", *limits)
    return load("summary.json"), json.loads(done.stdout)["trajectory"]["ate_percent_of_path"]


def test_a_readout_of_25_ms_is_found_and_halves_the_error():
    clip = render("shaky", 60)
    summary, error = solve(clip)
    assert summary["camera"]["readout_ms"] == pytest.approx(25, abs=3)
    assert error < solve(clip, "--readout", 0)[1] / 2


def test_closing_a_noisy_lap_cuts_the_error():
    clip = render("lap", 600, "--noise", 14, "--crf", 32, size=(320, 240))
    summary, error = solve(clip)
    assert [revisit["kind"] for revisit in summary["revisits"]] == ["loop"]
    gain = solve(clip, "--no-loops")[1] / error
    assert gain > 1.5
    if gain < 3:
        pytest.xfail(f"the aim is threefold, and this is {gain:.1f}: see docs/accuracy.md")


def test_a_corridor_that_repeats_closes_no_loop():
    summary, error = solve(render("corridor", 200))
    assert summary["revisits"] == [] and summary["solved"] == 1
    assert error < 0.5


def test_a_blackout_is_lost_and_the_path_goes_on():
    video, *camera = sample("orbit")
    ffmpeg("-i", video, "-vf", "drawbox=c=black:t=fill:enable='between(n,70,84)'", "-crf", 8, "dark.mp4")
    summary, error = solve(("dark.mp4", *camera))
    assert len(summary["segments"]) == 1
    assert [(loss["first_frame"], loss["last_frame"]) for loss in summary["losses"]] == [(70, 84)]
    assert error < 0.05
