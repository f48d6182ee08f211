"""What a script for version 0.1.0 relies on. A later version may add to it, but not take away.

Numbers may improve, so they are compared within tolerances. tests/cli/test_signals.py has the exit codes 130
and 143.
"""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from program import LKTRACK, WALK, lktrack, load
from runs import RUNS, record

RELEASED = Path(__file__).parent / "released/results"


def released(pattern):
    names = sorted(path.name for path in RELEASED.glob(pattern))
    assert names
    return names


@pytest.fixture(scope="module")
def present(tmp_path_factory):
    """The same runs with the present program. Recording them checks their exit codes."""
    folder = tmp_path_factory.mktemp("present")
    record(LKTRACK, folder)
    return folder


def members(value, path=""):
    """Each member's path in a JSON document, with its type. All items of a list have the same path."""
    found = {(path, "number" if type(value) in (int, float) else type(value).__name__)}
    if isinstance(value, dict):
        found.update(*(members(item, f"{path}.{name}") for name, item in value.items()))
    elif isinstance(value, list) and path != ".warnings":
        found.update(*(members(item, f"{path}[]") for item in value))
    return found


def test_the_runs_use_every_flag():
    flags = {line.split()[1] for line in (RELEASED / "flags.txt").read_text().splitlines()}
    assert flags - {word for _, line in RUNS for word in line.split()} == {"--help"}


def test_every_command_keeps_its_flags_and_their_choices(present):
    def flags(folder):
        lines = (line.split() + [""] for line in (folder / "flags.txt").read_text().splitlines())
        return {(command, flag, choice) for command, flag, value, *_ in lines for choice in value.split("|")}

    assert flags(RELEASED) <= flags(present)


def test_every_file_keeps_its_name(present):
    assert set(released("*")) <= {path.name for path in present.iterdir()}
    old, new = (set((folder / "exports.txt").read_text().split()) for folder in (RELEASED, present))
    assert old <= new


@pytest.mark.parametrize("name", released("*.csv"))
def test_new_columns_come_after_the_old_ones(present, name):
    old, new = ((folder / name).read_text().splitlines()[0].split(",") for folder in (RELEASED, present))
    assert new[: len(old)] == old


@pytest.mark.parametrize("name", ["path.tum", "path.kitti", "path.chan"])
def test_a_path_for_another_program_keeps_its_rows_and_columns(present, name):
    assert np.loadtxt(present / name).shape == np.loadtxt(RELEASED / name).shape


@pytest.mark.parametrize("name", released("*.json"))
def test_every_json_member_keeps_its_type_and_every_option_its_meaning(present, name):
    old, new = load(RELEASED / name), load(present / name)
    assert members(old) <= members(new)
    assert old.get("parameters", {}).items() <= new.get("parameters", {}).items()
    for member in ("format_version", "exit_code", "status", "width", "height", "passed"):
        assert new.get(member) == old.get(member)


def test_junit_and_calibration_files_keep_their_fields(present):
    def fields(folder):
        cases = ElementTree.parse(folder / "junit.xml").iter()
        keys = re.findall(r"^\s*(\w+):", (folder / "saved.yaml").read_text(), re.MULTILINE)
        return {(node.tag, node.get("name"), *node.keys()) for node in cases} | set(keys)

    assert fields(RELEASED) <= fields(present)


@pytest.mark.parametrize("name", ["tracks.trajectory.csv", "path.json", "path.kitti", "result.json"])
def test_an_old_path_is_read_and_agrees_with_the_new_one(present, name):
    lktrack("compare", RELEASED / name, present / name, "--max-ate", "2%", "--max-orientation", 0.5)


def test_old_tracks_and_calibrations_are_read(tmp_path):
    lktrack("probe", WALK, "--end", 0, "--camera", RELEASED / "saved.yaml")
    lktrack("compare", RELEASED / "tracks.csv", RELEASED / "result.json", "--max-distance", 0)
    table = (RELEASED / "tracks.csv", "--size", "640x360", "--camera", RELEASED / "saved.yaml")
    for tracks in (table, (RELEASED / "result.json",)):
        lktrack("solve", *tracks, "--out", tmp_path / "path.csv")
        lktrack("compare", RELEASED / "path.json", tmp_path / "path.csv", "--max-ate", "2%")
