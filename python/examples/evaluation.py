"""Scores a camera path against the truth, with evo: python evaluation.py sample_videos/walk"""

import sys
from pathlib import Path

from evo.core import metrics, sync, trajectory
from evo.tools import file_interface
from numpy.lib.recfunctions import structured_to_unstructured as columns

import lktrack

folder = Path(sys.argv[1])
rows = lktrack.track(folder / "video.mp4", camera=folder / "camera.yaml", max_features=300).trajectory
rows = rows[rows["segment"] == 0]  # Segments share no coordinates, and a lost frame's segment is -1.
path = trajectory.PoseTrajectory3D(
    columns(rows[["tx", "ty", "tz"]]), columns(rows[["qw", "qx", "qy", "qz"]]), rows["time"]
)
truth = file_interface.read_tum_trajectory_file(folder / "groundtruth.tum")
truth, path = sync.associate_trajectories(truth, path)
path.align(truth, correct_scale=True)
error = metrics.APE()
error.process_data((truth, path))
print(f"ATE {1000 * error.get_statistic(metrics.StatisticsType.rmse):.2f} mm over {path.num_poses} frames")
