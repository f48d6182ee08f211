"""Exports into folders that hold an earlier export, or a user's files."""

import re
import shutil
from pathlib import Path

import pytest
from program import files, lktrack, load, refusal, sample

MODEL = {f"sparse/0/{name}.{form}" for name in ("cameras", "images", "points3D") for form in ("bin", "txt")}
NERFSTUDIO = {"transforms.json", "sparse_pc.ply"}
MINE = {"notes.txt": b"mine", "images/slate.jpg": b"mine too"}


def job(views, *exports, end=13):
    options = ("--end", end, "--max-features", 200, "--no-tracks", "--export-frames", views)
    return *sample("walk"), *options, *(f"--export={export}" for export in exports)


@pytest.fixture(scope="module")
def first_export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    lktrack(*job(5, "colmap=scene", "nerfstudio=scene", "blender=shot.py", end=15), cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def used(first_export, in_scratch_folder):
    shutil.copytree(first_export, ".", dirs_exist_ok=True)
    for name, content in MINE.items():
        Path("scene", name).write_bytes(content)


def pictures_in(model):
    return {f"images/{name}" for name in re.findall(r"frame_\d+\.jpg", Path("scene", model).read_text())}


@pytest.mark.parametrize("signed", [True, False], ids=["from this version", "from 0.1.0"])
def test_a_new_export_leaves_only_itself_and_the_users_files(signed):
    for name in ("rigs.bin", "frames.bin", "rigs.txt", "frames.txt", "points3D.ply"):
        Path("scene/sparse/0", name).write_text("of the old model")
    if signed:
        Path("shot.py").unlink()
        Path("scene/sparse/0/images.txt").unlink()
    else:
        for picture in Path().rglob("frame_*.jpg"):
            picture.write_bytes(picture.read_bytes().replace(b"\xff\xfe\x00\x09lktrack", b""))
    Path("shot_frames/notes.txt").write_text("mine")

    lktrack(*job(3, "colmap=scene", "blender=shot.py"))
    pictures = pictures_in("sparse/0/images.txt")
    assert len(pictures) == 3 and set(files("scene")) == MODEL | pictures | set(MINE)
    assert MINE.items() <= files("scene").items()
    assert set(files("shot_frames")) == {f"frame_{frame:06}.jpg" for frame in range(14)} | {"notes.txt"}


def test_the_other_model_stays_only_while_its_pictures_do():
    before = files("scene")
    lktrack(*job(5, "nerfstudio=scene", end=15))
    assert files("scene") == before
    lktrack(*job(3, "nerfstudio=scene"))
    assert set(files("scene")) == NERFSTUDIO | pictures_in("transforms.json") | set(MINE)
    assert not Path("scene/sparse").exists()


def test_what_the_same_job_writes_is_kept():
    Path("scene/sparse/0/points3D.ply").write_text("of the old model")
    lktrack(*job(3, "ply=scene/sparse/0/points3D.ply", "nerfstudio=scene", "colmap=scene/"))
    pictures = {frame["file_path"] for frame in load("scene/transforms.json")["frames"]}
    written = files("scene")
    assert set(written) == MODEL | NERFSTUDIO | pictures | set(MINE) | {"sparse/0/points3D.ply"}
    assert written["sparse/0/points3D.ply"] == written["sparse_pc.ply"]


def test_an_export_that_fails_leaves_the_earlier_one():
    before = files("scene")
    assert "cannot write scene" in lktrack(*job(3, "colmap=scene", end=1), code=4).stderr
    assert files("scene") == before


@pytest.mark.parametrize(
    ("export", "name"),
    [
        ("colmap=scene", "scene/images/frame_000099.jpg"),
        ("blender=shot.py", "shot_frames/frame_000099.jpg"),
        ("masks=scene", "scene/frame_000099.jpg.png"),
        ("colmap=scene", "scene/transforms.json"),
        ("nerfstudio=scene", "scene/transforms_test.json"),
        ("nerfstudio=scene", "scene/sparse/0/images.txt"),
        ("colmap=scene", "scene/images_2"),
    ],
)
def test_a_users_file_that_is_in_the_way_is_refused(export, name):
    picture = min(pictures_in("transforms.json"))
    if name.endswith("images_2"):
        shutil.copytree("scene/images", name)
    else:
        Path(name).write_text(f"my own, about {picture}")
    assert f"{name} " in refusal(4, *job(3, export))


def test_masks_last_only_as_long_as_their_pictures():
    def masked():
        return {f"images/{name.removesuffix('.png')}" for name in files("scene/masks") if name != "notes.txt"}

    before = files("scene")
    assert "are of other frames" in lktrack(*job(3, "masks=scene/masks"), code=4).stderr
    assert files("scene") == before
    lktrack(*job(5, "masks=scene/masks", end=15))
    assert masked() == pictures_in("transforms.json")
    Path("scene/masks/notes.txt").write_text("mine")

    lktrack(*job(3, "masks=scene/masks", "nerfstudio=scene"))
    assert masked() == pictures_in("transforms.json") and len(masked()) == 3
    shutil.copytree("scene/masks", "scene/masks_2")
    assert "scene/masks_2 holds copies" in refusal(4, *job(3, "masks=scene/masks"))
    shutil.rmtree("scene/masks_2")

    lktrack(*job(2, "colmap=scene"))
    assert files("scene/masks") == {"notes.txt": b"mine"}
