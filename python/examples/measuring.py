"""Measures gravity from a thrown ball: python measuring.py sample_videos/chosen/throw.mp4"""

import sys

import numpy as np

import lktrack

# The ruler's two pixels are the ends of a metre stick.
result = lktrack.follow(sys.argv[1], {"ball": (60, 280)}, ruler="100,330,240,330=1m", steady=True)
seen = result.tracks[result.tracks["visible"]]
bend, _, _ = np.polyfit(seen["time"], seen["Y"], 2)
print(f"gravity {-2 * bend:.2f} m/s²")
