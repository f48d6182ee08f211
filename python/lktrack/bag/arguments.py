"""The command line: the options of the main job, and those that only a recording needs."""

import argparse
import ast
import configparser
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__
from ..errors import InputError, UsageError
from ..options import describe_options
from .console import NORMAL, QUIET, VERBOSE
from .problems import cause_of

_FOR_VIDEO = "it is for decoding a video"
_REFUSED = {
    "timestamps": "it has its own; see --stamps and --fps",
    "live": "it is not live; push frames to lktrack.Session for provisional poses",
    "decoder": _FOR_VIDEO,
    "threads": _FOR_VIDEO,
    "video-engines": _FOR_VIDEO,
}
_FROM_TOPICS = {
    "right": ("TOPIC", "The second images of a stereo pair; the path is then in metres"),
    "imu": ("TOPIC|auto|FILE", "Imu messages, those of the only such topic, or a log"),
    "gps": ("TOPIC|auto|FILE", "NavSatFix messages, those of the only such topic, or a log"),
}
_EXAMPLES = """Examples:
  lktrack-bag walk.bag                     writes walk.tracks.csv and walk.tracks.trajectory.csv
  lktrack-bag rosbag2_walk/ --topic /left/image_raw --no-tracks --trajectory path.tum
  lktrack-bag walk.mcap --pose-bag path.mcap --export colmap=scene"""
_MAX_CONFIG = 1 << 20


@dataclass
class Request:
    bag: Path
    topic: str | None
    camera_info: str | None
    rectified: str
    stamps: str
    pose_bag: Path | None
    verbosity: int
    config: str | None
    options: dict[str, Any]  # Those of the main job that were given, by keyword.


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see lktrack-bag --help")


def parse_arguments(words: Sequence[str]) -> Request:
    parser = _make_parser()
    given = vars(parser.parse_args(_with_negative_values_joined(words)))
    if "config" in given:
        stored = _config_words(Path(given["config"]))
        try:
            given = vars(parser.parse_args([*stored, "BAG"])) | given
        except UsageError as error:
            raise UsageError(f"--config {given['config']}: {error}") from error
    for name, reason in _REFUSED.items():
        if name.replace("-", "_") in given:
            raise UsageError(f"--{name} does not apply to a recording, because {reason}")
    for keyword, value in given.items():
        if value == "":
            raise UsageError(f"{'BAG' if keyword == 'bag' else '--' + keyword.replace('_', '-')} is empty")
    is_quiet, is_verbose = given.pop("quiet", False), given.pop("verbose", False)
    return Request(
        bag=Path(given.pop("bag")),
        topic=given.pop("topic", None),
        camera_info=given.pop("camera_info", None),
        rectified=given.pop("rectified", "auto"),
        stamps=given.pop("stamps", "header"),
        pose_bag=Path(given.pop("pose_bag")) if "pose_bag" in given else None,
        verbosity=QUIET if is_quiet else VERBOSE if is_verbose else NORMAL,
        config=given.pop("config", None),
        options=given,
    )


def _make_parser() -> _Parser:
    parser = _Parser(
        prog="lktrack-bag",
        usage="lktrack-bag BAG [OPTIONS]",
        description="Track the images of a ROS 1 or ROS 2 recording and solve their camera.",
        epilog=_EXAMPLES,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=34),
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    parser.add_argument("bag", metavar="BAG", help="A .bag, .mcap or .db3 file, or a ROS 2 folder")
    parser.add_argument("--version", action="version", version=f"lktrack-bag {__version__}")
    parser.add_argument("--config", metavar="FILE", help="Read options from a TOML or INI file")
    parser.add_argument("-q", "--quiet", action="store_true", help="Print only errors")
    parser.add_argument("-v", "--verbose", action="store_true", help="Print the time of each stage")
    add = parser.add_argument_group("Recording").add_argument
    add("--topic", metavar="TOPIC", help="The images to track [the only image topic]")
    add("--camera-info", metavar="TOPIC|none", help="The calibration [camera_info beside the images]")
    add(
        "--rectified",
        choices=("auto", "yes", "no"),
        help="Whether to use P, not K and D [auto: by name]",
    )
    add("--stamps", choices=("header", "received"), help="The camera's times or the recorder's [header]")
    add("--pose-bag", metavar="PATH", help="The path as PoseStamped: .bag, .mcap, .db3 or a new ROS 2 folder")
    groups: dict[str, Any] = {}
    for option in describe_options("track"):
        names = ["-o", "--out"] if option.name == "out" else [f"--{option.name}"]
        value, meaning = _FROM_TOPICS.get(option.name, (option.value, option.help))
        text = argparse.SUPPRESS if option.name in _REFUSED else meaning.replace("%", "%%")
        if option.group not in groups:
            groups[option.group] = parser.add_argument_group(option.group)
        if option.is_flag:
            groups[option.group].add_argument(*names, action="store_true", help=text)
        else:
            action = "append" if option.is_repeatable else "store"
            groups[option.group].add_argument(*names, action=action, metavar=value, help=text)
    return parser


def _with_negative_values_joined(words: Sequence[str]) -> list[str]:
    """argparse would take a value such as `-4s` for an option, and say that the value is missing."""
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch(r"--[a-z-]+", joined[-1]) and re.match(r"-[\d.]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _config_words(path: Path) -> list[str]:
    """The lines of a config file as options. Python 3.10 has no TOML reader, and INI needs no quotes."""
    reader = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=", allow_no_value=True)
    try:
        with path.open("rb") as file:
            text = file.read(_MAX_CONFIG + 1)
        if len(text) > _MAX_CONFIG:
            raise ValueError("it is larger than the limit of 1 MB")
        reader.read_string("[DEFAULT]\n" + text.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n"))
    except (OSError, ValueError, AttributeError, configparser.Error) as error:
        raise InputError(f"--config: cannot read {path}: {cause_of(error)}") from error
    if reader.sections():
        raise UsageError(
            f"--config {path}: write the options without a section such as [{reader.sections()[0]}]"
        )
    flags = {option.name for option in describe_options("track") if option.is_flag} | {"quiet", "verbose"}
    repeatable = {option.name for option in describe_options("track") if option.is_repeatable}
    words = []
    for key, line in reader.defaults().items():
        name, values = key.replace("_", "-"), _config_values("true" if line is None else line)
        value = ",".join(values)
        if name not in flags:
            words += [f"--{name}={one}" for one in (values if name in repeatable else [value])]
        elif (state := {**reader.BOOLEAN_STATES, "2": True}.get(value.lower())) is None:
            raise UsageError(f"--config {path}: {key} must be true or false, not {value!r}")
        elif state:
            words.append(f"--{name}")
    return words


def _config_values(text: str) -> list[str]:
    if text.startswith(("[", '"', "'")):
        try:
            value = ast.literal_eval(text)
            return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
        except (SyntaxError, ValueError, TypeError):
            pass  # The option's own check reports it.
    return [re.split(r"\s[#;]", text)[0].strip()]
