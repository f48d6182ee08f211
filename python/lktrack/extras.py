"""Imports the packages that only some users need."""

import importlib
from typing import Any


def import_extra(module: str, package: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this needs {package}: pip install {package}", name=error.name) from error
