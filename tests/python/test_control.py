"""Progress, Ctrl-C, threads and processes."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from clips import as_y4m, small_frames
from program import WALK, files, rows, run

import lktrack

TRACK_ONLY = {"no_solve": True, "max_features": 50}


def test_progress_counts_the_frames():
    news = []
    for clip, length in ((WALK, 90), (small_frames(), 30)):
        news.clear()
        lktrack.track(clip, progress=lambda *now: news.append(now), **TRACK_ONLY)
        activities, done, totals = map(list, zip(*news, strict=True))
        assert set(activities) == {"tracking"} and set(totals) == {length}
        assert done == sorted(done) and 0 < done[-1] <= length


def test_an_exception_from_progress_comes_out_of_the_call():
    with pytest.raises(ZeroDivisionError):
        lktrack.track(WALK, progress=lambda *now: 1 / 0, **TRACK_ONLY)


def test_ctrl_c_stops_a_job_that_waits_for_its_input_and_python_goes_on():
    script = """
import lktrack, sys
try:
    lktrack.track("-", out="tracks.csv", focal=251, max_features=50, progress=lambda *now: print(flush=True))
except KeyboardInterrupt:
    print(lktrack.track(sys.argv[1], end=1, no_solve=True).summary["frames"])
"""
    with subprocess.Popen([sys.executable, "-c", script, WALK], stdin=-1, stdout=-1) as process:
        process.stdin.write(as_y4m(small_frames()))  # Far more than a pipe holds.
        process.stdin.flush()
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 0 and process.stdout.read().split() == [b"2"]
    assert list(files()) == ["tracks.partial.csv"] and rows("tracks.partial.csv")


def test_other_threads_run_during_a_job():
    # The job can end only if this thread, which needs the GIL, feeds it meanwhile.
    os.mkfifo("pipe.y4m")
    clip = as_y4m(small_frames())
    with ThreadPoolExecutor() as pool:
        job = pool.submit(lktrack.track, "pipe.y4m", **TRACK_ONLY)
        with open("pipe.y4m", "wb") as pipe:
            for start in range(0, len(clip), 10_000):
                pipe.write(clip[start : start + 10_000])
        assert job.result().summary["frames"] == 30


def test_jobs_on_several_threads_agree():
    frames = small_frames()[:4]
    with ThreadPoolExecutor() as pool:
        first, *others = pool.map(lambda _: lktrack.track(frames, **TRACK_ONLY).tracks, range(3))
    assert len(first) > 100 and all(np.array_equal(first, other) for other in others)


def test_a_forked_worker_runs_or_says_why_it_cannot():
    Path("workers.py").write_text("""
import lktrack, multiprocessing, sys
def job():
    return lktrack.track(sys.argv[1], end=1, max_features=20, no_solve=True).summary["frames"]
def forked():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(job).get(60)
print(forked(), job())
forked()
""")
    done = run(sys.executable, "workers.py", WALK, code=1)
    assert done.stdout == "2 2\n" and "spawn" in done.stderr.splitlines()[-1]
