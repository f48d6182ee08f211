"""Writes python/lktrack/_keywords.pyi, the types of the jobs' keywords, from the schema in the built module.

PYTHONPATH=build/python build/venv/bin/python scripts/write_keywords.py
"""

import re
from pathlib import Path

from lktrack import OptionInfo, describe_options
from lktrack.tables import TABLE_OPTIONS

STUB = Path(__file__).resolve().parents[1] / "python/lktrack/_keywords.pyi"
HEAD = """# Made from the schema by scripts/write_keywords.py. Do not edit.

from typing import Literal, TypedDict

from numpy.typing import ArrayLike

from ._types import Exports, FileName, Table
"""
# Each job, and the option that is a parameter of its function.
JOBS = {"track": "", "stream": "", "solve": "", "follow": "points", "plane": "corners", "stabilize": "out"}


def type_of(option: OptionInfo) -> str:
    if option.is_flag:
        return "bool"
    if option.is_repeatable:
        return "Exports"
    if option.keyword in TABLE_OPTIONS:
        return "Table"
    if option.kind in ("input", "output"):
        return "FileName | ArrayLike" if "," in option.value else "FileName"
    if option.kind == "number":
        return "int | str" if option.value in ("N", "A") else "float | str"
    if re.fullmatch(r"[a-z0-9-]+(\|[a-z0-9-]+)+", option.value):
        return "Literal[" + ", ".join(f'"{word}"' for word in option.value.split("|")) + "]"
    if "=" in option.value:
        return "str"
    return "str | ArrayLike" if "," in option.value or option.value == "WxH" else "str | int"


def class_text(name: str, options: list[OptionInfo]) -> str:
    fields = "".join(f"    {option.keyword}: {type_of(option)} | None\n" for option in options)
    return f"\nclass {name}Options(TypedDict, total=False):\n{fields}"


def stub_text() -> str:
    text = HEAD
    for job, parameter in JOBS.items():
        text += class_text(job.title(), [one for one in describe_options(job) if one.name != parameter])
    return text + class_text("Write", [one for one in describe_options("track") if one.is_rewritable])


if __name__ == "__main__":
    STUB.write_text(stub_text())
