"""Drivers that fail, injected by failing_device.cpp and old_driver.cpp."""

import functools
import os
import re
import shutil
from pathlib import Path

import pytest
from program import BUILD, WALK, files, lktrack, refusal

FAILING = {"LD_PRELOAD": BUILD / "tests/cli/libfailing_device.so"}
QUICK = ("--tracker", "cpu", "--no-solve", "--max-features", 100)


def tracks(last_frame, **options):
    return lktrack(WALK, *QUICK, "--end", last_frame, "--out", "-", **options)


@functools.cache
def sound_tracks(last_frame):
    return tracks(last_frame).stdout


@pytest.mark.parametrize(
    ("step", "last_frame", "cause"),
    [
        ("context", 1, "exclusive-process mode"),
        ("build", 1, "cannot compile the kernels.*out of registers"),
        ("launch", 1, "clEnqueueNDRangeKernel"),
        ("wait", 19, "clWaitForEvents"),
    ],
)
def test_a_broken_driver_is_passed_over_with_a_warning(step, last_frame, cause):
    done = tracks(last_frame, env=FAILING | {"BROKEN_DRIVER": step})
    assert re.search(f"warning: tracking on cpu .*, because OpenCL device .*{cause}", done.stderr)
    assert done.stdout == sound_tracks(last_frame)


def test_a_device_that_was_named_is_not_replaced():
    assert "cannot compile" in refusal(5, WALK, "--tracker", 0, env=FAILING | {"BROKEN_DRIVER": "build"})


def test_frames_beyond_a_device_are_refused_with_the_figures():
    message = refusal(5, WALK, *QUICK, env=FAILING | {"MAX_ALLOCATION": 2 << 20})
    assert "allows 2 MiB in one piece, and 640x360 frames need 5 MiB" in message


def test_an_old_nvidia_driver_is_named_with_the_version_needed():
    old = {"LD_LIBRARY_PATH": BUILD / "tests/cli/old_driver"}
    listing = lktrack("devices", env=old).stdout
    if "without the CUDA toolkit" in listing:
        pytest.skip("this build has no CUDA")
    need = r"supports only CUDA 11\.4, and this build needs CUDA \d+"
    assert re.search(need, listing)
    job = (WALK, "--tracker", "cpu", "--end", 1)
    assert re.search(f"warning: solving on the CPU, because .*{need}", lktrack(*job, env=old).stderr)
    assert "NVIDIA" not in lktrack(*job, "--solver", "cpu", env=old).stderr
    assert re.search(need, refusal(5, *job, "--solver", "cuda", env=old))


def test_truncated_kernels_and_temporary_files_leave_the_cache_of_pocl():
    expected = sound_tracks(1)
    home = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    usual = Path(os.environ.get("POCL_CACHE_DIR", home / "pocl/kcache"))
    cache = Path("kernels [1]")
    for kernel in usual.glob("*/*/import_frame"):
        shutil.copytree(kernel.parent, cache / kernel.parent.relative_to(usual))
    damaged = [*cache.glob("*/*/import_frame/0-0-0/*.so"), *cache.glob("*/*/program.bc")]
    whole = {path: path.stat().st_ino for path in cache.glob("*/*/refill/*/*.so")}
    assert damaged and whole
    for path in damaged:
        os.truncate(path, 5000)
    foreign = cache / "AB/CD/blur/0-0-0/blur.so"
    foreign.parent.mkdir(parents=True)
    foreign.touch()
    assert tracks(1, env={"POCL_CACHE_DIR": cache}).stdout == expected
    assert not any(path.exists() and path.stat().st_size == 5000 for path in damaged)
    assert all(path.stat().st_ino == inode for path, inode in whole.items())
    assert foreign.exists() and not list(cache.glob("tempfile_*"))


def test_without_a_writable_folder_pocl_is_not_called_missing():
    Path("read-only").touch()  # Not even root can write below a file.
    names = ("HOME", "XDG_CACHE_HOME", "TMPDIR", "POCL_CACHE_DIR", "LKTRACK_CACHE_DIR")
    nowhere = dict.fromkeys(names, "read-only/folder")
    message = refusal(5, WALK, *QUICK, "--out", "tracks.csv", env=nowhere)
    assert "PoCL is installed" in message and "set LKTRACK_CACHE_DIR or TMPDIR" in message
    for remedy in ("LKTRACK_CACHE_DIR", "TMPDIR"):
        Path(remedy).mkdir()
        assert "Portable Computing" in lktrack("devices", env=nowhere | {remedy: remedy}).stdout
    assert not list(Path("TMPDIR").iterdir())


def batch_of_three(env, code=0):
    Path("clips.csv").write_text("input,name\n" + "".join(f"{WALK},{name}\n" for name in "abc"))
    return lktrack("batch", "clips.csv", *QUICK, "--end", 19, "-j", 3, "--out-dir", "out", env=env, code=code)


@pytest.mark.parametrize(
    "fault", [{"DEVICE_MEMORY": 10 << 20}, {"FAIL_AFTER_LAUNCHES": 600, "FAILING_LAUNCHES": 1}]
)
def test_a_batch_that_runs_out_of_memory_runs_fewer_clips_at_a_time(fault):
    done = batch_of_three(FAILING | fault)
    results = {name: text for name, text in files("out").items() if name.endswith(".csv")}
    assert results == dict.fromkeys([f"{name}.tracks.csv" for name in "abc"], sound_tracks(19).encode())
    if "FAILING_LAUNCHES" in fault:
        assert "the clips now run 2 at a time" in done.stderr


def test_a_clip_that_does_not_fit_alone_fails():
    done = batch_of_three(FAILING | {"DEVICE_MEMORY": 1 << 20}, code=7)
    assert done.stdout.count('"exit_code":5') == 3 and "1 at a time" in done.stderr
