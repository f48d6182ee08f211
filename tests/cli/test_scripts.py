import json
import shutil
from pathlib import Path

from program import LKTRACK, ROOT, SAMPLES, WALK, run

SCRIPTS = ROOT / "scripts"
PROGRAM = {"LKTRACK": LKTRACK}


def test_regress_fails_when_the_tracker_is_made_worse():
    shutil.copytree(SAMPLES / "wide", "clips/with truth")
    shutil.copy(SAMPLES / "wide/video.mp4", "clips/bare.MP4")

    def regress(*arguments, code=0):
        return run(SCRIPTS / "regress.sh", *arguments, env=PROGRAM, code=code)

    assert "--update" in regress("clips", code=6).stderr
    regress("--update", "clips")
    assert regress("--junit", "reports", "clips").stdout == "passed  bare\npassed  with truth\n"
    assert Path("reports/bare.xml").exists()
    assert regress("clips", "--motion-model", "translation", code=6).stdout.count("FAILED") == 2


def test_parallel_runs_every_shard_and_resumes():
    names = ["a {} $HOME", "b {= 1 =}", "it's"]
    for name in names:
        shutil.copy(WALK, f"{name}.mp4")
    clips = [f"{name}.mp4" for name in names]
    for status in ("done", "skipped"):
        done = run(SCRIPTS / "batch-parallel.sh", ":", 2, *clips, "--out-dir", "out", "--end", 2, env=PROGRAM)
        lines = map(json.loads, done.stdout.splitlines())
        assert sorted((line["name"], line["status"]) for line in lines) == [(name, status) for name in names]
    run(SCRIPTS / "batch-parallel.sh", ":", 1, "missing.mp4", "--out-dir", "out", env=PROGRAM, code=7)


def test_slurm_tasks_take_their_shards_wherever_the_array_starts():
    for name in "abc":
        shutil.copy(WALK, f"{name}.mp4")
    array = {
        f"SLURM_ARRAY_TASK_{key}": value for key, value in {"MIN": 0, "MAX": 2, "COUNT": 3, "ID": 1}.items()
    }
    done = run(SCRIPTS / "batch-slurm.sh", ".", "--out-dir", "out", "--end", 2, env=PROGRAM | array)
    assert json.loads(done.stdout)["name"] == "b"
