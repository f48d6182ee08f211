"""Chromium without a network, driven as a user would through its DevTools pipe."""

import base64
import json
import select
import subprocess
import time
from pathlib import Path

FLAGS = (
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--window-size=1100,1400",
)


class Browser:
    def __init__(self, profile):
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *FLAGS]
            + [
                "--host-resolver-rules=MAP * ~NOTFOUND",
                f"--user-data-dir={profile}",
                "--remote-debugging-pipe",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Runtime.enable")
        self.call("Page.enable")

    def close(self):
        self.process.stdin.close()
        self.process.wait(60)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 120)[0], "Chromium does not answer"
            more = self.process.stdout.read(1 << 16)
            assert more, "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(message)
        assert message.get("method") != "Runtime.exceptionThrown" and "error" not in message, message
        self.events.append(message.get("method"))
        return message

    def call(self, method, **params):
        self.process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0"
        )
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=Path(path).absolute().as_uri())
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def box(self, selector):
        """An element's place on the screen, once it is scrolled into view."""
        element = f"document.querySelector({selector!r})"
        self.value(f"{element}.scrollIntoView({{block: 'nearest'}})")
        return self.value(f"{element}.getBoundingClientRect().toJSON()")

    def text(self, selector):
        return self.value(f"document.querySelector({selector!r}).innerText")

    def drag(self, *spots):
        steps = [
            ("mousePressed", spots[0]),
            *(("mouseMoved", spot) for spot in spots[1:]),
            ("mouseReleased", spots[-1]),
        ]
        for kind, (x, y) in steps:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def click(self, selector):
        box = self.box(selector)
        self.drag((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))

    def hover(self, spot):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=spot[0], y=spot[1])

    def press(self, key, shift=False):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=8 * shift)

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not self.value(condition):
            assert time.monotonic() < deadline, f"the page never came to {condition}"
            time.sleep(0.01)

    def download(self, selector, name):
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(Path.cwd()))
        Path(name).unlink(missing_ok=True)
        self.click(selector)
        deadline = time.monotonic() + 60
        while not (Path(name).exists() and Path(name).stat().st_size):
            assert time.monotonic() < deadline, f"{name} was not saved"
            time.sleep(0.05)

    def screenshot(self, path, **options):
        shot = self.call("Page.captureScreenshot", **options)
        Path(path).write_bytes(base64.b64decode(shot["data"]))
