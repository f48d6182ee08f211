"""Keywords become the settings that the library's schema checks."""

import difflib
import functools
import inspect
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._types import Settings
from .errors import UsageError

Documented = TypeVar("Documented")


@dataclass(frozen=True)
class OptionInfo:
    """One option of a job."""

    name: str  # As on the command line, without the leading dashes.
    value: str  # What the help calls the value. It is empty for a flag.
    help: str
    kind: str  # flag, number, text, input or output.
    is_repeatable: bool
    group: str
    is_rewritable: bool  # Result.write() takes it.

    @property
    def is_flag(self) -> bool:
        return self.kind == "flag"

    @property
    def keyword(self) -> str:
        return self.name.replace("-", "_")


def describe_options(job: str = "track") -> list[OptionInfo]:
    """The options of `track`, `stream` (a Session), `solve`, `follow`, `plane` or `stabilize`."""
    return list(options_by_keyword(job).values())


@functools.cache
def options_by_keyword(job: str) -> dict[str, OptionInfo]:
    options = (OptionInfo(*fields) for fields in _core.describe_options(job))
    return {option.keyword: option for option in options}


def documented(job: str, *, without: str = "") -> Callable[[Documented], Documented]:
    """Adds the job's options to a docstring, except the one that is a parameter of its own."""

    def add(target: Documented) -> Documented:
        lines, group = [inspect.cleandoc(target.__doc__ or "")], ""
        for option in describe_options(job):
            if option.name == without:
                continue
            if option.group != group:
                group = option.group
                lines.append(f"\n{group}:")
            lines.append(f"    {option.keyword}={option.value or 'True'}: {option.help}")
        target.__doc__ = "\n".join(lines)
        return target

    return add


def encode(text: str | bytes | os.PathLike[str], what: str) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise UsageError(f"{what} must not contain a null character")
    return encoded


def settings_of(job: str, keywords: Mapping[str, Any]) -> Settings:
    """A keyword that is None keeps its default."""
    known = options_by_keyword(job)
    settings = []
    for keyword, given in keywords.items():
        option = known.get(keyword.replace("-", "_"))
        if option is None:
            raise UsageError(_unknown(job, keyword))
        if given is not None:
            values = _repeats(given) if option.is_repeatable else [given]
            settings += [(option.name.encode(), encode(_text(option, one), keyword)) for one in values]
    return settings


def needs_pictures(keywords: Mapping[str, Any]) -> bool:
    """These outputs read the frames again after the solve."""
    return any(keywords.get(keyword) for keyword in ("export", "overlay", "report"))


def _unknown(job: str, keyword: str) -> str:
    if job == "stream" and keyword in options_by_keyword("track"):
        return f"{keyword} is an option for files, and not for frames in memory"
    close = difflib.get_close_matches(keyword, options_by_keyword(job), n=1)
    advice = f"did you mean {close[0]}?" if close else f"lktrack.describe_options({job!r}) lists them"
    return f"{keyword} is not an option of {'a Session' if job == 'stream' else job}; {advice}"


def _repeats(given: Any) -> list[Any]:
    if isinstance(given, Mapping):
        return [f"{kind}={os.fspath(path)}" for kind, path in given.items()]
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _text(option: OptionInfo, value: Any) -> str:
    """The value as the command line would take it."""
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool | np.bool_) == option.is_flag:
        if option.is_flag:
            return "true" if value else "false"
        try:
            items = np.asarray(value).ravel().tolist()
        except ValueError:
            items = [None]
        takes_numbers = option.kind in ("number", "text") or "," in option.value
        if takes_numbers and all(isinstance(item, numbers.Real) for item in items):
            return ("x" if option.value == "WxH" else ",").join(map(str, items))
    wanted = "True or False" if option.is_flag else option.value
    raise UsageError(f"{option.keyword} takes {wanted}, not {value!r:.60}")
