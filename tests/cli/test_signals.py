import fcntl
import os
import signal
import subprocess
import termios
from pathlib import Path

import pytest
from program import LKTRACK, WALK, ffmpeg, files, rows


def start_on_a_stalled_pipe(*wrapper, **options):
    """lktrack, after it has taken most of a clip from a pipe that stays open."""
    ffmpeg("-i", WALK, "-frames:v", 60, "-pix_fmt", "gray", "clip.y4m")
    Path("tracks.csv").write_text("older")
    command = [*wrapper, LKTRACK, "-", "--out", "tracks.csv"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, **options)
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


def test_a_closed_terminal_saves_the_work_so_far():
    def take_the_terminal():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        fcntl.ioctl(2, termios.TIOCSCTTY, 0)

    window, terminal = os.openpty()
    options = {"stderr": terminal, "start_new_session": True, "preexec_fn": take_the_terminal}
    with start_on_a_stalled_pipe(**options) as process:
        os.close(terminal)
        os.close(window)
        assert process.wait(120) == 128 + signal.SIGHUP
    assert rows("tracks.partial.csv")[-1]["end"] == "clip_end"


def test_under_nohup_a_hangup_changes_nothing():
    with start_on_a_stalled_pipe("nohup", stdout=subprocess.DEVNULL) as process:
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 0 and rows("tracks.csv")[-1]["frame"] == "59"


def test_after_sigkill_no_new_file_has_a_final_name():
    with start_on_a_stalled_pipe() as process:
        process.kill()
    assert {name: text for name, text in files().items() if not name.startswith(".")} == {
        "tracks.csv": b"older"
    }
