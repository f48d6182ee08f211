"""Makes a data set for Gaussian splatting: python splats.py CLIP FOLDER"""

import sys

import lktrack

clip, folder = sys.argv[1:]
result = lktrack.track(clip, max_features=1500, require="good")
result.write(export={"colmap": folder, "nerfstudio": folder}, export_frames=20)
print(f"{folder} starts from {len(result.points)} points, with an error of {result.summary['rmse']:.2f} px")
