"""The examples of python/examples, and the stub of the keywords."""

import runpy
import sys
from pathlib import Path

import pytest
from clips import THROW
from program import ROOT, SAMPLES, WALK, ffmpeg, load

import lktrack


@pytest.fixture
def example(monkeypatch, capsys):
    def printed_words(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "python/examples" / name))
        return capsys.readouterr().out.split()

    return printed_words


def test_splats(example):
    ffmpeg("-i", WALK, "-frames:v", 45, "-s", "320x180", "clip.y4m")
    assert int(example("splats.py", "clip.y4m", "scene")[3]) > 100
    frames = load("scene/transforms.json")["frames"]
    assert len(frames) == 20 and all(Path("scene", frame["file_path"]).exists() for frame in frames)
    assert list(Path("scene/sparse").rglob("points3D.*"))


def test_measuring(example):
    assert float(example("measuring.py", THROW)[1]) == pytest.approx(9.81, abs=0.05)


def test_evaluation(example):
    words = example("evaluation.py", SAMPLES / "walk")
    assert float(words[1]) < 3 and words[4] == "90"


def test_the_stub_has_the_schemas_options():
    script = runpy.run_path(str(ROOT / "scripts/write_keywords.py"))
    assert script["STUB"].read_text() == script["stub_text"](), "run scripts/write_keywords.py"


def test_each_option_is_in_its_jobs_docstring():
    for job, function in (("track", lktrack.track), ("solve", lktrack.solve), ("stream", lktrack.Session)):
        options = lktrack.describe_options(job)
        assert options and all(
            one.keyword in function.__doc__ and one.help in function.__doc__ for one in options
        )
