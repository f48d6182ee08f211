"""Using and reading the report of a solve, in a Browser."""

import re

import numpy as np


def open_report(browser):
    browser.open("report.html")
    browser.value("""window.drawnTracks = () => Object.fromEntries(
        marks.drawn.map(({ track, pixel, reprojected }) => [track.id, { pixel, reprojected }]));
        ready""")


def settle(browser):
    """The number of the frame that the page comes to rest at."""
    browser.wait_for("""!player.isPlaying && viewer.index === player.wanted && (!player.video ||
        (!player.video.seeking && Math.abs(player.video.currentTime - wantedSeconds()) < 1e-3))""")
    return int(re.match(r"frame (\d+),", browser.text("#place"))[1])


def scrub(browser, share):
    box = browser.box("#timeline")
    browser.drag(*[(box["x"] + part * box["width"], box["y"] + 30) for part in (0.5, share)])
    return settle(browser)


def drawn(browser, member="pixel"):
    return {int(id): mark[member] for id, mark in browser.value("drawnTracks()").items() if mark[member]}


def spot(browser, pixel, size=(640, 360), pixel_aspect=1):
    """Where a pixel's centre is on the screen, while the whole picture is shown."""
    box = browser.box("#picture")
    scale = min(box["width"] / size[0] / pixel_aspect, box["height"] / size[1]) * np.array([pixel_aspect, 1])
    middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
    return middle + scale * (np.add(pixel, 0.5) - np.divide(size, 2))


def colour_at(browser, place):
    box = browser.box("#picture")
    x, y = np.subtract(place, (box["x"], box["y"])).astype(int)
    return browser.value(f"[...viewer.canvas.getContext('2d').getImageData({x}, {y}, 1, 1).data]")[:3]


def listed(browser):
    cells = "[...row.cells].map((cell) => cell.textContent)"
    return browser.value(f"[...document.querySelectorAll('#worst .link')].map((row) => {cells})")
