"""The files that lktrack-bag writes itself, and the check that no output replaces an input."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..errors import OutputError, UsageError
from ..options import describe_options
from .arguments import Request
from .pose_bag import FILE_EXTENSIONS
from .problems import cause_of
from .recording import METADATA, storage_files


def is_stream(path: Path) -> bool:
    return str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir())


class Output:
    """A file or folder that is made under a hidden name, and gets its own only when it is complete."""

    def __init__(self, path: Path, cleanup: contextlib.ExitStack) -> None:
        self.path = path
        self._target = path if is_stream(path) else Path(os.path.realpath(path))
        with self._reporting():
            if path.is_dir():
                raise OutputError(f"cannot write {path}: it is a folder that exists")
            if path.is_file() and not os.access(path, os.W_OK):
                raise OutputError(f"cannot write {path}: Permission denied")
            beside = None if is_stream(path) else self._target.parent
            self._folder = Path(
                cleanup.enter_context(tempfile.TemporaryDirectory(".tmp", ".lktrack-", beside))
            )

    @contextlib.contextmanager
    def draft(self) -> Iterator[Path]:
        """Gives the name to write to."""
        draft = self._folder / self.path.name
        with self._reporting():
            yield draft
            if not is_stream(self.path):
                draft.replace(self._target)
                return
            name = sys.stdout.fileno() if str(self.path) == "-" else self.path
            with draft.open("rb") as source, open(name, "wb", closefd=not isinstance(name, int)) as stream:
                shutil.copyfileobj(source, stream)

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OutputError:
            raise
        except Exception as error:  # rosbags and SQLite each have their own for a full disk.
            raise OutputError(f"cannot write {self.path}: {cause_of(error)}") from error


def check_names(request: Request) -> None:
    """The library checks its own files too, but knows nothing of the recording, the summary or the poses."""
    if pose_bag := request.pose_bag:
        if "no_solve" in request.options:
            raise UsageError("--pose-bag needs the camera path, so leave out --no-solve")
        if pose_bag.suffix.lower() not in (*FILE_EXTENSIONS, "") or is_stream(pose_bag):
            raise UsageError(f"--pose-bag {pose_bag}: name a .bag, .mcap or .db3 file, or a new folder")
    inputs = [path for path in _inputs(request) if path.exists()]
    taken = set()
    for output in _outputs(request):
        if str(output) != "-" and is_stream(output):
            continue
        if str(output) != "-" and output.exists() and any(output.samefile(path) for path in inputs):
            raise UsageError(f"the output {output} is also an input; choose another name")
        if os.path.realpath(output) in taken:
            raise UsageError(f"two outputs go to {output}; give each its own name")
        taken.add(os.path.realpath(output))


def partial_files(request: Request) -> dict[Path, int]:
    """The partial results that exist, with their times. An interrupted call cannot say what it saved."""
    paths = (path.with_suffix(f".partial{path.suffix}") for path in _outputs(request))
    return {path: path.stat().st_mtime_ns for path in paths if os.path.isfile(path)}


def _named(request: Request, kind: str) -> list[Path]:
    keywords = [one.keyword for one in describe_options("track") if one.kind == kind and one.name != "export"]
    return [Path(request.options[keyword]) for keyword in keywords if keyword in request.options]


def _inputs(request: Request) -> list[Path]:
    bag = request.bag
    parts = [bag / METADATA, *storage_files(bag)] if bag.is_dir() else [bag.parent / METADATA]
    return [bag, *parts, *_named(request, "input"), *([Path(request.config)] if request.config else [])]


def _outputs(request: Request) -> list[Path]:
    options = request.options
    outputs = _named(request, "output") + [Path(one.partition("=")[2]) for one in options.get("export", [])]
    out = Path(options["out"])
    if out.suffix.lower() == ".csv" and options.keys().isdisjoint(("trajectory", "no_solve")):
        outputs.append(out.with_suffix(".trajectory.csv"))
    return [path for path in (*outputs, request.pose_bag) if path and path.name not in ("", "..")]
