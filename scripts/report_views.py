"""Screenshots of orbit.html and mover.html, for tutorial-pictures.sh. It needs tests/cli on the path."""

from importlib import import_module
from typing import Any

# The tests' driver has no type annotations, so it is kept from mypy.
browser: Any = import_module("browser").Browser("profile")


def show(page: str) -> None:
    browser.open(page)
    browser.value("ready")


def capture(name: str, first: str, last: str) -> None:
    """The page from the top of one element to the bottom of another."""
    browser.value("scrollTo(0, 0)")
    top, bottom = (browser.value(f"{element}.getBoundingClientRect().toJSON()") for element in (first, last))
    clip = {"x": top["x"] - 8, "y": top["y"] - 8, "width": top["width"] + 16, "scale": 1}
    browser.screenshot(name, clip=clip | {"height": bottom["bottom"] - top["y"] + 16})


browser.call("Emulation.setDeviceMetricsOverride", width=1000, height=3000, deviceScaleFactor=1, mobile=False)
show("orbit.html")
# The tutorial's picture is of the whole solve, and the footage has a picture of its own.
browser.value("for (const id of ['footage', 'worst']) byId(id).closest('section').hidden = true")
capture("report.png", "byId('name')", "byId('error').closest('section')")

show("mover.html")
for row in (2, 4):
    browser.click(f"#worst tr:nth-child({row}) input")
browser.click("#worst .link")
browser.wait_for("viewer.index === player.wanted")
browser.value("byId('list').style.maxHeight = '130px'")
capture("inspector.png", "byId('footage')", "byId('worst').closest('section')")
browser.close()
