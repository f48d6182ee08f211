"""Measures `lktrack --live`: the delay from frame to pose, and the error of the provisional path.

Each clip is a folder with video.mp4, camera.yaml and groundtruth.tum. For the delay, its frames go into a
pipe as raw gray at the clip's own rate, and each is timed from its first byte to its line of JSON. The error
is the ATE of `lktrack compare`, on the frames of the provisional path's longest segment.
"""

import argparse
import json
import subprocess
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from statistics import quantiles
from typing import IO, Any

POSE_FIELDS = "time tx ty tz qx qy qz qw".split()
NO_GATE = ("--max-ate", "100%", "--min-posed", "0")
WARM_UP_SECONDS = 2  # For the devices to open, between the first frame and the second.


def decode(video: Path) -> tuple[bytes, list[bytes], float]:
    """A Y4M header, its frames, and their rate."""
    command = ["ffmpeg", "-v", "error", "-i", str(video), "-pix_fmt", "gray", "-f", "yuv4mpegpipe", "-"]
    header, _, body = subprocess.check_output(command).partition(b"\n")
    fields = {word[0]: word[1:] for word in header.decode().split()[1:]}
    size = len(b"FRAME\n") + int(fields["W"]) * int(fields["H"])
    frames, seconds = map(int, fields["F"].split(":"))
    return header + b"\n", [body[at : at + size] for at in range(0, len(body), size)], frames / seconds


def play(pipe: IO[bytes], frames: list[bytes], rate: float, sent: list[float]) -> None:
    start = time.perf_counter() + WARM_UP_SECONDS
    for number, frame in enumerate(frames):
        time.sleep(max(start + number / rate - time.perf_counter(), 0))
        sent.append(start + number / rate)  # A pipe that is full delays the frame, too.
        pipe.write(frame)
        pipe.flush()
    pipe.close()


def delays(program: Path, clip: Path, work: Path) -> str:
    header, (first, *frames), rate = decode(clip / "video.mp4")
    command = [program, "-", "--live", "-q", "--camera", clip / "camera.yaml", "--out", work / "tracks.csv"]
    sent: list[float] = []
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(header + first)
        process.stdin.flush()
        process.stdout.readline()
        player = threading.Thread(target=play, args=(process.stdin, frames, rate, sent))
        player.start()
        answers = [(time.perf_counter(), line) for line in process.stdout]
        player.join()
    waits = [1000 * (end - begin) for begin, (end, _) in zip(sent, answers, strict=True)]
    cuts = quantiles(waits, n=100, method="inclusive")
    dropped = sum(json.loads(line)["status"] == "dropped" for _, line in answers)
    return (
        f"{len(waits)} frames at {rate:g}/s, median {cuts[49]:.1f} ms, 99% under {cuts[98]:.1f} ms, "
        f"longest {max(waits):.1f} ms, {dropped} dropped"
    )


def error_of(program: Path, clip: Path, poses: list[dict[str, Any]], work: Path) -> float:
    path = work / "path.tum"
    path.write_text("".join(" ".join(str(pose[name]) for name in POSE_FIELDS) + "\n" for pose in poses))
    report = subprocess.check_output([program, "compare", clip / "groundtruth.tum", path, *NO_GATE])
    return float(json.loads(report)["ate"])


def errors(program: Path, clip: Path, work: Path) -> str:
    out = work / "result.json"
    command = [program, clip / "video.mp4", "--live", "-q", "--camera", clip / "camera.yaml", "--out", out]
    poses = [json.loads(line) for line in subprocess.check_output(list(map(str, command))).splitlines()]
    solved = [pose for pose in poses if pose["status"] == "solved"]
    if not solved:
        return "no provisional pose"
    ((longest, count),) = Counter(pose["segment"] for pose in solved).most_common(1)
    solved = [pose for pose in solved if pose["segment"] == longest]
    trajectory = json.loads(out.read_text())["trajectory"]
    live = error_of(program, clip, solved, work)
    final = error_of(program, clip, [trajectory[pose["frame"]] for pose in solved], work)
    return (
        f"{count} of {len(poses)} frames in one segment from frame {solved[0]['frame']}, "
        f"ATE {1000 * live:.2f} mm, final {1000 * final:.2f} mm, ratio {live / final:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", type=Path, help="lktrack")
    parser.add_argument("measure", choices=("delay", "error"))
    parser.add_argument("clips", type=Path, nargs="+")
    arguments = parser.parse_args()
    measure = delays if arguments.measure == "delay" else errors
    with tempfile.TemporaryDirectory() as work:
        for clip in arguments.clips:
            print(f"{clip.name}: {measure(arguments.program, clip, Path(work))}", flush=True)


if __name__ == "__main__":
    main()
