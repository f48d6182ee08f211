import json
import os
import shutil
from pathlib import Path

from program import SAMPLES, WALK, ffmpeg, files, lktrack, load, refusal

QUICK = ("--end", 3, "--no-solve")


def copy_walk(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(WALK, name)


def batch(*arguments, code=0):
    """Each clip's line, by its name."""
    lines = lktrack("batch", *arguments, "--out-dir", "out", code=code).stdout.splitlines()
    return {line["name"]: line for line in map(json.loads, lines)}


def statuses(lines):
    return {name: line["status"] for name, line in lines.items()}


def test_folders_give_videos_and_sequences_with_distinct_names():
    copy_walk("day1/clip.mp4", "day2/clip.mp4", "day2/clip.MOV", "day2/other.mp4")
    Path("plates").mkdir()
    ffmpeg("-i", WALK, "-frames:v", 4, "plates/%03d.png")
    Path("day1/broken.mp4").write_text("not a video")
    lines = batch(".", *QUICK, "-j", 3, code=7)
    done = dict.fromkeys(["day1-clip", "day2-clip", "day2-clip-2", "other", "plates"], "done")
    assert statuses(lines) == done | {"broken": "failed"}
    assert lines["broken"]["exit_code"] == 3 and "broken.mp4" in lines["broken"]["error"]
    assert all(Path(f"out/{name}.tracks.csv").exists() for name in done)


def test_odd_names_stay_as_they_are():
    copy_walk("[2024] é, 100% [raw]/a:b.mp4", "-c.mp4")
    lktrack("batch", "--out-dir", "out", *QUICK, "--", "[2024] é, 100% [raw]", "-c.mp4")
    assert {"a:b.tracks.csv", "-c.tracks.csv"} < set(files("out"))


def test_a_batch_gives_the_bytes_of_single_runs():
    batch(WALK, SAMPLES / "wide/video.mp4", "-j", 2, "--end", 19)
    for name in ("walk", "wide"):
        lktrack(SAMPLES / name / "video.mp4", "--end", 19)
        for output in ("video.tracks.csv", "video.tracks.trajectory.csv"):
            assert files("out")[f"{name}-{output}"] == Path(output).read_bytes()


def test_resuming_redoes_only_what_has_changed():
    copy_walk("a.mp4", "b.mp4", "c.mp4")
    batch(".", *QUICK)
    os.utime("a.mp4", (0, 0))
    Path("out/b.tracks.csv").unlink()
    assert statuses(batch(".", *QUICK, "--skip-existing")) == {"a": "done", "b": "done", "c": "skipped"}
    assert statuses(batch("c.mp4", *QUICK, "--skip-existing", "--start", 1)) == {"c": "done"}


def test_shards_cover_every_clip_once():
    copy_walk("a/x.mp4", "b/x.mp4", "c/x.mp4")
    assert [sorted(batch(".", *QUICK, "--shard", f"{i}/2")) for i in (1, 2)] == [["a-x", "c-x"], ["b-x"]]


def test_a_manifest_gives_each_clip_its_own_options():
    copy_walk("shoot/a b.mp4")
    shutil.copy(SAMPLES / "walk/camera.yaml", "shoot")
    Path("shoot/clips.csv").write_text(
        "Monday\nInput;Name;Camera;Focal;Zoom;Options;Notes\n"
        "a b.mp4;calibrated;camera.yaml;;no;;good\n"
        "a b.mp4;guessed;;512,5;yes;--end 1;\n"
        "a b.mp4;wrong;;-3;;;\n"
    )
    lines = batch("shoot/clips.csv", *QUICK, "--fov", 60, code=7)
    calibrated, guessed = (
        load(f"out/{name}.summary.json")["parameters"] for name in ("calibrated", "guessed")
    )
    assert (calibrated["camera"], calibrated["fov"], calibrated["zoom"]) == ("shoot/camera.yaml", None, False)
    assert (guessed["focal"], guessed["zoom"], lines["guessed"]["frames"]) == (512.5, True, 2)
    assert "line 5: --focal" in lines["wrong"]["error"]


def test_what_would_fail_every_clip_is_refused_once():
    assert "--out-dir" in refusal(2, "batch", WALK)
    assert "plain name" in refusal(2, "batch", WALK, "--out-dir", "out", "--report", "a/report.html")
    assert "--shard" in refusal(2, "batch", WALK, "--out-dir", "out", "--shard", "3/2")
    assert "99" in refusal(5, "batch", WALK, "--out-dir", "out", "--tracker", 99)
