"""What a batch takes for a clip, and for a finished one."""

import json
import os
import shutil
from pathlib import Path

from program import LKTRACK, WALK, ffmpeg, run

QUICK = ("--no-solve", "--max-features", 50)


def make_clips(*names):
    ffmpeg("-i", WALK, "-frames:v", 2, "-s", "128x72", "tiny.mp4")
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy("tiny.mp4", name)


def batch(*arguments, code=0, wrapper=()):
    """Each clip's status by its input, and the messages."""
    done = run(*wrapper, LKTRACK, "batch", *arguments, code=code)
    return {line["input"]: line["status"] for line in map(json.loads, done.stdout.splitlines())}, done.stderr


def test_a_folder_that_cannot_be_read_is_a_failure():
    make_clips("v/a.mp4", "v/locked/b.mp4", "v/lost+found/c.mp4")
    Path("v/unmounted").symlink_to("/no/such/disk")
    for name in ("v/locked", "v/lost+found"):
        Path(name).chmod(0)
    obey_permissions = (
        ("setpriv", "--bounding-set=-dac_override,-dac_read_search") if os.getuid() == 0 else ()
    )
    clips, messages = batch("v", "--out-dir", "out", *QUICK, code=7, wrapper=obey_permissions)
    assert clips == {"v/a.mp4": "done", "v/locked": "failed", "v/unmounted": "failed"}
    assert "cannot search v/locked for clips: Permission denied" in messages


def test_linked_folders_are_searched_once():
    make_clips("v/own/a.mp4", "disk/b.mp4")
    links = {"v/alias": "own", "v/disk": "../disk", "v/same": "../disk", "disk/back": "../v", "v/up": ".."}
    for link, target in links.items():
        Path(link).symlink_to(target)
    clips, messages = batch("v", "--out-dir", "out", *QUICK)
    assert clips == {"v/own/a.mp4": "done", "v/disk/b.mp4": "done"}
    assert "v/up is not followed" in messages and messages.count("not followed") == 1


def test_a_manifest_may_name_a_file_that_starts_with_a_hash():
    make_clips("#1 take.mp4", "old.mp4")
    Path("clips.csv").write_text('input,name\n# a "remark\n#1 take.mp4,\n#old.mp4,\n#2 take.mp4,\n')
    clips, messages = batch("clips.csv", "--out-dir", "out", *QUICK)
    assert clips == {"#1 take.mp4": "done"}
    assert "line 5: #2 take.mp4 is left out" in messages and messages.count("left out") == 1
    Path("clips.csv").write_text('name,input\n#1,old.mp4\n"#2",tiny.mp4\n')
    clips, messages = batch("clips.csv", "--out-dir", "out", *QUICK)
    assert clips == {"tiny.mp4": "done"} and "line 2: old.mp4 is left out" in messages


def test_a_batch_does_not_track_its_own_overlays():
    names = ["v/a.mp4", "v/a.take2.mp4", "v/day2/b.mp4"]
    make_clips(*names)
    expected = dict.fromkeys(names, "done")
    assert batch("v", "--out-dir", "v", *QUICK, "--overlay", "overlay.mp4")[0] == expected
    assert batch("v", "--out-dir", "v", *QUICK, "--overlay", "trails.mp4")[0] == expected
    assert batch("v", "--out-dir", "elsewhere", *QUICK)[0] == expected
    clips, messages = batch("v/a.mp4", "v/a.overlay.mp4", "--out-dir", "v", *QUICK)
    assert clips == {"v/a.mp4": "done"} and "v/a.overlay.mp4 is left out" in messages


def test_resuming_looks_into_export_folders_and_knows_any_name():
    Path("v").mkdir()
    shutil.copy(WALK, os.fsdecode(b"v/caf\xe9.mp4"))
    exports = ("--export", "colmap=scene", "--export", "stmap=lens.exr", "--export-frames", 3)
    job = (
        "v",
        "--out-dir",
        "v",
        "--end",
        14,
        "--max-features",
        200,
        "--fov",
        70,
        "--skip-existing",
        *exports,
    )
    assert list(batch(*job)[0].values()) == ["done"]
    assert list(batch(*job)[0].values()) == ["skipped"]
    next(Path("v").glob("*.scene/images/*")).unlink()
    assert list(batch(*job)[0].values()) == ["done"]
