"""The camera exports. usd-core reads USD; the others are evaluated by their programs' conventions."""

from pathlib import Path

import numpy as np
import pytest
from exact_tracks import film
from matchmoves import EXPORTS, OWN_FILES, own_shot, read_exports
from program import WALK, lktrack, load, refusal, sample


def warnings():
    return "\n".join(load("summary.json")["warnings"])


def checked_exports(size=None):
    own = own_shot(size=size)
    shots = read_exports(own)
    for shot in shots:
        assert len(shot.points) >= min(len(own.points), 200) > 100
        assert shot.miss(own) < 0.01
    return shots


def test_every_export_projects_as_lktrack_does_in_one_upright_world():
    lktrack(*film(first=1001), *OWN_FILES, *EXPORTS)
    shots = checked_exports()
    assert "up to 1.024 frames off; for Blender, add --fps 24" in warnings() and "\n" not in warnings()
    for shot in shots:
        assert list(shot.cameras) == list(range(1001, 1025))
        assert shot.fps == pytest.approx(24000 / 1001, abs=1e-6)
        assert shot.film_width in (None, pytest.approx(36))
        assert all(
            np.allclose(shots[0].points[track], point, atol=1e-5) for track, point in shot.points.items()
        )
        camera_height = shot.cameras[1001][0][1, 3]
        floor = [point[1] for track, point in shot.points.items() if track % 2 == 0]
        assert camera_height > 0 and np.abs(floor).max() < 0.01 * camera_height


def test_non_square_pixels_an_off_centre_lens_and_lost_frames():
    job = *film(lost=(15, 16), fx=375, cx=300, cy=190), *OWN_FILES, *EXPORTS
    lktrack(*job)
    assert all(len(shot.cameras) == 22 for shot in checked_exports())
    assert "no key in 2 of its frames, first in frames 15 to 16" in warnings()
    assert (
        "shot.glb: glTF has no pixel aspect, so set your program to 640x360 pixels that are 1.33333"
        in warnings()
    )
    assert f"up to {np.hypot(19.5, 10.5):.1f} px from the footage's; add --export stmap" in warnings()

    lktrack(*job, "--overscan", "--export", "stmap=lens")
    assert checked_exports(size=(680, 382))[0].film_width == pytest.approx(36 * 680 / 640)
    assert "stmap" not in warnings()


def test_a_zoom_is_animated():
    lktrack(*film(zoom=0.01), "--zoom", *OWN_FILES, *EXPORTS)
    for shot in checked_exports():
        assert shot.cameras[23][1] / shot.cameras[0][1] == pytest.approx(1.23, abs=0.01)
    assert "shot.glb: the lens zooms" in warnings()
    assert b'"extensionsUsed":["KHR_animation_pointer"]' in Path("shot.glb").read_bytes()


def test_a_camera_that_only_turns_is_exported_without_points():
    lktrack(*film(travel=0), *OWN_FILES[:4], *EXPORTS)
    own = own_shot()
    for shot in read_exports(own):
        assert not shot.points and shot.cameras.keys() == own.cameras.keys()
        for frame, (matrix, *focal) in shot.cameras.items():
            assert np.allclose(np.linalg.solve(shot.cameras[0][0], matrix), own.cameras[frame][0], atol=1e-6)
            assert focal == pytest.approx([500, 500])
    assert "without 3D points" in warnings()


def test_a_name_stays_text():
    name = 'a"b\\ [exec x] $y }{ <b>& \u2028\né \udce8'
    lktrack(*film(frames=12, name=name + ".csv"), *OWN_FILES, *EXPORTS)
    for shot in checked_exports():
        assert shot.name == name.replace("\n", " ").replace("\udce8", "\ufffd")


def test_uneven_times_are_pointed_out():
    lktrack(*film(frames=12, times=lambda i: i * i / 100), *OWN_FILES, EXPORTS[3])
    assert "load the footage as an image sequence" in warnings()


def test_frame_numbers_that_a_format_cannot_hold_are_refused():
    done = lktrack(*film(frames=12, first=50_000_000), *EXPORTS, code=4)
    assert "cannot write shot.glb: glTF's times" in done.stderr and "cannot write shot.jsx" in done.stderr
    assert {path.suffix for path in Path().glob("shot.*")} == {".usda", ".nk"}


@pytest.mark.parametrize("export", ["usd=shot.usdc", "gltf=shot.gltf", "ae=shot.txt", "nuke=shot.chan"])
def test_a_name_that_promises_another_format_is_refused(export):
    assert "must end in" in refusal(2, WALK, "--export", export)


@pytest.mark.slow
def test_a_pipe_gives_every_camera_export():
    options = (*sample("walk")[1:], "--end", 15, "--max-features", 300, "--no-tracks")
    with WALK.open("rb") as video:
        lktrack("-", *options, *OWN_FILES, *EXPORTS, stdin=video)
    assert all(shot.fps == 30 for shot in checked_exports())
