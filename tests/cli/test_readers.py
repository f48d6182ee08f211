"""Exports, opened by the programs that they are for."""

import re
from pathlib import Path

import numpy as np
import pytest
from exact_tracks import film
from matchmoves import OWN_FILES, own_shot
from program import (
    WALK,
    ffmpeg,
    files,
    lktrack,
    load,
    numbers,
    observations,
    pixels_of,
    run,
    sample,
    undistorted,
)


@pytest.mark.parametrize(("name", "other_form"), [("walk", "txt"), ("wide", "bin")])
def test_colmap_recomputes_a_small_reprojection_error(name, other_form):
    lktrack(*sample(name), "--export", "colmap=scene", "--export-frames", 20)
    assert re.search(
        r"^1 PINHOLE 640 360 \S+ \S+ 320 180$", Path("scene/sparse/0/cameras.txt").read_text(), re.M
    )
    for file in Path("scene/sparse/0").glob(f"*.{other_form}"):
        file.unlink()

    def statistics(model):
        done = run("colmap", "model_analyzer", "--path", model)
        return {
            key: float(value)
            for key, value in re.findall(r"([A-Z][a-z ]+): ([\d.]+)", done.stdout + done.stderr)
        }

    Path("checked").mkdir()
    run(
        "colmap",
        "point_filtering",
        "--input_path",
        "scene/sparse/0",
        "--output_path",
        "checked",
        "--max_reproj_error",
        1000,
        "--min_tri_angle",
        0,
    )
    written, checked = statistics("scene/sparse/0"), statistics("checked")
    assert checked["Registered images"] == len(files("scene/images")) == 20
    assert checked["Points"] == written["Points"] > 1000
    assert checked["Mean reprojection error"] < 0.5
    assert checked["Mean reprojection error"] == pytest.approx(written["Mean reprojection error"], abs=1e-4)


def blender(*arguments):
    options = ("--background", "--factory-startup", "--python-exit-code", 1)
    run("blender", *options, *arguments, env={"PATH": "/usr/bin:/bin"})


LOOK_THROUGH_THE_CAMERA = """
import json, os, bpy
from bpy_extras.object_utils import world_to_camera_view
scene = bpy.context.scene
mesh = bpy.data.objects["lktrack points"].data

# Only a window draws a camera's background, so the compositor plays it, with the same settings.
background = scene.camera.data.background_images[0]
scene.use_nodes = True
scene.node_tree.nodes.remove(scene.node_tree.nodes["Render Layers"])
node = scene.node_tree.nodes.new("CompositorNodeImage")
node.image = background.image
for setting in ("frame_start", "frame_offset", "frame_duration"):
    setattr(node, setting, getattr(background.image_user, setting))
scene.node_tree.links.new(node.outputs["Image"], scene.node_tree.nodes["Composite"].inputs["Image"])
scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
scene.render.image_settings.file_format = "BMP"

result = {"range": [scene.frame_start, scene.frame_end],
          "heights": [vertex.co.z for vertex in mesh.vertices], "frames": {}}
for frame in (scene.frame_start, scene.frame_end):
    scene.frame_set(frame)
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(os.path.abspath(f"background{frame}.bmp"))
    result["matrix"] = [list(row) for row in scene.camera.matrix_world]
    result["frames"][frame] = {
        track.value: world_to_camera_view(scene, scene.camera, vertex.co)[:2]
        for vertex, track in zip(mesh.vertices, mesh.attributes["track_id"].data)}
json.dump(result, open("seen.json", "w"))
"""


@pytest.mark.parametrize("awkward", [False, True], ids=["distorting lens", "off-centre non-square pixels"])
def test_through_blenders_camera_the_points_land_on_their_tracks(awkward):
    clip, script = sample("wide"), 'it\'s "a" 100%41 scène, in Latin-1 sc\udce8ne.py'
    if awkward:
        focal = float(re.search(r"data: *\[ *([^,]+)", sample("walk")[2].read_text())[1])
        ffmpeg(
            "-i",
            WALK,
            "-frames:v",
            60,
            "-vf",
            "crop=600:320:40:0,scale=450:320,setsar=4/3",
            "-crf",
            12,
            "clip.mp4",
        )
        Path("K.txt").write_text(f"{focal * 0.75} 0 209.5\n0 {focal} 179.5\n0 0 1\n")
        clip = ("clip.mp4", "--camera", "K.txt")
    lktrack(
        *clip,
        "--first-frame",
        1001,
        "--out",
        "tracks.csv",
        "--summary",
        "summary.json",
        f"--export=blender={script}",
    )
    blender("--python", Path(script).absolute(), "--python-expr", LOOK_THROUGH_THE_CAMERA)

    seen, lens, tracks = load("seen.json"), load("summary.json")["camera"], observations("tracks.csv")
    size = numbers(lens, "width height")
    assert seen["range"] == [1001, 1060]
    for frame, views in seen["frames"].items():
        plate = pixels_of(f"{Path(script).stem}_frames/frame_00{frame}.jpg").astype(int)
        assert np.abs(pixels_of(f"background{frame}.bmp") - plate).mean() < 2
        ids = [track for track in tracks[int(frame)] if str(track) in views]
        projected = (np.array([views[str(track)] for track in ids]) * (1, -1) + (0, 1)) * size - 0.5
        rays = undistorted([tracks[int(frame)][track] for track in ids], lens)
        misses = np.linalg.norm(projected - rays * numbers(lens, "fx fy") - numbers(lens, "cx cy"), axis=1)
        assert len(ids) > 300 and np.sqrt(np.mean(misses**2)) < 1 and np.median(misses) < 0.3

    camera_up, camera_height = seen["matrix"][2][1], seen["matrix"][2][3]
    heights = np.array(seen["heights"]) / camera_height
    assert camera_up > 0.9 and camera_height > 0
    assert np.mean(np.abs(heights) < 0.03) > 0.05 and np.mean(heights < -0.1) < 0.02


IMPORT_GLTF = """
import json, bpy, numpy
from bpy_extras.object_utils import world_to_camera_view
numpy.bool = bool  # Debian 12's importer is older than its NumPy.
scene = bpy.context.scene
scene.render.fps = 25
bpy.ops.import_scene.gltf(filepath="shot.glb")
camera, points = bpy.data.objects["lktrack camera"], bpy.data.objects["lktrack points"]
lens, render = camera.data, scene.render
render.resolution_x, render.resolution_y = lens["width"], lens["height"]
render.pixel_aspect_x = lens["pixel_aspect"]
result = {"size": [lens["width"], lens["height"]], "frames": {}}
for frame in range(lens["first_frame"], lens["last_frame"] + 1):
    scene.frame_set(frame)
    result["frames"][frame] = [world_to_camera_view(scene, camera, points.matrix_world @ vertex.co)[:2]
                               for vertex in points.data.vertices]
result["heights"] = [(points.matrix_world @ vertex.co).z for vertex in points.data.vertices]
result["camera_height"] = camera.matrix_world.translation.z
json.dump(result, open("seen.json", "w"))
"""


def test_blender_imports_gltf_with_lktracks_projection():
    lktrack(
        *film(first=1001, lost=(15,), fx=375, cx=300),
        "--overscan",
        "--fps",
        25,
        *OWN_FILES,
        "--export=gltf=shot.glb",
    )
    blender("--python-expr", IMPORT_GLTF)
    seen, own = load("seen.json"), own_shot(size=(680, 360))
    assert seen["size"] == [680, 360] and list(seen["frames"]) == [str(frame) for frame in range(1001, 1025)]
    for frame in own.cameras:
        projected = (np.array(seen["frames"][str(frame)]) * (1, -1) + (0, 1)) * own.size - 0.5
        assert np.linalg.norm(projected - own.pixels(frame, own.points), axis=1).max() < 0.1
    floor = np.array(seen["heights"])[[track % 2 == 0 for track in own.points]]
    assert np.abs(floor).max() < 0.01 * seen["camera_height"]
