"""The report of a solve, used in a real browser."""

import re
from pathlib import Path

import numpy as np
import pytest
from browser import Browser
from program import SAMPLES, WALK, ffmpeg, lktrack, load, observations, rows, sample, undistorted
from report_page import colour_at, drawn, listed, open_report, scrub, settle, spot
from scipy.spatial.transform import Rotation

# Eight squares along the top of a picture spell its number. This reads them from what the user sees.
BARCODE = ",".join(
    f"drawbox={80 * bit}:0:80:40:{colour}:fill:enable='eq(mod(floor(n/{2**bit}),2),{value})'"
    for bit in range(8)
    for value, colour in enumerate(("black", "white"))
)
WATCH = """window.seen = [];
viewer.listeners.push(() => {
  const { canvas } = viewer, cell = canvas.width / 8;
  const strip = canvas.getContext("2d").getImageData(0, 20, canvas.width, 1).data;
  const bits = [...Array(8).keys()].map((bit) => (strip[4 * Math.round((bit + 0.5) * cell)] > 128) << bit);
  seen.push([bits.reduce((a, b) => a + b), byId("place").textContent, drawnTracks()]);
});"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def test_each_picture_has_its_own_tracks_and_names_stay_text(browser):
    name = "<img src=x onerror=document.write(1)><!--<script>.mp4"
    uneven = "setpts='(N+floor(N/3)*2)/30/TB'"
    filters = f"drawbox=t=fill:enable='gte(n,25)',{BARCODE},{uneven}"
    ffmpeg("-i", WALK, "-frames:v", 30, "-vf", filters, "-vsync", "vfr", "-qp", 0, f"file:{name}")
    Path("mask.pgm").write_bytes(b"P5 640 360 255\n" + bytes(640 * 60) + b"\xff" * (640 * 300))
    options = (
        "--first-frame",
        1001,
        "--max-features",
        150,
        "--mask",
        "mask.pgm",
        "--summary",
        "summary.json",
    )
    lktrack(name, *sample("walk")[1:], *options, "--out", "tracks.csv", "--report", "report.html")
    assert not re.search(r"https?:|\b(src|href)=[\"']", Path("report.html").read_text())
    assert not list(Path().glob(".*"))
    open_report(browser)
    assert browser.text("h1").startswith("<img src=x") and browser.value("document.images.length") == 0
    assert browser.text("#notes") == "" and "Some frames are lost." in browser.text("#advice")
    assert browser.value("[...document.querySelectorAll('canvas')].filter((c) => c.width > 900).length") == 5

    browser.click("#show-grid")
    browser.value(WATCH)
    assert scrub(browser, 12.5 / 30) == 1013
    for key, shift, frame in [
        ("ArrowLeft", 0, 1012),
        ("ArrowRight", 1, 1022),
        ("End", 0, 1030),
        ("Home", 0, 1001),
    ]:
        browser.press(key, shift)
        assert settle(browser) == frame
    browser.click("#on")
    assert settle(browser) == 1002
    browser.click("#play")
    assert settle(browser) == 1030
    tracked, seen = observations("tracks.csv"), browser.value("seen")
    for number, place, marks in seen:
        truth = tracked.get(1001 + number, {})
        assert place.startswith(f"frame {1001 + number},") and set(map(int, marks)) == set(truth)
        assert all(np.abs(mark["pixel"] - truth[int(id)]).max() < 0.063 for id, mark in marks.items())

    summary = load("summary.json")
    (loss,), (reason,) = summary["losses"], summary["reasons"]
    browser.click("#losses .link")
    assert settle(browser) == 1026 and browser.text("#losses .link").split("\t") == [
        "1026–1030",
        loss["reason"],
    ]
    assert loss["reason"] in browser.text("#here") and reason["message"] in browser.text("#here")
    assert "no camera" in browser.text("#floor")
    assert scrub(browser, 0.01) == 1001 and "Lost" not in browser.text("#here")


def grid_rays(browser, frame):
    """The near corners of the grid in a frame of `wide`, as pixels and as rays of the true camera."""
    assert scrub(browser, (frame + 0.5) / 30) == frame
    pixels = np.array(browser.value("marks.grid.map(({ pixels }) => pixels[0]).filter(Boolean)"))
    pixels = np.unique(pixels[(np.abs(pixels - (320, 305)) < (320, 55)).all(axis=1)], axis=0)
    camera = {"fx": 320, "fy": 320, "cx": 319.5, "cy": 179.5, "distortion": [-0.2, 0.05, 0, 0, 0]}
    pose = np.loadtxt(SAMPLES / "wide/groundtruth.tum")[frame]
    rays = np.c_[undistorted(pixels, camera), np.ones(len(pixels))]
    return pixels, pose[1:4], Rotation.from_quat(pose[4:]).apply(rays)


def test_the_grid_lies_on_the_true_floor_and_picks_make_arguments(browser):
    job = (*sample("wide"), "--end", 29, "--max-features", 400)
    lktrack(*job, "--out", "tracks.csv", "--residuals", "residuals.csv", "--report", "report.html")
    open_report(browser)
    (_, eye, rays), (pixels, other_eye, other_rays) = grid_rays(browser, 0), grid_rays(browser, 29)
    floor, corners = 1.5, []  # In metres, with y down.
    others = other_eye + other_rays * (floor - other_eye[1]) / other_rays[:, 1:2]
    for ray in rays:
        distances = np.linalg.norm(others - (eye + ray * (floor - eye[1]) / ray[1]), axis=1)
        if distances.min() < 0.2:
            pair = np.c_[ray, -other_rays[distances.argmin()]]
            corners.append(eye + ray * np.linalg.lstsq(pair, other_eye - eye, rcond=None)[0][0])
    corners = np.array(corners)
    sides = np.sort(np.linalg.norm(corners[:, None] - corners, axis=2))[:, 1]
    # A tenth of a pixel moves a far corner by z²/(b·f)·0.1 = 5.5²/(0.75·320)·0.1 = 0.013 m.
    assert len(corners) > 30 and np.ptp(sides) < 0.013
    assert np.abs(corners[:, 1] - floor).max() < 0.05
    on_line = spot(browser, pixels[len(pixels) // 2])
    with_grid = colour_at(browser, on_line)
    browser.click("#show-grid")
    assert colour_at(browser, on_line) != with_grid

    measured = {row["track_id"]: row for row in rows("residuals.csv")}
    worst = sorted((float(row["rmse"]) for row in measured.values() if row["rmse"]), reverse=True)
    table = listed(browser)
    assert np.allclose([float(row[1].split()[0]) for row in table], worst[:100], atol=0.0056)
    for id, _, role, frames, *_ in table:
        assert (role, frames) == (measured[id]["role"], "{first_frame}–{last_frame}".format(**measured[id]))
    browser.click("#worst .link")
    settle(browser)
    assert browser.value("`${marks.selected.id}`") == table[0][0] and int(table[0][0]) in drawn(browser)
    browser.click("#worst th button")
    assert [int(row[0]) for row in listed(browser)] == sorted(map(int, measured))[:100]

    scrub(browser, 0.99)
    pixels, points = observations("tracks.csv")[29], drawn(browser, "reprojected")
    a, b, c, d = sorted(points)[:4]
    bare = max(set(pixels) - set(points))
    browser.hover(spot(browser, pixels[a]))
    browser.wait_for(f"viewer.canvas.ariaDescription.startsWith('track {a}, scene')")

    def pick(tool, *ids):
        browser.click(f"[value={tool}]")
        for id in ids:
            browser.drag(spot(browser, pixels[id]))
        return browser.text("#problem")

    assert f"Track {bare} has no 3D point" in pick("ground", a, b, bare) and browser.text("#arguments") == ""
    assert pick("ground", c) == pick("origin", a, b) == pick("drop", bare, d) == ""
    assert "cannot be dropped" in pick("drop", a) and "is dropped" in pick("scale", d)
    assert "needs the distance" in pick("scale", a, c)
    browser.click("#metres")
    browser.call("Input.insertText", text="1,5")
    arguments = (
        f"--drop-tracks {min(bare, d)},{max(bare, d)} --ground {a},{b},{c} --origin {b} --scale {a},{c}=1.5"
    )
    assert browser.text("#arguments") == arguments
    lktrack(*job, *arguments.split(), "--out", "again.csv")


LENSES = {
    "plumb_bob": ([-0.2, 0.05, 0.004, -0.003, 0.01], ("--readout", 25)),
    "equidistant": ([0.05, -0.02, 0.01, 0], ("--readout", 0, "--zoom")),
}


def film_tracks(model, first_id):
    """Exact tracks of two clouds without a floor, one after the other, through a lens with oblong pixels."""
    k, options = LENSES[model]
    random, lines = np.random.default_rng(1), ["frame,track_id,x,y"]
    points = random.uniform((-3, -2, 4), (3, 2, 9), (2, 80, 3))
    for frame in range(50):
        cloud, focal = int(frame >= 30), 400 * (1 + 0.004 * frame * ("--zoom" in options))
        pixels = np.zeros((80, 2))
        for _ in range(4):  # A point's row decides when it is seen.
            time = (frame + (pixels[:, 1:] / 479 - 0.5) * options[1] * 0.03) / 30
            turn = Rotation.from_rotvec(np.sin(2 * time) * (0.08, -0.25, 0.05))
            seen = turn.inv().apply(points[cloud] - (time * (1.5, 0.2, 0.3) - (1, 0, 0)))
            x, y = (seen[:, :2] / seen[:, 2:]).T
            r2 = x * x + y * y
            if model == "equidistant":
                theta = np.arctan(np.sqrt(r2))
                bent = np.c_[x, y] * (theta * np.polyval([*k[::-1], 1], theta**2) / np.sqrt(r2))[:, None]
            else:
                bent = np.c_[x, y] * np.polyval([k[4], k[1], k[0], 1], r2)[:, None]
                bent += np.c_[2 * x * y, r2 + 2 * y * y] * k[2] + np.c_[r2 + 2 * x * x, 2 * x * y] * k[3]
            pixels = bent * (focal, 1.1 * focal) + (315, 243)
        inside = np.flatnonzero(((pixels > 0) & (pixels < (639, 479))).all(axis=1)).tolist()
        lines += [
            f"{frame},{first_id + 80 * cloud + i},{pixels[i, 0]:.3f},{pixels[i, 1]:.3f}" for i in inside
        ]
    Path("tracks.csv").write_text("\n".join(lines) + "\n")
    Path("camera.yaml").write_text(
        f"image_width: 640\nimage_height: 480\ndistortion_model: {model}\n"
        "camera_matrix: {rows: 3, cols: 3, data: [400, 0, 315, 0, 440, 243, 0, 0, 1]}\n"
        f"distortion_coefficients: {{rows: 1, cols: {len(k)}, data: {k}}}\n"
    )
    return "--size", "640x480", "--camera", "camera.yaml", *options


@pytest.mark.parametrize("model", LENSES)
def test_points_land_on_exact_tracks_in_each_segment_without_pictures(browser, model):
    lktrack("solve", "tracks.csv", *film_tracks(model, 2**62 + 1), "--report", "report.html")
    open_report(browser)
    assert "no pictures" in browser.text("#notes") and "No floor was found" in browser.text("#floor")
    assert browser.value("marks.grid.length") == 0
    tracked = observations("tracks.csv")
    for frame in (3, 26, 45):
        assert scrub(browser, (frame + 0.5) / 50) == frame
        points = drawn(browser, "reprojected")
        misses = [np.linalg.norm(point - tracked[frame][id]) for id, point in points.items()]
        assert len(points) > 50 and max(misses) < 0.1
    browser.click("[value=origin]")
    browser.drag(spot(browser, tracked[45][min(points)], (640, 480)))
    assert f"Track {min(points)} has its 3D point in segment 1, but" in browser.text("#problem")
    browser.click("#play")
    assert settle(browser) == 49


def test_a_turned_pan_with_oblong_pixels_is_shown_as_it_plays(browser):
    patch = "scale=480:360,drawbox=40:20:80:60:0x0000ff:fill,setsar=4/3"
    ffmpeg("-i", sample("pan")[0], "-frames:v", 10, "-vf", patch, "-qp", 0, "flat.mp4")
    # FFmpeg 6 replaced the tag by an option.
    try:
        ffmpeg("-display_rotation", 90, "-i", "flat.mp4", "-c", "copy", "clip.mp4")
    except AssertionError:
        ffmpeg("-i", "flat.mp4", "-c", "copy", "-metadata:s:v", "rotate=90", "clip.mp4")
    lktrack("clip.mp4", "--max-features", 150, "--out", "tracks.csv", "--report", "report.html")
    open_report(browser)
    assert "rotation camera" in browser.text("#here") and "no 3D points" in browser.text("#floor")
    shape = (360, 480), 3 / 4
    for pixel in list(observations("tracks.csv")[0].values())[:5]:
        assert colour_at(browser, spot(browser, pixel, *shape)) == [0x35, 0xE0, 0x8A]
    browser.click("#show-tracks")
    for pixel in ((26, 366), (73, 433)):
        assert np.allclose(colour_at(browser, spot(browser, pixel, *shape)), (0, 0, 255), atol=40)


def test_a_long_clip_with_nothing_solved_is_thinned_evenly(browser):
    frames = (b"FRAME\n" + bytes([frame % 5 * 50]) * 256 for frame in range(4002))
    Path("long.y4m").write_bytes(b"YUV4MPEG2 W16 H16 F25:1 Cmono XCOLORRANGE=FULL\n" + b"".join(frames))
    lktrack("long.y4m", "--out", "tracks.csv", "--report", "report.html")
    open_report(browser)
    assert "2001 of the 4002 frames" in browser.text("#notes") and "failed" in browser.text("#figures")
    for share in (0.9, 0.31, 0.9999):
        frame = scrub(browser, share)
        assert frame % 2 == 0 and frame == pytest.approx(4002 * share, abs=6)
        assert colour_at(browser, spot(browser, (8, 8), (16, 16)))[1] == pytest.approx(frame % 5 * 50, abs=15)
