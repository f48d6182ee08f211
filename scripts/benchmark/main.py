"""Measures lktrack beside its peers, on whatever devices `auto` picks.

A clip is a folder with video.mp4 and camera.yaml.
"""

import argparse
import json
import lzma
import os
import shutil
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from chosen import measure_chosen
from measure import Lktrack, run, watch_gpu_memory

HERE = Path(__file__).resolve().parent
LAPS = 10
BATCH_CLIPS = 16
# HLG in ten bits with a key frame each second, as phones record it.
PHONE_ENCODING = (
    *("-vf", "scale=3840:2160,format=yuv420p10le", "-c:v", "libx265", "-preset", "ultrafast", "-b:v", "12M"),
    *("-color_primaries", "bt2020", "-color_trc", "arib-std-b67", "-colorspace", "bt2020nc"),
    *("-x265-params", "keyint=30:open-gop=0:log-level=error"),
)


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work: Path = options.work or options.build / "benchmark"
        self.work.mkdir(parents=True, exist_ok=True)
        self.programs: Path = options.build / "benchmarks"
        self.lktrack = Lktrack(options.build / "lktrack", self.work, options.repeats)

    def lap(self) -> Path:
        return self.options.lap or self.rendered_lap(1920, 1080)

    def rendered_lap(self, width: int, height: int, *rig: object, name: str = "lap") -> Path:
        folder = self.work / f"{name}-{height}"
        if not (folder / "camera.yaml").exists():
            size = ("--frames", 360, "--width", width, "--height", height)
            run(self.options.build / "tests" / "render_clip", "lap", folder, *size, *rig)
        return folder

    def repeated(
        self, name: str, source: Path, encoding: tuple[object, ...], times: int, video: str = "video.mp4"
    ) -> Path:
        """A raw stream can simply be repeated. It is kept in the work folder, and is not made again."""
        stream, clip = self.work / name, self.work / f"{times}-{name}"
        if not stream.exists():
            run("ffmpeg", "-v", "error", "-i", source / video, *encoding, stream)
        with clip.open("wb") as file:
            file.writelines([stream.read_bytes()] * times)
        return clip

    def long_clip(self, laps: int = LAPS) -> Path:
        if rate := self.options.megabits:
            encoding = ("-c:v", "libx264", "-b:v", f"{rate}M", "-g", 60)
            return self.repeated(f"lap-{rate}M.h264", self.lap(), encoding, laps)
        return self.repeated("lap.h264", self.lap(), ("-c", "copy"), laps)

    def drivers_seconds(self) -> float:
        def median(argument: str) -> float:
            runs = (run(sys.executable, HERE / "drivers.py", argument) for _ in range(self.options.repeats))
            return statistics.median(cost.seconds for cost in runs)

        os.environ["CUDA_DEVICE_MAX_CONNECTIONS"] = "1"  # As lktrack sets it for one clip.
        seconds = median("0") - median("none")
        del os.environ["CUDA_DEVICE_MAX_CONNECTIONS"]
        return seconds

    def tracker(self) -> None:
        run(self.programs / "tracker_benchmark", self.long_clip(1), "auto")

    def decode(self) -> None:
        run(self.programs / "decode_benchmark", self.long_clip(), "videocapture", "ffmpeg", "nvdec")

    def long(self) -> None:
        clip = self.long_clip()
        print("--no-solve:", self.lktrack.job(clip, "--no-solve"))
        print("whole job:", self.lktrack.job(clip))
        print("--decoder ffmpeg:", self.lktrack.job(clip, "--decoder", "ffmpeg"))
        print("--video-engines 1:", self.lktrack.job(clip, "--video-engines", 1))
        print("--no-loops:", self.lktrack.job(clip, "--no-loops"))
        print("--camera:", self.lktrack.job(clip, "--camera", self.lap() / "camera.yaml"))

    def short(self) -> None:
        print("whole job:", self.lktrack.job(self.long_clip(1), "--end", 9))
        if shutil.which("nvidia-smi"):
            print(f"the drivers alone: {self.drivers_seconds():.2f} s")

    def small(self) -> None:
        source = self.options.small or self.rendered_lap(640, 480)
        once = Lktrack(self.lktrack.program, self.work, 1)
        frames = once.job(self.repeated("small.h264", source, ("-c", "copy"), 1)).summary["frames"]
        clip = self.repeated("small.h264", source, ("-c", "copy"), round(30_000 / frames))
        print("--no-solve:", once.job(clip, "--no-solve"))
        print("whole job:", once.job(clip))

    def stereo(self) -> None:
        lap = self.rendered_lap(752, 480, "--stereo", 0.11, "--unrectified", name="stereo")
        left, right = (
            self.repeated(f"stereo-{side}.h264", lap, ("-c", "copy"), self.options.stereo_laps, f"{side}.mp4")
            for side in ("video", "right")
        )
        camera = ("--camera", lap / "camchain.yaml")
        print("the left clip alone:", self.lktrack.job(left, *camera))
        print("pairs:", self.lktrack.job(left, *camera, "--right", right))
        print("pairs, --no-loops:", self.lktrack.job(left, *camera, "--right", right, "--no-loops"))

    def phone(self) -> None:
        clip = self.repeated("phone.hevc", self.lap(), PHONE_ENCODING, LAPS)
        run(self.programs / "decode_benchmark", clip, "auto")
        print("whole job:", Lktrack(self.lktrack.program, self.work, 1).job(clip))

    def batch(self) -> None:
        clip, results = self.long_clip(), self.work / "batch"
        shutil.rmtree(results, ignore_errors=True)
        results.mkdir()
        copies = [results / f"clip{index}.h264" for index in range(BATCH_CLIPS)]
        for copy in copies:
            copy.hardlink_to(clip)
        cost = run(self.lktrack.program, "batch", *copies, "-q", "--out-dir", results / "out", quiet=True)
        summaries = [json.loads(path.read_text()) for path in results.glob("out/*.summary.json")]
        frames = sum(summary["frames"] for summary in summaries)
        solved = min(
            max(part["solved_frames"] for part in each["segments"]) / each["frames"] for each in summaries
        )
        print(cost.describe(frames), end=", ")
        print(f"at least {solved:.1%} of each clip in one segment")
        shutil.rmtree(results)
        run(self.programs / "decode_benchmark", clip, "nvdec:2:80x8")

    def scaling(self) -> None:
        once = Lktrack(self.lktrack.program, self.work, 1)
        short, long = (once.job(self.long_clip(laps)) for laps in (LAPS, 10 * LAPS))
        added = long.summary["frames"] - short.summary["frames"]
        print(short, long, sep="\n")
        print(f"{long.cost.seconds / short.cost.seconds:.1f} times as long,", end=" ")
        print(f"{1024 * (long.cost.megabytes - short.cost.megabytes) / added:.1f} KB more for each frame")

    def memory(self) -> None:
        with watch_gpu_memory():
            print("the drivers alone:")
            run(sys.executable, HERE / "drivers.py", 0.3)
        once, clip = Lktrack(self.lktrack.program, self.work, 1), self.long_clip()
        for name, arguments in (("ten frames", ("--end", 9)), ("long clip", ())):
            with watch_gpu_memory():
                print(f"{name}:", once.job(clip, *arguments))

    def clips(self) -> None:
        for clip in self.options.clips:
            video = clip / "video.mp4"
            tracking = self.lktrack.job(video, "--no-solve")
            peer = run(sys.executable, HERE / "opencv_peer.py", video, self.work / "opencv.csv")
            print(f"{clip.name}, --no-solve: {tracking}")
            print(
                f"    OpenCV: {peer.seconds:.2f} s, {peer.seconds / tracking.cost.seconds:.1f} times as long"
            )
            whole = self.lktrack.job(video, "--camera", clip / "camera.yaml")
            print(f"{clip.name}, whole job: {whole}")
            print(f"    OpenCV's tracking takes {peer.seconds / whole.cost.seconds:.1f} times as long")
            print(
                f"{clip.name}, --no-loops:",
                self.lktrack.job(video, "--camera", clip / "camera.yaml", "--no-loops"),
            )

    def chosen(self) -> None:
        for clip in self.options.clips:
            measure_chosen(self.lktrack, clip / "video.mp4")

    def bal(self) -> None:
        for problem in self.options.bal:
            text = self.work / problem.name.removesuffix(".xz")
            text.write_bytes(
                lzma.decompress(problem.read_bytes()) if problem.suffix == ".xz" else problem.read_bytes()
            )
            run(self.programs / "bal_benchmark", text)

    def colmap(self) -> None:
        for clip in self.options.clips:
            ours = self.lktrack.job(clip / "video.mp4", "--camera", clip / "camera.yaml")
            theirs = self.colmap_seconds(clip, ours.summary["camera"])
            print(f"{clip.name}: {ours}")
            print(f"    COLMAP: {theirs:.0f} s, {theirs / ours.cost.seconds:.0f} times as long")

    def colmap_seconds(self, clip: Path, camera: dict[str, Any]) -> float:
        """Every frame, with the calibration held, 2048 features and sequential matching on the CPU."""
        folder = self.work / "colmap"
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "images").mkdir(parents=True)
        run("ffmpeg", "-v", "error", "-i", clip / "video.mp4", folder / "images" / "%06d.png")
        lens = [
            camera["fx"],
            camera["fy"],
            camera["cx"] + 0.5,
            camera["cy"] + 0.5,
            *(camera["distortion"] + [0] * 4)[:4],
        ]
        database, images = f"--database_path={folder / 'features.db'}", f"--image_path={folder / 'images'}"
        steps = [
            [
                "feature_extractor",
                database,
                images,
                "--SiftExtraction.use_gpu=0",
                "--SiftExtraction.max_num_features=2048",
            ]
            + ["--ImageReader.single_camera=1", "--ImageReader.camera_model=OPENCV"]
            + [f"--ImageReader.camera_params={','.join(map(str, lens))}"],
            ["sequential_matcher", database, "--SiftMatching.use_gpu=0"],
            ["mapper", database, images, f"--output_path={folder}"]
            + ["--Mapper.ba_refine_focal_length=0", "--Mapper.ba_refine_extra_params=0"],
        ]
        return sum(run("colmap", *step, quiet=True).seconds for step in steps)


def main() -> None:
    usual = ["short", "tracker", "decode", "long", "clips", "bal"]
    on_request = ["batch", "scaling", "small", "stereo", "phone", "memory", "chosen", "colmap"]
    parser = argparse.ArgumentParser(prog="benchmark.sh", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", help=f"default: {' '.join(usual)}; on request: {' '.join(on_request)}"
    )
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--work", type=Path, help="for generated clips and outputs; default: BUILD/benchmark")
    parser.add_argument(
        "--lap", type=Path, help="a 1080p H.264 clip that ends where it began; default: a rendered one"
    )
    parser.add_argument("--small", type=Path, help="a 640×480 H.264 clip; default: a rendered one")
    parser.add_argument("--stereo-laps", type=int, default=50, help="of 360 pairs each, in `stereo`")
    parser.add_argument("--megabits", type=int, help="encode the lap again at this rate")
    parser.add_argument(
        "--clips", type=Path, nargs="+", default=[HERE.parent.parent / "sample_videos" / "walk"]
    )
    parser.add_argument(
        "--bal", type=Path, nargs="+", default=[], help="Bundle Adjustment in the Large problems"
    )
    parser.add_argument("--repeats", type=int, default=3, help="of each job; the median is shown")
    options = parser.parse_args()
    if unknown := set(options.sections) - {*usual, *on_request}:
        parser.error(f"no such section: {', '.join(sorted(unknown))}")

    benchmark = Benchmark(options)
    # The first job fills the kernel cache.
    print(
        Lktrack(benchmark.lktrack.program, benchmark.work, 1)
        .job(options.clips[0] / "video.mp4")
        .summary["devices"]
    )
    for name in options.sections or usual:
        print(f"\n## {name}")
        section: Callable[[], None] = getattr(benchmark, name)
        section()


if __name__ == "__main__":
    main()
