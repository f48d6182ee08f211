import json
import re
from pathlib import Path

import numpy as np
import pytest
from drawn import FRAMES, HEIGHT, WIDTH, corners_at, draw_poster, listed, poster_point, save_frames
from program import ffmpeg, lktrack, load, numbers, pixels_of, refusal, rows

CORNERS = "x0 y0 x1 y1 x2 y2 x3 y3"
PLANE = ("plane", "poster", "--corners", listed(corners_at(4)))


@pytest.fixture(autouse=True)
def poster(in_scratch_folder):
    draw_poster("poster", blank=[11])


def nuke_pins(path):
    """{frame: [(from, to)]}. Nuke's origin is the picture's bottom left edge, with y up."""
    text = Path(path).read_text()
    assert text.startswith("CornerPin2D {\n") and text.count("{") == text.count("}")
    pins = {}
    for number in "1234":
        source = tuple(map(float, re.search(rf"^ from{number} {{(\S+) (\S+)}}$", text, re.M).groups()))
        curves = re.search(rf"^ to{number} {{{{curve L(.*)}} {{curve L(.*)}}}}$", text, re.M).groups()
        x, y = (dict(re.findall(r" x(\d+) (\S+)", curve)) for curve in curves)
        for frame in x:
            pins.setdefault(int(frame), []).append((source, (float(x[frame]), float(y[frame]))))
    return pins


def after_effects_pins(path):
    """{corner: rows of frame, x, y}. The origin is the layer's top left edge, with y down."""
    head, settings, *blocks, end = Path(path).read_text().split("\n\n")
    assert (head, end) == ("Adobe After Effects 6.0 Keyframe Data", "End of Keyframe Data\n")
    assert f"\tUnits Per Second\t25\n\tSource Width\t{WIDTH}\n\tSource Height\t{HEIGHT}\n" in settings
    return {block.split("\n")[0].split("\t")[2]: np.loadtxt(block.split("\n")[2:]) for block in blocks}


@pytest.mark.slow
def test_every_frame_has_its_corners_or_is_lost():
    outputs = ("--summary", "summary.json", "--overlay", "grid.mp4")
    done = lktrack(*PLANE, "--frame", 4, "--min-solved", "95%", *outputs, code=6)
    assert "lost in 1 of 12 frames" in done.stderr and "91% solved" in done.stderr
    table = rows("poster.plane.csv")
    assert list(table[0]) == ["frame", "time", "status", *CORNERS.split(), "confidence"]
    assert [row["status"] for row in table] == ["solved"] * 11 + ["lost"]
    assert (
        max(np.abs(numbers(table[frame], CORNERS) - corners_at(frame).ravel()).max() for frame in range(11))
        < 1
    )
    assert table[11]["x0"] == "" and load("summary.json")["solved_frames"] == 11
    colour = np.ptp(pixels_of("grid.mp4").reshape(FRAMES, HEIGHT, WIDTH, 3), axis=-1)
    x, y = poster_point(9, 0.5, 1).round().astype(int)
    assert colour[9, y, x] > 60 and colour[11, y, x] < 10


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [0, 3, 2, 1]], ids=["clockwise", "anticlockwise"])
@pytest.mark.slow
def test_the_pins_put_a_pictures_corners_on_the_planes(order):
    frames = ("--first-frame", 1001, "--frame", 1005, "--fps", 25)
    exports = ("--export", "nuke=pin.nk", "--export", "ae=pin.txt")
    lktrack("plane", "poster", "--corners", listed(corners_at(4)[order]), *frames, *exports)
    # Clockwise from the top left, and from the picture's edge, which is half a pixel before its first centre.
    found = (
        np.array([numbers(row, CORNERS).reshape(4, 2)[order] for row in rows("poster.plane.csv")[:11]]) + 0.5
    )
    nuke = nuke_pins("pin.nk")
    assert list(nuke) == list(range(1001, 1012))
    for pins, corners in zip(nuke.values(), found, strict=True):
        landed = np.array(
            [dict(pins)[source] for source in ((0, HEIGHT), (WIDTH, HEIGHT), (WIDTH, 0), (0, 0))]
        )
        assert np.allclose(landed * (1, -1) + (0, HEIGHT), corners, atol=2e-3)
    after_effects = after_effects_pins("pin.txt")
    for corner, number in enumerate("1243"):  # After Effects numbers them row by row.
        keys = after_effects[f"ADBE Corner Pin-000{number}"]
        assert np.allclose(keys, np.c_[np.arange(11), found[:, corner]], atol=2e-3)


def test_an_insert_lies_on_the_plane_and_behind_the_mask():
    quarters = np.uint8([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 0, 255, 0)]])
    Path("logo.raw").write_bytes(quarters.repeat(20, 0).repeat(20, 1).tobytes())
    ffmpeg("-f", "rawvideo", "-pix_fmt", "rgba", "-s", "40x40", "-i", "logo.raw", "logo.png")
    masks = np.full((FRAMES, HEIGHT, WIDTH), 255)
    x, y = poster_point(2, 0.25, 0.25).round().astype(int)
    masks[2, y - 8 : y + 8, x - 8 : x + 8] = 0
    save_frames("masks", masks)
    lktrack(*PLANE, "--frame", 4, "--mask", "masks", "--insert", "logo.png", "--overlay", "shot.mp4")
    shot = pixels_of("shot.mp4").reshape(FRAMES, HEIGHT, WIDTH, 3)

    def seen(frame, u, v):
        x, y = poster_point(frame, u, v).round().astype(int)
        return "gray" if np.ptp(shot[frame, y, x]) < 50 else "rgb"[shot[frame, y, x].argmax()]

    for frame in (0, 10):
        assert [seen(frame, u, v) for v in (0.1, 0.9) for u in (0.1, 0.9)] == ["r", "g", "b", "gray"]
        assert seen(frame, -0.08, 0.25) == "gray"
    assert seen(2, 0.25, 0.25) == seen(11, 0.25, 0.25) == "gray"


@pytest.mark.slow
def test_an_inserted_video_plays_at_its_own_rate():
    save_frames("reel", [np.full((8, 8, 3), colour) for colour in ((255, 0, 0), (0, 0, 255))])
    lktrack(*PLANE, "--frame", 4, "--end", 5, "--fps", 60, "--insert", "reel", "--overlay", "shot.mp4")
    shot = pixels_of("shot.mp4").reshape(-1, HEIGHT, WIDTH, 3)
    assert list(shot[:, 60, 90].argmax(-1)) == [0, 0, 2, 2, 2, 2]


@pytest.mark.slow
def test_a_damaged_insert_costs_no_output():
    save_frames("reel", np.full((3, 8, 8, 3), (255, 0, 0)))
    Path("reel/02.ppm").write_bytes(b"P6")
    outputs = ("--overlay", "shot.mp4", "--export", "nuke=pin.nk")
    assert "02.ppm is damaged" in lktrack(*PLANE, "--frame", 4, "--insert", "reel", *outputs, code=3).stderr
    assert len(rows("poster.plane.csv")) == FRAMES and len(nuke_pins("pin.nk")) == 11
    assert pixels_of("shot.mp4").reshape(FRAMES, HEIGHT, WIDTH, 3)[10, 60, 100, 0] > 230


@pytest.mark.slow
@pytest.mark.parametrize("form", ["{}", "[{}]", '"{}"'])
def test_a_config_file_takes_corners_with_or_without_quotes(form):
    Path("a.toml").write_text(f"corners = {form.format(listed(corners_at(0)))}\n")
    assert (
        listed(corners_at(0))
        in lktrack("plane", "poster", "--config", "a.toml", "--end", 0, "-o", "-").stdout
    )


@pytest.mark.slow
def test_wrong_use_is_refused_by_name():
    assert "crossed" in refusal(2, "plane", "poster", "--corners", listed(corners_at(0)[[0, 2, 1, 3]]))
    assert "--corners in poster" in refusal(2, "plane", "poster", "--corners", "-90,0,-10,0,-10,50,-90,50")
    assert "--frame: frame 12 is outside poster" in refusal(2, *PLANE, "--frame", 12)
    assert "is a pipe" in refusal(2, "plane", "-", *PLANE[2:], input="")
    assert "absent.png" in refusal(3, *PLANE, "--insert", "absent.png", "--overlay", "shot.mp4")
    save_frames("masks", np.full((3, HEIGHT, WIDTH), 255))
    assert "masks has 3 masks" in refusal(3, *PLANE, "--mask", "masks")


def test_a_manifest_gives_each_clip_its_corners():
    Path("clips.csv").write_text(f"input;frame;corners\nposter;4;{listed(corners_at(4))}\n")
    done = lktrack("batch", "clips.csv", "--command", "plane", "--out-dir", "out", "--export", "nuke=pin.nk")
    assert json.loads(done.stdout)["solved"] == pytest.approx(11 / 12)
    assert len(rows("out/poster.plane.csv")) == FRAMES and len(nuke_pins("out/poster.pin.nk")) == 11
