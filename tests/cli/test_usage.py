import json
from pathlib import Path

import pytest
from program import LKTRACK, SHORT, WALK, lktrack, load, refusal, run


@pytest.mark.parametrize(
    "options",
    [
        "--focal nan",
        "--focal inf",
        "--focal -500",
        "--fov 180",
        "--fps 0",
        "--epsilon 1e999",
        "--readout soon",
        "--max-features 50001",
        "--max-features 1.5",
        "--window 14",
        "--pyramid-scale 1",
        "--min-solved 95",
        "--start 1:xx",
        "--tracker fast",
        "--solver opencl",
        "--export maya=scene.ma",
        "--scale 1,2",
        "--out tracks.xlsx",
        "--focal-mm 24",
        "--focal 500 --fov 60",
        "--no-solve --no-tracks",
        "--no-solve --report report.html",
        "--no-such-option",
    ],
)
def test_a_bad_option_is_refused_by_name(options):
    assert options.split()[0] in refusal(2, WALK, *options.split())


def test_a_missing_input_points_to_the_help():
    assert "lktrack --help" in refusal(2)
    assert "lktrack solve --help" in refusal(2, "solve")


def test_help_has_examples_and_goes_to_stdout():
    assert "Examples:" in lktrack("--help").stdout
    assert "--skip-existing" in lktrack("batch", "--help").stdout
    assert lktrack("--version").stdout.startswith("lktrack 0.")


def test_the_command_line_overrides_a_config_file():
    Path("job.toml").write_text('no-solve = true\nend = 2\nepsilon = 0.02\nsummary = "a, b.json"\n')
    assert lktrack(WALK, "--config", "job.toml", "--end", 4, "-q").stderr == ""
    summary = load("a, b.json")
    assert (summary["frames"], summary["parameters"]["epsilon"]) == (5, 0.02)
    assert summary["devices"]["solver"] is None

    Path("job.toml").write_text("max-featurs = 5\n")
    assert "max-featurs" in refusal(2, WALK, "--config", "job.toml")
    assert "absent.toml" in refusal(3, WALK, "--config", "absent.toml")


def test_a_second_v_adds_the_story_of_the_solve():
    lktrack(*SHORT, "--max-features", 200, "--out", "result.json")

    def story(*options):
        lines = lktrack("solve", "result.json", *options).stderr.splitlines()
        return [line for line in lines if "keyframe" in line]

    Path("loud.toml").write_text("verbose = 2\n")
    assert story("-vv") == story("-v", "-v") == story("--config", "loud.toml") != []
    assert story("-v") == story("-vv", "-q") == []
    lines = lktrack("batch", *SHORT, "--out-dir", "out", "-vv").stderr.splitlines()
    assert {line.split(": ")[1] for line in lines if "keyframe" in line} == {"video"}


def test_probe_reports_the_clip_and_its_camera():
    seen = json.loads(lktrack("probe", *SHORT, "--save-frame", "first.pgm").stdout)
    assert (seen["frames"], seen["width"], seen["height"]) == (25, 640, 360)
    assert seen["last_time"] == pytest.approx(24 / 30)
    assert (seen["camera"]["cx"], seen["camera"]["cy"]) == (319.5, 179.5)
    assert Path("first.pgm").read_bytes().split()[:3] == [b"P5", b"640", b"360"]


def test_devices_says_what_auto_picks():
    assert lktrack("devices").stdout.count("auto picks") == 2


def test_completion_offers_commands_options_and_choices():
    def complete(*words):
        script = (
            'eval "$("$0" completion)"; COMP_WORDS=(x "$@") COMP_CWORD=$#; _lktrack; echo ${COMPREPLY[@]}'
        )
        return run("bash", "-c", script, LKTRACK, *words).stdout.split()

    assert complete("so") == ["solve"]
    assert complete("batch", "--sk") == ["--skip-existing"]
    assert complete("clip.mp4", "--solver", "c") == ["cuda", "cpu"]
    assert complete("clip.mp4", "--export", "n") == ["nerfstudio=", "nuke="]
    assert complete("plane", "clip.mp4", "--export", "n") == ["nuke="]


def test_the_manual_renders_without_warnings():
    page = run("man", "--warnings", "-l", "-", input=lktrack("manual").stdout)
    assert page.stderr == ""
    assert "--max-features" in page.stdout and "--junit" in page.stdout
