import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from program import BUILD, SHORT, WALK, ffmpeg, files, lktrack, refusal, rows


@pytest.fixture(autouse=True)
def older_result(in_scratch_folder):
    Path("tracks.csv").write_text("older")


@pytest.mark.parametrize("name", ["missing.mp4", "empty.mp4", "text.mp4", "audio.wav", "folder"])
def test_what_is_not_a_video_is_refused_by_name(name):
    Path("empty.mp4").touch()
    Path("text.mp4").write_text("not a video\n" * 100)
    Path("folder").mkdir()
    if name == "audio.wav":
        ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", name)
    assert name in refusal(3, name, "--out", "tracks.csv")


@pytest.mark.parametrize("option", ["--camera", "--points", "--add-points", "--mask", "--timestamps"])
def test_a_missing_side_file_is_refused_by_name(option):
    assert "absent.txt" in refusal(3, WALK, option, "absent.txt", "--out", "tracks.csv")


def test_a_bad_value_is_reported_with_its_line_and_column():
    Path("points.csv").write_text("frame,track_id,x,y\n0,1,2,3\n0,2,NaN,3\n")
    for arguments in ((WALK, "--points"), ("solve", "--size", "64x64"), ("compare", "points.csv")):
        assert "points.csv, line 3, column 3 (x): 'NaN'" in refusal(3, *arguments, "points.csv")


def test_a_truncated_clip_keeps_what_was_read():
    ffmpeg("-i", WALK, "-c", "copy", "-movflags", "faststart", "cut.mp4")
    os.truncate("cut.mp4", Path("cut.mp4").stat().st_size // 3)
    assert "cut.mp4" in lktrack("cut.mp4", "--out", "tracks.csv", code=3).stderr.splitlines()[-1]
    path = rows("tracks.trajectory.csv")
    assert 5 < len(path) < 60 and rows("tracks.csv")[-1]["frame"] == path[-1]["frame"]


@pytest.mark.parametrize(
    ("source", "frames"), [("testsrc2=s=640x360", 1), ("color=black:s=640x360", 10), ("testsrc2=s=8x8", 10)]
)
def test_a_clip_with_nothing_to_solve_ends_well(source, frames):
    ffmpeg("-f", "lavfi", "-i", source, "-frames:v", frames, "clip.mp4")
    done = lktrack("clip.mp4", "--out", "tracks.csv", "--report", "report.html", "--overlay", "overlay.mp4")
    path = rows("tracks.trajectory.csv")
    assert len(path) == frames
    assert "nan" not in (Path("tracks.csv").read_text() + Path("tracks.trajectory.csv").read_text()).lower()
    if frames > 1:
        assert {row["status"] for row in path} == {"lost"} and "10 of 10 frames are lost" in done.stderr
        assert "no solved segment" in lktrack("clip.mp4", "--export", "ply=points.ply", code=4).stderr
        assert "--min-solved" in lktrack("clip.mp4", "--min-solved", 0.5, code=6).stderr


def test_a_frame_past_the_limits_is_refused():
    Path("wide.pgm").write_bytes(b"P5 8200 16 255\n" + bytes(8200 * 16))
    assert "8192" in refusal(3, "wide.pgm", "--out", "tracks.csv")


@pytest.mark.parametrize(
    "output",
    [
        "--out=no/a.csv",
        "--trajectory=no/a.tum",
        "--summary=no/a",
        "--overlay=no/a.mp4",
        "--export=colmap=tracks.csv/no",
    ],
)
def test_an_unwritable_output_is_found_before_the_input_is_opened(output):
    assert output.split("=")[-1] in refusal(4, "missing.mp4", output)


def test_an_output_may_not_be_an_input_or_another_output():
    shutil.copy(WALK, "clip.mp4")
    Path("link.mp4").symlink_to("clip.mp4")
    Path("scene/images").mkdir(parents=True)
    assert "also an input" in refusal(2, "clip.mp4", "--overlay", "link.mp4")
    assert "also an input" in refusal(2, "clip.mp4", "--points", "tracks.csv", "--out", "./tracks.csv")
    assert "also an input" in refusal(2, "solve", "tracks.csv", "--out", "tracks.csv")
    assert "also an input" in refusal(2, "scene/images", "--export", "colmap=scene")
    assert "two outputs" in refusal(2, "clip.mp4", "--out", "a.json", "--summary", "./a.json")


def test_a_full_disk_leaves_older_results_alone():
    Path("full.csv").symlink_to("/dev/full")
    assert "No space left" in refusal(4, *SHORT, "--out", "tracks.csv", "--trajectory", "full.csv")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_500_000, 2_500_000))  # PoCL's own files are smaller.

    assert "free some space" in refusal(4, WALK, "--out", "tracks.csv", preexec_fn=limit_file_size)


def test_a_closed_pipe_is_an_output_error():
    reader, writer = os.pipe()
    os.close(reader)
    assert "standard output" in refusal(4, WALK, "--out", "-", stdout=writer, stderr=subprocess.PIPE)


def test_a_missing_device_is_an_error_only_when_it_is_needed():
    Path("no_drivers").mkdir()
    no_opencl = {"OCL_ICD_VENDORS": "no_drivers/", "OCL_ICD_FILENAMES": ""}
    assert "OpenCL" in refusal(5, WALK, "--out", "tracks.csv", env=no_opencl)
    assert "none" in lktrack("devices", env=no_opencl).stdout
    assert "99" in refusal(5, WALK, "--tracker", 99)

    no_cuda = {"CUDA_VISIBLE_DEVICES": ""}
    assert "cuda" in refusal(5, WALK, "--solver", "cuda", "--out", "tracks.csv", env=no_cuda).lower()
    assert "nvdec" in refusal(5, WALK, "--decoder", "nvdec", env=no_cuda).lower()
    assert "solver cpu" in lktrack(WALK, "--end", 2, env=no_cuda).stderr


def test_a_device_that_fails_in_mid_run_leaves_the_work_so_far():
    failing = {
        "LD_PRELOAD": BUILD / "tests/cli/libfailing_device.so",
        "FAIL_AFTER_LAUNCHES": 600,
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }
    assert "memory" in lktrack(WALK, "--out", "tracks.csv", env=failing, code=5).stderr
    assert (
        sorted(files()) == ["tracks.csv", "tracks.partial.csv"] and Path("tracks.csv").read_text() == "older"
    )
    assert 0 < int(rows("tracks.partial.csv")[-1]["frame"]) < 89


def test_a_corrupt_or_unwritable_kernel_cache_changes_nothing():
    def tracks(cache):
        return lktrack(WALK, "--end", 2, "--out", "-", env={"LKTRACK_CACHE_DIR": cache}).stdout

    expected = tracks("cache")
    for name, contents in files("cache").items():
        Path("cache", name).write_bytes(contents[: len(contents) // 2] + b"damage")
    assert tracks("cache") == expected
    assert tracks("tracks.csv/not_a_folder") == expected
