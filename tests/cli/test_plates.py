"""Plates with --overscan, and masks of what moves."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest
from matchmoves import EXPORTS, OWN_FILES, own_shot, read_exports
from program import BUILD, WALK, files, lktrack, load, numbers, pixels_of, refusal, run, sample, undistorted
from scipy.ndimage import binary_closing, map_coordinates


def test_overscan_keeps_every_pixel_in_a_plate_that_all_cameras_share():
    plates = (
        "--export=stmap=lens",
        "--export=blender=shot.py",
        "--export=colmap=scene",
        "--export-frames",
        2,
    )
    lktrack(
        *sample("wide"),
        "--end",
        11,
        "--max-features",
        300,
        "--overscan",
        *OWN_FILES,
        *EXPORTS,
        *plates,
        "--out",
        "result.json",
    )
    lens, script = load("summary.json")["camera"], Path("shot.py").read_text()
    blender = ast.literal_eval(re.search(r"DATA: .*? = (\{.*?\})\n", script, re.S)[1])
    size = np.array([blender["width"], blender["height"]])

    # The plate is just large enough.
    grid = np.mgrid[:360, :640][::-1]
    straight = undistorted(grid.reshape(2, -1).T, lens) * numbers(lens, "fx fy") + (size - 1) / 2
    assert size[0] > 700 and np.all((straight.min(0) >= -0.5) & (straight.min(0) < 2))
    assert np.all(straight.max(0) <= size - 0.5)

    def read_map(name, shape, source_size):
        green, _, red = pixels_of(name, "gbrpf32le", "<f4").reshape(3, *shape)
        return np.stack([red * source_size[0] - 0.5, (1 - green) * source_size[1] - 0.5])

    undistort = read_map("lens/undistort.exr", size[::-1], (640, 360))
    redistort = read_map("lens/redistort.exr", (360, 640), size)
    assert np.abs(redistort.reshape(2, -1).T - straight).max() < 0.01
    round_trip = np.stack([map_coordinates(plane, redistort[::-1], order=1) for plane in undistort])
    assert np.abs(round_trip - grid).max() < 0.01

    # Blender's frame is what the map makes of the footage, and black where that saw nothing.
    plate = pixels_of("shot_frames/frame_000000.jpg", "gray").reshape(size[::-1])
    footage = pixels_of(sample("wide")[0], "gray").reshape(-1, 360, 640)[0].astype(float)
    beyond = np.maximum(np.abs(undistort[0] - 319.5) - 320, np.abs(undistort[1] - 179.5) - 180)
    assert np.abs(plate - map_coordinates(footage, undistort[::-1], mode="nearest"))[beyond < 0].mean() < 3
    assert np.mean(beyond > 8) > 0.03 and plate[beyond > 8].mean() < 1

    own = own_shot(size=tuple(size))
    film_width = float(re.search(r"^SENSOR_WIDTH = (.*)", script, re.M)[1])
    assert (blender["cx"], blender["cy"]) == tuple((size - 1) / 2) and film_width == 36 * size[0] / 640
    for shot in read_exports(own):
        assert shot.miss(own) < 0.01 and shot.film_width in (None, pytest.approx(film_width))
    lktrack("solve", "result.json", "--overscan", "--trajectory", "camera.chan")
    assert size[1] / 2 / np.tan(np.radians(np.loadtxt("camera.chan")[:, 7] / 2)) == pytest.approx(lens["fy"])
    assert " PINHOLE 640 360 " in Path("scene/sparse/0/cameras.txt").read_text()


def masks_and_truth(preset, *movers):
    """The pixels that the masks leave out, and those that the movers change in a render without noise."""

    def render(folder, *options):
        run(
            BUILD / "tests/render_clip",
            preset,
            folder,
            "--frames",
            24,
            "--width",
            320,
            "--height",
            180,
            "--y4m",
            *options,
        )
        return pixels_of(f"{folder}/video.y4m", "gray").reshape(24, 180, 320)

    changed = render("clip", "--noise", 0, *movers) != render("plain", "--noise", 0)
    exports = ("--export=masks=scene/masks", "--export=nerfstudio=scene", "--export-frames", 4)
    lktrack("clip/video.y4m", "--camera", "clip/camera.yaml", *exports)
    frames = load("scene/transforms.json")["frames"]
    assert [frame["mask_path"] for frame in frames] == [
        f"masks/{name}.png" for name in sorted(files("scene/images"))
    ]
    assert len(files("scene/masks")) == len(frames) == 4
    masks = np.array([pixels_of(f"scene/{frame['mask_path']}", "gray").reshape(180, 320) for frame in frames])
    assert set(np.unique(masks)) == {0, 255}
    shown = [int(re.search(r"\d+", frame["file_path"])[0]) for frame in frames]
    return masks == 0, changed[shown] | binary_closing(changed[shown], np.ones((1, 3, 3)))


@pytest.mark.parametrize(
    "clip", [("walk", "--crowd", 6), ("forward", "--bonnet", 0.25)], ids=["crowd", "bonnet"]
)
def test_masks_cover_what_moves_and_little_else(clip):
    masked, moves = masks_and_truth(*clip)
    assert moves.mean() > 0.05
    assert masked[moves].mean() > 0.75 and masked[~moves].mean() < 0.1


def test_a_still_scene_has_white_masks():
    lktrack(*sample("wide"), "--end", 15, "--max-features", 500, "--export=masks=masks", "--export-frames", 3)
    assert len(files("masks")) == 3
    assert all(np.mean(pixels_of(mask, "gray") == 255) > 0.99 for mask in Path("masks").iterdir())


def test_masks_are_refused_without_pictures_or_a_name_that_json_holds():
    with WALK.open("rb") as video:
        assert "--export masks reads the video a second time" in refusal(
            2, "-", "--export=masks=m", stdin=video
        )
    assert "not UTF-8" in refusal(2, WALK, "--export=nerfstudio=scene", "--export=masks=sc\udce8ne")
