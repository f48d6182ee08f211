"""Running a program and reading its time, its memory and lktrack's summary."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def describe(self, frames: int) -> str:
        return (
            f"{frames} frames in {self.seconds:.2f} s, {frames / self.seconds:.0f} frames/s, "
            f"{self.cpu_seconds:.1f} CPU-s, {self.megabytes:.0f} MB"
        )


def run(*command: object, quiet: bool = False) -> Cost:
    """From the start of the process to its end."""
    words = [str(word) for word in command]
    sys.stdout.flush()
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL if quiet else None) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"benchmark: this failed: {' '.join(words)}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


@contextmanager
def watch_gpu_memory() -> Iterator[None]:
    """Prints the most that is in use on the first NVIDIA GPU meanwhile, beyond what was before."""
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    before = int(subprocess.check_output(query))
    with subprocess.Popen([*query, "--loop-ms=50"], stdout=subprocess.PIPE) as watch:
        try:
            yield
        finally:
            watch.terminate()
        print(f"    {max(map(int, watch.communicate()[0].split())) - before} MB on the GPU")


@dataclass
class Job:
    cost: Cost
    summary: dict[str, Any]

    def __str__(self) -> str:
        frames = self.summary["frames"]
        text = self.cost.describe(frames)
        if segments := self.summary.get("segments"):
            text += f", {max(segment['solved_frames'] for segment in segments) / frames:.1%} in one segment"
            text += f", solver {1000 * self.summary['seconds']['solve'] / frames:.2f} ms a frame"
        stages = (
            f"{stage} {seconds:.2f}" for stage, seconds in self.summary["seconds"].items() if seconds >= 0.005
        )
        return f"{text}\n    {self.summary['devices']['decoder']}, seconds: {', '.join(stages)}"


@dataclass
class Lktrack:
    program: Path
    work: Path
    repeats: int

    def job(self, *arguments: object) -> Job:
        """The run with the median time."""
        summary = self.work / "summary.json"
        jobs = []
        for _ in range(self.repeats):
            cost = run(
                self.program, *arguments, "-q", "--out", self.work / "tracks.csv", "--summary", summary
            )
            jobs.append(Job(cost, json.loads(summary.read_text())))
        return sorted(jobs, key=lambda job: job.cost.seconds)[len(jobs) // 2]
