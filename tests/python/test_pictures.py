"""plot() and log_to_rerun()."""

import sys

import numpy as np
import pytest
from clips import SCREEN, SCREEN_CORNERS, THROW, short_solve
from program import WALK, pose_matrix

import lktrack


def test_plot_draws_the_path_and_its_errors():
    path = short_solve().trajectory
    figure = short_solve().plot()
    above, errors = figure.axes
    assert np.array_equal(above.lines[0].get_data(), [path["tx"], path["tz"]])
    assert np.array_equal(errors.lines[0].get_ydata(), path["rmse"])
    figure.savefig("plot.png")
    left, right = above.get_xlim()
    assert left < path["tx"].min() and path["tx"].max() < right


def test_plots_of_points_and_planes_are_in_the_pictures_coordinates():
    (axes,) = lktrack.follow(THROW, {"ball": (60, 280)}, end=2).plot().axes
    assert axes.yaxis_inverted() and axes.lines[0].get_label() == "ball"
    assert axes.lines[0].get_xydata()[0].tolist() == [60, 280]
    (axes,) = lktrack.plane(SCREEN, SCREEN_CORNERS, end=1).plot().axes
    assert np.allclose(axes.lines[0].get_xydata()[:4], SCREEN_CORNERS)


def test_what_cannot_be_drawn_is_refused(monkeypatch):
    with pytest.raises(lktrack.UsageError, match="no frame was solved"):
        lktrack.track(WALK, end=1, max_features=20, no_solve=True).plot()
    with pytest.raises(lktrack.UsageError, match=r"no segment 3; choose from \[0\]"):
        short_solve().plot(3)
    monkeypatch.setitem(sys.modules, "rerun", None)
    with pytest.raises(ModuleNotFoundError, match="pip install rerun-sdk"):
        short_solve().log_to_rerun()


@pytest.mark.skipif(sys.version_info < (3, 11), reason="the pinned Rerun needs Python 3.11")
def test_rerun_reads_the_recording_back():
    import rerun
    from rerun.chunk import RrdReader

    with pytest.raises(lktrack.UsageError, match="rerun.init"):
        short_solve().log_to_rerun()
    recording = rerun.RecordingStream("test")
    recording.save("solve.rrd")
    short_solve().log_to_rerun(recording=recording)
    recording.disconnect()
    logged = {}
    for chunk in RrdReader("solve.rrd").stream():
        for name, values in chunk.to_record_batch().to_pydict().items():
            logged.setdefault(name, []).extend(values)
    assert len(logged["Transform3D:translation"]) == 25

    # The logged camera must take the logged points to the logged tracks, in Rerun's own conventions.
    pose = pose_matrix(logged["Transform3D:translation"][-1][0], logged["Transform3D:quaternion"][-1][0])
    lens = np.reshape(logged["Pinhole:image_from_camera"][-1], (3, 3), order="F")
    rays = (logged["Points3D:positions"][0] - pose[:3, 3]) @ pose[:3, :3] @ lens.T
    misses = rays[:, None, :2] / rays[:, None, 2:] - logged["Points2D:positions"][-1]
    assert np.median(np.linalg.norm(misses, axis=2).min(axis=1)) < 0.2
