"""One run of the main job on a recording, from the request to the finished files."""

import itertools
import json
import os
import re
import tempfile
import time
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import Error, InputError, OutputError, UsageError
from ..options import needs_pictures
from ..results import Result
from .arguments import Request
from .calibration import is_rectified
from .camera import Camera
from .console import Console
from .frames import Frame, FrameOptions, Frames
from .outputs import Output, check_names
from .pairs import RightImages
from .pose_bag import write_pose_bag
from .positions import FrameRange
from .problems import Notes
from .recording import Recording
from .records import CAMERA_TYPES, Message, Topic
from .sensor_logs import SENSORS, write_log
from .topics import (
    choose_images,
    choose_sensor,
    first_message,
    matching_camera_info,
    named_camera_info,
    named_right_images,
)
from .tracking import track_from_files, track_in_memory

_CAMERA_OPTIONS = ("camera", "focal", "fov", "focal_mm")
_REPLACED_BY_FILES = ("camera", "right", "right_camera", *SENSORS)
_STILL_MASK = r"(?i)[^%#]*\.(png|jpe?g|tiff?|bmp|p[bgpn]m|webp|tga|exr|dpx)"


@dataclass
class Outcome:
    exit_code: int
    warnings: list[str]
    errors: list[str]
    files: list[Path]
    summary: dict[str, Any] | None  # None unless the job got as far as its results.


class Job:
    """`notes` has what was wrong with the recording, even if run() raises."""

    def __init__(self, request: Request, console: Console) -> None:
        self.notes = Notes()
        self._request, self._console = request, console
        self._name = _name_of(request.bag)
        request.options.setdefault("out", f"{self._name}.tracks.csv")
        self._options = dict(request.options)  # Those that are left for the library.
        self._source: dict[str, Any] = {}
        self._names: dict[str, str] = {}  # What the user knows each temporary file as.
        self._stamps = array("q")

    def run(self) -> Outcome:
        started, request = time.monotonic(), self._request
        frame_options = self._take_frame_options()
        check_names(request)
        with ExitStack() as cleanup:
            summary_file = (
                Output(Path(self._options.pop("summary")), cleanup) if "summary" in self._options else None
            )
            pose_file = Output(request.pose_bag, cleanup) if request.pose_bag else None
            scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="lktrack-bag-")))
            types = [*CAMERA_TYPES, *(SENSORS[keyword].message_type for keyword in self._sensor_topics())]
            recording = cleanup.enter_context(closing(Recording(request.bag, scratch, self.notes, types)))
            result = self._track(recording, frame_options, scratch)
            outcome = self._outcome(result)
            if outcome.summary is None:
                return outcome
            if pose_file:
                self._write_poses(pose_file, result, outcome)
            outcome.summary["seconds"]["total"] = time.monotonic() - started
            if summary_file:
                self._write_summary(summary_file, outcome, frame_options)
            return outcome

    def reworded(self, message: str) -> str:
        for file, name in self._names.items():
            message = message.replace(file, name)
        return message

    def _take_frame_options(self) -> FrameOptions:
        options = self._options
        first_frame = int(_number(options, "first_frame", int, 0, 500_000_000) or 0)
        return FrameOptions(
            FrameRange(options.pop("start", None), options.pop("end", None), first_frame),
            first_frame,
            _number(options, "fps", float, 0.001, 100_000),
            uses_headers=self._request.stamps == "header",
            colour=needs_pictures(options),
        )

    def _track(self, recording: Recording, frame_options: FrameOptions, scratch: Path) -> Result:
        right = named_right_images(recording, self._options["right"]) if "right" in self._options else None
        topic = choose_images(recording, self._request.topic, right)
        camera = self._choose_camera(recording, topic, self._request.camera_info)
        cameras = {"camera": camera} if camera else {}
        if camera and right and "right_camera" not in self._options:
            cameras["right_camera"] = self._choose_right_camera(recording, right)
        listeners: dict[Topic, Callable[[Message], None]] = {
            each.topic: each.observe for each in cameras.values()
        }
        self._source = {"topic": topic.name, "camera_info": None, "rectified": None}
        options = {**self._options, **self._write_logs(recording, frame_options, scratch)}
        reader = Frames(recording, topic, frame_options, self.notes)
        if right:
            partners = RightImages(recording, topic, right, self.notes)
            frames = partners.pair(reader.read(listeners | {right: partners.observe}))
            options["right"] = self._temporary(scratch / "partners", right, recording)
        else:
            frames = reader.read(listeners)
        first = next(frames)
        self._check_mask(first.number - frame_options.first_frame)
        options["first_frame"] = first.number
        for keyword, each in cameras.items():
            file = self._temporary(scratch / f"{keyword}.json", each.topic, recording)
            if each.write(file, first.pixels.shape[1], first.pixels.shape[0], right is not None):
                options[keyword] = file
        line = f"tracking {topic.name}" + (f" and {right.name}" if right else "")
        if camera and "camera" in options:
            self._source.update(camera_info=camera.topic.name, rectified=camera.is_rectified)
            line += f" with the {'rectified' if camera.is_rectified else 'raw'} camera of {camera.topic.name}"
        self._console.say(line)
        stamped = self._keeping_stamps(itertools.chain([first], frames))
        try:
            if frame_options.colour:
                folder = self._temporary(scratch / "pictures" / self._name, topic, recording)
                return track_from_files(stamped, reader.expected, options, self._console.progress, folder)
            return track_in_memory(stamped, reader.expected, options, self._console.progress, self.notes)
        finally:
            reader.conclude()
            if reader.has_gaps and self._has_moving_mask():
                self.notes.warn(
                    "after a lost image, the masks belong to earlier frames; stop before it with --end"
                )

    def _temporary(self, path: Path, topic: Topic, recording: Recording) -> Path:
        self._names[str(path)] = f"{topic.name} in {recording.path}"
        return path

    def _sensor_topics(self) -> list[str]:
        """Those of `imu` and `gps` that are given, and name no file."""
        given = ((keyword, self._options[keyword]) for keyword in SENSORS if keyword in self._options)
        return [keyword for keyword, name in given if name.lower() == "auto" or not Path(name).is_file()]

    def _write_logs(self, recording: Recording, frames: FrameOptions, scratch: Path) -> dict[str, Any]:
        """Gives the options that name the logs."""
        options: dict[str, Any] = {}
        for keyword in self._sensor_topics():
            sensor = SENSORS[keyword]
            topic = choose_sensor(recording, sensor.message_type, self._options[keyword], f"--{keyword}")
            if frames.fps:
                raise UsageError(f"--fps would take the images off the clock of {topic.name}; leave it out")
            options[keyword] = self._temporary(scratch / f"{keyword}.csv", topic, recording)
            write_log(recording, topic, sensor, frames.uses_headers, options[keyword], self.notes)
            self._source[keyword] = topic.name
        if "gps" in options and "gps_offset" not in self._options:
            options["gps_offset"] = 0  # Stamps in one recording agree better than a path can tell.
        return options

    def _choose_right_camera(self, recording: Recording, images: Topic) -> Camera:
        camera = self._choose_camera(recording, images, None)
        if camera is None:
            raise InputError(
                f"no CameraInfo in {recording.path} belongs to {images.name}; give the pair's --camera"
            )
        return camera

    def _choose_camera(self, recording: Recording, images: Topic, info: str | None) -> Camera | None:
        request = self._request
        given = [keyword for keyword in _CAMERA_OPTIONS if keyword in self._options]
        if given and info not in (None, "none"):
            raise UsageError(f"give --camera-info or --{given[0].replace('_', '-')}, but not both")
        if given or info == "none":
            return None
        image = first_message(recording, images)
        frame_id = image.header.frame_id if image else ""
        if info:
            topic: Topic | None = named_camera_info(recording, info)
        else:
            topic = matching_camera_info(recording, images, frame_id, self.notes)
        if topic is None:
            return None
        rectified = is_rectified(images.name) if request.rectified == "auto" else request.rectified == "yes"
        camera = Camera(recording, topic, rectified, self.notes)
        camera.check_frame(images, frame_id)
        return camera

    def _has_moving_mask(self) -> bool:
        return "mask" in self._options and not re.fullmatch(_STILL_MASK, Path(self._options["mask"]).name)

    def _check_mask(self, skipped: int) -> None:
        """The library would pair the first mask with the first frame that it is given."""
        if skipped and self._has_moving_mask():
            raise UsageError("with --start, --mask must be one image, and not a sequence or a video")

    def _keeping_stamps(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            if self._request.pose_bag:
                self._stamps.append(frame.time)
            yield frame

    def _outcome(self, result: Result) -> Outcome:
        """As for a video, damage comes before any other failure."""
        is_complete = result.summary.get("seconds", {}).get("total", 0) > 0
        errors = [self.reworded(error) for error in result.errors]
        is_damaged = is_complete and self.notes.damage
        return Outcome(
            InputError.exit_code if is_damaged else result.exit_code,
            self.notes.warnings + [self.reworded(warning) for warning in result.warnings],
            self.notes.errors + errors,
            list(result.files),
            result.summary if is_complete else None,
        )

    def _write_poses(self, output: Output, result: Result, outcome: Outcome) -> None:
        try:
            if not result.summary["solved_frames"]:
                raise OutputError(f"cannot write {output.path}: no frame is solved")
            with output.draft() as draft:
                write_pose_bag(draft, result.trajectory, self._stamps[: len(result.trajectory)])
            outcome.files.append(output.path)
        except Error as error:
            _add_failure(outcome, error)

    def _write_summary(self, output: Output, outcome: Outcome, frames: FrameOptions) -> None:
        assert outcome.summary is not None
        summary: dict[str, Any] = outcome.summary | {
            "input": str(self._request.bag),
            "exit_code": outcome.exit_code,
            "warnings": outcome.warnings,
            "errors": outcome.errors,
            "bag": self._source
            | {"stamps": "fps" if "fps" in self._request.options else self._request.stamps},
        }
        # These name temporary files, or are not what the user gave.
        summary["parameters"].update(
            {keyword: self._request.options.get(keyword) for keyword in _REPLACED_BY_FILES},
            timestamps=None,
            start=frames.range.start and frames.range.start.described(),
            end=frames.range.end and frames.range.end.described(),
            fps=frames.fps,
            first_frame=frames.first_frame,
        )
        try:
            with output.draft() as draft:
                draft.write_text(json.dumps(summary, indent=2) + "\n")
            outcome.files.append(output.path)
        except Error as error:
            _add_failure(outcome, error)


def _add_failure(outcome: Outcome, error: Error) -> None:
    outcome.errors.append(str(error))
    outcome.exit_code = outcome.exit_code or error.exit_code


def _name_of(bag: Path) -> str:
    name = Path(os.path.abspath(bag)).name
    return (name if bag.is_dir() else Path(re.sub(r"\.(active|zstd)$", "", name)).stem) or "recording"


def _number(
    options: dict[str, Any], keyword: str, kind: type[float], least: float, most: float
) -> float | None:
    """Takes an option out of `options`."""
    if keyword not in options:
        return None
    text = options.pop(keyword)
    try:
        if least <= (value := kind(text)) <= most:
            return value
    except ValueError:
        pass
    noun = "a whole number" if kind is int else "a number"
    raise UsageError(f"--{keyword.replace('_', '-')} must be {noun} from {least} to {most}, not {text}")
