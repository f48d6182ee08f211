"""Makes the package of the build folder importable, here and in the programs that the tests start."""

import os
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("LKTRACK_BUILD", TESTS.parent / "build")).absolute()
sys.path.insert(0, str(BUILD / "python"))
sys.path.append(str(TESTS / "cli"))  # For program.py.
os.environ["PYTHONPATH"] = str(BUILD / "python")
os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
