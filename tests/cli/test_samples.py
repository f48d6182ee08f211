"""The samples, solved with default options and held against their exact truth."""

import json

import numpy as np
import pytest
from program import SAMPLES, ffmpeg, lktrack, load, numbers, rows, sample


def errors(name):
    limits = ("--min-posed", 1, "--max-orientation", 180)
    done = lktrack("compare", SAMPLES / name / "groundtruth.tum", "tracks.trajectory.csv", *limits)
    return json.loads(done.stdout)["trajectory"]


@pytest.mark.parametrize("name", ["walk", "orbit", "wide", "mover"])
def test_a_calibrated_path_is_within_a_thousandth_of_its_length(name):
    lktrack(*sample(name), "--out", "tracks.csv", "--max-rmse", 0.5)
    result = errors(name)
    assert result["ate_percent_of_path"] < 0.1
    assert result["orientation_deg"] < 0.1


def test_a_tripod_pan_does_not_translate():
    lktrack(*sample("pan"), "--out", "tracks.csv")
    path = rows("tracks.trajectory.csv")
    assert {row["motion"] for row in path} == {"rotation"}
    assert not np.any([numbers(row, "tx ty tz") for row in path])
    assert errors("pan")["orientation_deg"] < 0.05


@pytest.mark.parametrize("name", ["orbit", "wide"])
def test_an_unknown_camera_is_estimated_and_saved(name):
    video = sample(name)[0]
    lktrack(video, "--out", "tracks.csv", "--save-camera", "saved.yaml")
    true, found = (
        json.loads(lktrack("probe", video, "--end", 0, "--camera", file).stdout)["camera"]
        for file in (sample(name)[2], "saved.yaml")
    )
    assert found["fx"] == pytest.approx(true["fx"], rel=0.02)
    assert errors(name)["ate_percent_of_path"] < 0.3


def test_of_two_shots_the_longer_is_exported_unless_told():
    join = "[0]trim=end_frame=20,negate,vflip[a];[1]trim=end_frame=35[b];[a][b]concat"
    ffmpeg("-i", sample("orbit")[0], "-i", sample("walk")[0], "-filter_complex", join, "-qp", 0, "two.mp4")
    options = ("two.mp4", *sample("walk")[1:], "--trajectory", "path.tum", "--summary", "summary.json")
    assert "segment 1, frames 20-54" in lktrack(*options).stderr
    assert len(np.loadtxt("path.tum")) == 35 and load("summary.json")["cuts"] == [20]
    lktrack(*options, "--segment", 0)
    assert len(np.loadtxt("path.tum")) == 20
    assert "last segment" in lktrack(*options, "--segment", 2, code=2).stderr
