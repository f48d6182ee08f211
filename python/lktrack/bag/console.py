"""Messages on stderr, in the words and forms of the `lktrack` program."""

import re
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .problems import counted

QUIET, NORMAL, VERBOSE = range(3)


class Console:
    def __init__(self) -> None:
        self.level = NORMAL
        self._has_bar = False
        self._activity = ""
        self._started = self._drawn = 0.0

    def say(self, message: str, level: int = NORMAL) -> None:
        if level <= self.level:
            self.clear_bar()
            # Messages quote names from the recording, whose control codes must not steer the terminal.
            self._write("lktrack-bag: " + re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", message) + "\n")

    def warning(self, message: str) -> None:
        self.say(f"warning: {message}")

    def error(self, message: str) -> None:
        self.say(f"error: {message}", QUIET)

    def progress(self, activity: str, done: int, total: int) -> None:
        if self.level == QUIET or not sys.stderr.isatty():
            return
        now = time.monotonic()
        if activity != self._activity:
            self._activity, self._started, self._drawn = activity, now, now
        if now - self._drawn >= 0.1:
            self._drawn, self._has_bar = now, True
            self._write(f"\r{progress_line(activity, done, total, now - self._started)}\033[K")

    def clear_bar(self) -> None:
        if self._has_bar:
            self._has_bar = False
            self._write("\r\033[K")

    def _write(self, text: str) -> None:
        with suppress(OSError):  # A closed terminal must not cost the results.
            print(text, end="", file=sys.stderr, flush=True)


def progress_line(activity: str, done: int, total: int, seconds: float) -> str:
    rate = done / seconds
    if done == 0:
        return f"{activity} {seconds:.0f} s"
    if total < done:
        return f"{activity} {done}, {rate:.0f}/s"
    minutes, left = divmod(int((total - done) / rate), 60)
    bar = "#" * (24 * done // total)
    return f"{activity} [{bar:-<24}] {done}/{total}, {rate:.0f}/s, {minutes}:{left:02} left"


def stage_line(summary: Mapping[str, Any]) -> str:
    return (
        "seconds to open: input {open_input:.3f}, tracker {open_tracker:.3f}, solver {open_solver:.3f}; "
        "busy: decode {decode:.3f}, track {track:.3f}, solve {solve:.3f}, write {write:.3f}, "
        "export {export:.3f}"
    ).format_map(summary["seconds"])


def closing_line(summary: Mapping[str, Any]) -> str:
    frames, seconds = summary["frames"], summary["seconds"]["total"]
    line = f"{counted(frames, 'frame')}, {counted(summary['tracks'], 'track')}"
    if summary["verdict"]:
        line += f", {100 * summary['solved_frames'] // max(frames, 1)}% solved"
        if summary["solved_frames"]:
            line += f" in {counted(len(summary['segments']), 'segment')}, {summary['rmse']:.2f} px"
        line += f", verdict {summary['verdict']}"
    devices = ", ".join(f"{role} {device}" for role, device in summary["devices"].items() if device)
    return f"{line}; {seconds:.1f} s, {frames / seconds:.0f} frames/s; {devices}"
