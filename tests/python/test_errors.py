import os
import pickle
import sys
from pathlib import Path

import pytest
from clips import SHORT, THROW, short_solve
from program import BUILD, WALK, ffmpeg, run

import lktrack

TINY = (
    "import lktrack, sys; job = lambda: lktrack.track(sys.argv[1], end=1, max_features=20, no_solve=True)\n"
)


@pytest.mark.parametrize(
    "options, kind, cause",
    [
        ({"max_feature": 5}, ValueError, "did you mean max_features"),
        ({"max_features": -5}, ValueError, "max-features"),
        ({"max_features": 2.5}, ValueError, "max-features"),
        ({"focal": float("nan")}, ValueError, "focal"),
        ({"focal": True}, ValueError, "focal takes"),
        ({"no_solve": 1}, ValueError, "no_solve takes True or False"),
        ({"camera": 5}, ValueError, "camera takes"),
        ({"out": "a\0.csv"}, ValueError, "null character"),
        ({"camera": "missing.yaml"}, lktrack.InputError, "missing.yaml"),
        ({"out": "/dev/null/tracks.csv"}, lktrack.OutputError, "/dev/null"),
        ({"tracker": 99}, lktrack.DeviceError, "99"),
    ],
)
def test_a_bad_option_is_an_ordinary_exception(options, kind, cause):
    with pytest.raises(kind, match=cause) as raised:
        lktrack.track(WALK, **options)
    assert isinstance(raised.value, lktrack.Error)


def test_a_missing_clip_is_named_and_the_error_crosses_processes():
    with pytest.raises(OSError, match="missing.mp4") as raised:
        lktrack.track("missing.mp4")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy), copy.exit_code) == (lktrack.InputError, str(raised.value), 3)
    assert "missing.mp4" in repr(lktrack.track("missing.mp4", check=False))


def test_a_missed_gate_still_has_its_result():
    with pytest.raises(lktrack.GateError) as raised:
        lktrack.track(WALK, max_rmse=1e-6, **SHORT)
    assert len(raised.value.result.trajectory) == 25


def test_a_cut_off_clip_raises_and_keeps_what_was_read():
    ffmpeg("-i", WALK, "-frames:v", 12, "-c", "copy", "-movflags", "faststart", "cut.mp4")
    os.truncate("cut.mp4", os.path.getsize("cut.mp4") * 9 // 10)
    with pytest.raises(lktrack.InputError, match="cut.mp4") as raised:
        lktrack.track("cut.mp4", max_features=20, no_solve=True)
    assert 0 < raised.value.result.tracks["frame"][-1] < 11


def test_a_doubtful_solve_warns_at_the_callers_line():
    with pytest.warns(lktrack.JobWarning) as issued:
        result = lktrack.track(WALK, end=2, max_features=50)
    assert result.verdict != "good" and issued[0].filename == __file__
    assert [str(one.message) for one in issued] == result.warnings


@pytest.mark.parametrize(
    "points, cause",
    [([1, 2, 3], r"shape \(3,\)"), ([(60, 9000)], "`points`"), ({"ball": "red"}, r"points\['ball'\]")],
)
def test_bad_points_are_named(points, cause):
    with pytest.raises(lktrack.Error, match=cause):
        lktrack.follow(THROW, points)


def test_write_refuses_what_would_change_the_solve():
    with pytest.raises(lktrack.UsageError, match="focal changes the solve"):
        short_solve().write(focal=100)
    with pytest.raises(lktrack.UsageError, match="colmap"):
        short_solve().export("colmop", "scene")


def test_without_a_driver_the_error_names_the_package():
    no_drivers = {"OCL_ICD_VENDORS": "no_drivers/", "OCL_ICD_FILENAMES": ""}
    said = run(sys.executable, "-c", TINY + "job()", WALK, env=no_drivers, code=1).stderr.splitlines()[-1]
    assert "DeviceError" in said and "pocl-opencl-icd" in said


def test_without_the_loader_the_error_names_the_package():
    # The loader cannot be uninstalled here, so a broken one is put ahead of it.
    Path("libOpenCL.so.1").touch()
    done = run(sys.executable, "-c", "import lktrack", env={"LD_LIBRARY_PATH": Path.cwd()}, code=1)
    assert "ocl-icd-libopencl1" in done.stderr.splitlines()[-1]


def test_the_module_shows_only_its_entry_point():
    (module,) = (BUILD / "python/lktrack").glob("_core.*.so")
    assert run("nm", "--dynamic", "--defined-only", "--just-symbols", module).stdout == "PyInit__core\n"
