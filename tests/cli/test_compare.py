import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from evo.core import metrics, sync
from evo.tools import file_interface
from program import SAMPLES, SHORT, lktrack, refusal
from scipy.spatial.transform import Rotation

TRUTH = SAMPLES / "orbit/groundtruth.tum"


def compare(*arguments, code=0):
    result = json.loads(lktrack("compare", *arguments, code=code).stdout)
    assert result["passed"] == (code == 0)
    return result.get("trajectory") or result["tracks"]


def write_noisy_copy(name, keep=slice(None)):
    """The truth with noise, in other coordinates and at another scale."""
    poses, random = np.loadtxt(TRUTH), np.random.default_rng(1)
    turn = Rotation.from_rotvec([0.3, -2, 1])
    poses[:, 0] += 0.002
    poses[:, 1:4] = 0.1 * turn.apply(poses[:, 1:4] + random.normal(0, 0.01, (len(poses), 3))) + 5
    noise = Rotation.from_rotvec(random.normal(0, 0.003, (len(poses), 3)))
    poses[:, 4:] = (turn * noise * Rotation.from_quat(poses[:, 4:])).as_quat()
    np.savetxt(name, poses[keep])


def evo_errors(expected, actual, delta=1):
    actual.align(expected, correct_scale=True)
    position, angle = metrics.PoseRelation.translation_part, metrics.PoseRelation.rotation_angle_deg
    measures = {
        "ate": metrics.APE(position),
        "rotation_deg": metrics.APE(angle),
        "rpe": metrics.RPE(position, delta),
        "rpe_rotation_deg": metrics.RPE(angle, delta),
    }
    for measure in measures.values():
        measure.process_data((expected, actual))
    return {name: measure.get_statistic(metrics.StatisticsType.rmse) for name, measure in measures.items()}


def read_tum_pair(*names):
    return sync.associate_trajectories(*map(file_interface.read_tum_trajectory_file, names))


@pytest.mark.parametrize("delta", [1, 7])
def test_the_figures_are_evos(delta):
    write_noisy_copy("noisy.tum", np.arange(180) % 30 != 4)
    ours, theirs = (
        compare(TRUTH, "noisy.tum", "--rpe-delta", delta),
        evo_errors(*read_tum_pair(TRUTH, "noisy.tum"), delta),
    )
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, rel=1e-6)
    assert ours["posed"] == pytest.approx(174 / 180)


def test_evo_reads_tum_and_kitti_and_finds_the_same_error():
    lktrack(*SHORT, "--no-loops", "--out", "result.json", "--trajectory", "path.tum")
    lktrack("solve", "result.json", "--out", "path.kitti")
    truth, ours = read_tum_pair(SAMPLES / "walk/groundtruth.tum", "path.tum")
    file_interface.write_kitti_poses_file("truth.kitti", truth)
    file_interface.write_tum_trajectory_file("truth.tum", truth)
    ate = evo_errors(truth, ours)["ate"]
    from_kitti = evo_errors(*map(file_interface.read_kitti_poses_file, ("truth.kitti", "path.kitti")))
    assert from_kitti["ate"] == pytest.approx(ate, rel=1e-4)
    for pair in (("truth.tum", "result.json"), ("truth.kitti", "path.kitti"), ("truth.kitti", "path.tum")):
        assert compare(*pair)["ate"] == pytest.approx(ate, rel=1e-4)


def test_tolerances_set_the_exit_code_and_the_junit_report():
    name = 'a <b> & "c".tum'
    write_noisy_copy(name)
    compare(TRUTH, name, "--max-ate", 0.03)
    compare(TRUTH, name, "--align", "se3", code=6)
    compare(name, TRUTH, "--max-ate", "0.01%", "--max-rotation", 1, "--junit", "report.xml", code=6)
    suite = ElementTree.parse("report.xml").find("testsuite")
    assert suite.get("name") == name
    assert [case.get("name") for case in suite if case.find("failure") is not None] == ["max-ate"]


def test_a_short_path_cannot_pass_on_its_small_error():
    write_noisy_copy("half.tum", slice(90))
    assert compare(TRUTH, "half.tum", "--max-ate", 1, code=6)["posed"] == 0.5
    write_noisy_copy("two.tum", slice(2))
    assert "ate" not in compare(TRUTH, "two.tum", "--min-posed", 0, code=6)


def test_a_camera_that_only_turns_is_aligned_by_its_orientations():
    pan = SAMPLES / "pan/groundtruth.tum"
    poses = np.loadtxt(pan)
    poses[:, 1:4], poses[:, 4:] = (
        7,
        (Rotation.from_rotvec([1, 2, 0]) * Rotation.from_quat(poses[:, 4:])).as_quat(),
    )
    np.savetxt("turned.tum", poses)
    assert compare(pan, "turned.tum")["rotation_deg"] < 1e-6


def test_tracks_are_paired_by_id_or_by_position():
    def write(name, first_id, drift):
        lines = (f"{f},{first_id + i},{10 * i + f * drift},{f}\n" for f in range(3) for i in range(10))
        Path(name).write_text("frame,track_id,x,y\n" + "".join(lines))

    write("a.csv", 0, 0)
    write("drifting.csv", 0, 1.5)
    write("renumbered.csv", 100, 1.5)
    assert compare("a.csv", "a.csv")["max_distance"] == 0
    assert compare("a.csv", "drifting.csv", code=6)["rms_distance"] == pytest.approx((11.25 / 3) ** 0.5)
    assert compare("a.csv", "renumbered.csv", "--max-distance", 9, code=6)["matched"] == 0
    assert compare("a.csv", "renumbered.csv", "--max-distance", 2, "--match", "position")["max_distance"] == 3
    assert "two of a kind" in refusal(2, "compare", "a.csv", TRUTH)
    assert "trajectories" in refusal(2, "compare", "a.csv", "a.csv", "--max-ate", 1)
