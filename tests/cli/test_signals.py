import signal
import subprocess
from pathlib import Path

import pytest
from program import LKTRACK, WALK, ffmpeg, files, rows


def start_on_a_stalled_pipe():
    """lktrack, after it has taken most of a clip from a pipe that stays open."""
    ffmpeg("-i", WALK, "-frames:v", 60, "-pix_fmt", "gray", "clip.y4m")
    Path("tracks.csv").write_text("older")
    process = subprocess.Popen([LKTRACK, "-", "--out", "tracks.csv"], stdin=subprocess.PIPE)
    process.stdin.write(Path("clip.y4m").read_bytes())
    process.stdin.flush()
    Path("clip.y4m").unlink()
    return process


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_saves_the_work_so_far(request_to_stop):
    with start_on_a_stalled_pipe() as process:
        process.send_signal(request_to_stop)
        assert process.wait(120) == 128 + request_to_stop
    assert sorted(files()) == ["tracks.csv", "tracks.partial.csv"]
    assert Path("tracks.csv").read_text() == "older"
    assert rows("tracks.partial.csv")[-1]["end"] == "clip_end"


def test_after_sigkill_no_new_file_has_a_final_name():
    with start_on_a_stalled_pipe() as process:
        process.kill()
    assert {name: text for name, text in files().items() if not name.startswith(".")} == {
        "tracks.csv": b"older"
    }
