"""Follows a CameraInfo topic, and gives the calibration that holds at the first tracked frame."""

import json
from pathlib import Path
from typing import Any

from ..errors import InputError
from .calibration import Calibration, calibration_of, mounting_of
from .problems import Notes, Unreadable
from .recording import Recording
from .records import Message, Topic
from .topics import first_message

_WAY_OUT = "give --camera, --focal or --fov, or --camera-info none to have the camera estimated"


class Camera:
    def __init__(self, recording: Recording, topic: Topic, rectified: bool, notes: Notes) -> None:
        self.topic, self.is_rectified = topic, rectified
        self.name = f"{topic.name} in {recording.path}"
        self._recording, self._notes = recording, notes
        self._info = first_message(recording, topic)
        self._is_fixed = False
        self._calibration: Calibration | None = None

    def check_frame(self, images: Topic, frame_id: str) -> None:
        own = self._info.header.frame_id if self._info else ""
        if own and frame_id and own.strip("/") != frame_id.strip("/"):
            self._notes.warn(
                f"{self.topic.name} is for the frame {own}, but {images.name} has {frame_id}; "
                "if these are different cameras, use --camera-info"
            )

    def observe(self, message: Message) -> None:
        try:
            info = self._recording.parse(message)
        except Unreadable as error:
            return self._notes.damaged(self.name, f"is damaged ({error})")
        if not self._is_fixed:
            self._info = info
        elif self._differs(info):
            self._notes.warn(
                f"the calibration in {self.topic.name} changes, but that of the first frame serves for all; "
                "track each part with --start and --end, or give --zoom"
            )

    def write(self, file: Path, width: int, height: int, with_mounting: bool) -> bool:
        """Fixes the calibration for frames of this size. Without one, it writes nothing and gives False."""
        self._is_fixed = True
        try:
            if self._info is None:
                raise Unreadable("none of its messages can be read")
            calibration = self._calibration = calibration_of(self._info, self.is_rectified)
            if calibration is None:
                matrix = "P" if self.is_rectified else "K"
                self._notes.warn(f"{self.topic.name} has a {matrix} of zeros, so the camera is estimated")
                return False
            if not calibration.has_shape_of(width, height):
                size = f"{calibration.width}x{calibration.height}"
                raise Unreadable(f"it is for {size} but the images are {width}x{height}, another shape")
        except Unreadable as error:
            raise InputError(f"cannot use {self.name}: {error}; {_WAY_OUT}") from error
        mounting = mounting_of(self._info, self.is_rectified) if with_mounting else {}
        file.write_text(json.dumps(calibration.document() | mounting))
        return True

    def _differs(self, info: Any) -> bool:
        try:
            return calibration_of(info, self.is_rectified) != self._calibration
        except Unreadable:
            return True
