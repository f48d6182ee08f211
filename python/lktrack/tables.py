"""Arrays that stand in for the tables that lktrack reads."""

import csv
import os
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._types import Table
from .errors import OutputError, UsageError

TABLE_OPTIONS = ("points", "add_points", "add_tracks")


class TableFiles:
    """Writes arrays to temporary files, so that the one reader of tables checks them."""

    def __init__(self) -> None:
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def __del__(self) -> None:
        if self._folder:
            self._folder.cleanup()

    def file_of(self, name: str, table: Table) -> str:
        if isinstance(table, str | os.PathLike):
            return os.fsdecode(table)
        try:
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="lktrack-")
            path = os.path.join(self._folder.name, name + ".csv")
            with open(path, "w", newline="", encoding="utf-8") as file:
                csv.writer(file, lineterminator="\n").writerows(_rows(name, table))
        except OSError as error:
            raise OutputError(f"cannot keep {name} in a temporary file; check TMPDIR: {error}") from error
        return path

    def with_files(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: self.file_of(name, value) if name in TABLE_OPTIONS and value is not None else value
            for name, value in keywords.items()
        }

    def reworded(self, message: str) -> str:
        """Names the argument in place of its file."""
        if self._folder:
            for name in (*TABLE_OPTIONS, "tracks"):
                message = message.replace(os.path.join(self._folder.name, name + ".csv"), f"`{name}`")
        return message


def _rows(name: str, table: Any) -> Iterator[Any]:
    if isinstance(table, Mapping):
        yield "name", "x", "y"
        for label, pixel in table.items():
            pixels = _pixels(f"{name}[{label!r}]", pixel)
            if len(pixels) != 1:
                raise UsageError(f"{name}[{label!r}] must be one pixel, as (x, y)")
            yield label, *pixels[0]
        return
    if hasattr(table, "to_records"):  # A pandas DataFrame.
        table = table.to_records(index=False)
    if isinstance(table, np.ndarray) and table.dtype.names:
        yield table.dtype.names
        rows, step = table.ravel(), 100_000
        for start in range(0, len(rows), step):
            yield from rows[start : start + step].tolist()
    elif name.endswith("tracks"):
        raise UsageError(f"{name} must be a file, or a structured array with frame, track_id, x and y")
    else:
        yield "x", "y"
        yield from _pixels(name, table)


def _pixels(name: str, values: Any) -> Any:
    try:
        pixels = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} must hold pixels, as (x, y): {error}") from error
    if pixels.shape[-1:] != (2,):
        raise UsageError(f"{name} must hold pixels, as (x, y), but has the shape {pixels.shape}")
    return pixels.reshape(-1, 2).tolist()
