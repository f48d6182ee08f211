"""The report of `follow` and `plane`, used in a real browser."""

import re
from pathlib import Path

import numpy as np
import pytest
from browser import Browser
from drawn import FRAMES, HEIGHT, WIDTH, ball_at, corners_at, draw_poster, draw_throw
from program import lktrack, numbers, rows


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def spot(browser, pixel):
    """Where a pixel's centre is on the screen, while the whole picture is shown."""
    box = browser.box("#picture")
    scale = min(box["width"] / WIDTH, box["height"] / HEIGHT)
    middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
    return middle + scale * (np.add(pixel, 0.5) - (WIDTH / 2, HEIGHT / 2))


def step(browser, frames):
    for _ in range(frames):
        browser.click("#on")


def coloured_pixels(browser, selector):
    return browser.value(f"""[...document.querySelectorAll({selector!r})].map((canvas) =>
        canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
            .filter((red, i, all) => i % 4 === 0 && Math.abs(red - all[i + 2]) > 100).length)""")


def test_points_are_picked_followed_plotted_and_corrected(browser):
    clip, name = "<img src=x onerror=alert(1)><!--<script>", '=1+1, "</script><b>é'
    draw_throw(clip)
    lktrack("follow", clip, "--report", "pick.html")
    assert sorted(path.name for path in Path().iterdir()) == [clip, "pick.html"]
    assert not re.search(r"https?:|\b(src|href)=[\"']", Path("pick.html").read_text())
    browser.open("pick.html")
    assert browser.text("h1").startswith("<img src=x") and browser.value("byId('save').disabled")
    assert coloured_pixels(browser, "#picture")[0] > 1000  # The ball.
    step(browser, 2)
    browser.drag(spot(browser, ball_at(2)))
    browser.click("#points input:not([type])")
    browser.call("Input.insertText", text=name)
    browser.click("[value=ruler]")
    for pixel in ((20, 110), (120, 110)):
        browser.drag(spot(browser, pixel))
    browser.download("#save", "queries.csv")
    (query,) = rows("queries.csv")
    assert (query["frame"], query["name"]) == ("2", "'" + name)
    assert np.allclose(numbers(query, "x y"), ball_at(2), atol=0.2)

    command = [clip if word == "CLIP" else word for word in browser.text("#command").split()[1:]]
    lktrack(*command, "--out", "out.csv", "--report", "report.html")
    table = rows("out.csv")
    assert {row["name"] for row in table} == {"'" + name}
    assert float(table[-1]["X"]) == pytest.approx(ball_at(FRAMES - 1)[0] / 100, abs=0.02)
    browser.open("report.html")
    assert browser.value("document.querySelector('#points input:not([type])').value") == name
    assert browser.value("document.querySelectorAll('img, td b').length") == 0
    assert browser.text("#plots").split() == "X, in m Y, in m Speed, in m/s".split()
    assert [count > 300 for count in coloured_pixels(browser, "#plots canvas")] == [True] * 3
    speeds = [np.linalg.norm(numbers(row, "vX vY")) for row in table]
    assert np.allclose(browser.value("data.series.map((row) => row.points[0][2])"), speeds, rtol=1e-4)

    plot = browser.box("#plots canvas")
    browser.drag((plot["right"] - 20, plot["y"] + 50))
    assert browser.text("#place").startswith("frame 11,")
    browser.click("[name=chosen]")
    browser.drag(spot(browser, (100, 60)))
    browser.drag(spot(browser, (100, 60)), spot(browser, (104, 61)), spot(browser, ball_at(11)))
    browser.download("#save", "queries.csv")
    assert [(row["track_id"], row["frame"]) for row in rows("queries.csv")] == [("0", "2"), ("0", "11")]
    assert np.allclose(numbers(rows("queries.csv")[1], "x y"), ball_at(11), atol=0.3)


def test_corners_are_picked_and_crossed_ones_cannot_be_saved(browser):
    draw_poster("poster", blank=[11])
    lktrack("plane", "poster", "--first-frame", 1001, "--report", "pick.html")
    browser.open("pick.html")
    step(browser, 3)
    for corner in corners_at(3)[[0, 2, 1, 3]]:
        browser.drag(spot(browser, corner))
    assert "crossed" in browser.text("#problem") and browser.value("byId('save').disabled")
    browser.click("#clear")
    spots = [spot(browser, corner) for corner in corners_at(3)]
    # Zooming keeps the pixel under the pointer, and moves the others away from it.
    browser.call(
        "Input.dispatchMouseEvent", type="mouseWheel", x=spots[0][0], y=spots[0][1], deltaX=0, deltaY=-100
    )
    browser.value(
        "new Promise((done) => (function wait() { viewer.zoom > 1 ? done() : setTimeout(wait, 20); })())"
    )
    for corner in spots:
        browser.drag(spots[0] + 1.25 * (corner - spots[0]))
    browser.download("#save", "corners.toml")

    lktrack(*browser.text("#command").replace("CLIP", "poster").split()[1:], "--report", "report.html")
    first = rows("poster.plane.csv")[0]
    assert np.allclose(numbers(first, "x0 y0 x1 y1 x2 y2 x3 y3"), corners_at(0).ravel(), atol=1)
    browser.open("report.html")
    assert "91%" in browser.text("#figures") and "lost in 1 of 12" in browser.text("#warnings")
    assert browser.text("#place").startswith("frame 1004,")
    assert [count > 300 for count in coloured_pixels(browser, "#plots canvas")] == [True] * 3


def test_a_long_clip_is_thinned_evenly(browser):
    Path("long.y4m").write_bytes(b"YUV4MPEG2 W16 H16 F25:1 Cmono\n" + (b"FRAME\n" + bytes(range(256))) * 1300)
    lktrack("follow", "long.y4m", "--frame", 7, "--report", "pick.html")
    browser.open("pick.html")
    assert browser.value("data.pictures.map((picture) => picture.frame)") == sorted([7, *range(0, 1300, 4)])
    assert "326 of the 1300 frames" in browser.text("#thinned")
