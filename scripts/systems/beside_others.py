"""Imports packages that carry their own FFmpeg or OpenCV in a given order, and has each do some work.

python beside_others.py CLIP "lktrack cv2 av torch"
"""

import importlib
import itertools
import sys
from pathlib import Path

clip, order = sys.argv[1:]
modules = {name: importlib.import_module(name) for name in order.split()}
lktrack, cv2, av, torch = (modules[name] for name in ("lktrack", "cv2", "av", "torch"))

capture = cv2.VideoCapture(clip)
with av.open(clip) as container:
    decoded = [frame.to_ndarray(format="bgr24") for frame in itertools.islice(container.decode(video=0), 30)]
results = {
    "its own decoder": lktrack.track(clip, end=29, focal=502, overlay="overlay.mp4"),
    "cv2": lktrack.track((capture.read()[1] for _ in range(30)), focal=502),
    "av": lktrack.track(decoded, focal=502),
    "torch": lktrack.track(torch.stack([torch.from_numpy(frame) for frame in decoded]), focal=502),
}
for source, result in results.items():
    assert result.verdict == "good" and result.summary["solved_frames"] == 30, f"{source}: {result}"
with av.open("overlay.mp4") as container:
    assert len(list(container.decode(video=0))) == 30
assert cv2.GaussianBlur(decoded[0], (5, 5), 0).std() < decoded[0].std()
assert torch.equal(torch.eye(3) @ torch.eye(3), torch.eye(3))

loaded = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
borrowed = [path for path in loaded if path.startswith("/usr/") and ("libav" in path or "libopencv" in path)]
assert not borrowed, f"the system's libraries were loaded: {borrowed}"
print(", ".join(f"{name} {module.__version__}" for name, module in modules.items()), "work together")
