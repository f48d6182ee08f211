"""Builds the camera, background and points of a clip solved by lktrack.

Run `blender --python THIS_FILE`, or open it in Blender's text editor and run it there.
Keep the folder of frames beside it.
"""

import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

import bpy

# A pose is frame, x, y, z, qw, qx, qy, qz, focal length in pixels.
# A point is x, y, z, red, green, blue, track id.
DATA: dict[str, Any] = {}
SENSOR_WIDTH = 36.0


def script_folder() -> Path:
    text = getattr(bpy.context.space_data, "text", None)
    return Path(bpy.path.abspath(text.filepath) if text else __file__).resolve().parent


def set_up_render(scene: Any) -> None:
    render = scene.render
    render.resolution_x, render.resolution_y = DATA["width"], DATA["height"]
    render.resolution_percentage = 100
    render.pixel_aspect_x = max(DATA["pixel_aspect"], 1)
    render.pixel_aspect_y = max(1 / DATA["pixel_aspect"], 1)
    render.fps = max(round(DATA["fps"]), 1)
    render.fps_base = render.fps / DATA["fps"]
    scene.frame_start, scene.frame_end = DATA["poses"][0][0], DATA["poses"][-1][0]


def add_camera(scene: Any) -> Any:
    width, height = DATA["width"], DATA["height"]
    lens = bpy.data.cameras.new("lktrack camera")
    lens.sensor_fit = "HORIZONTAL"
    lens.sensor_width = SENSOR_WIDTH
    lens.shift_x = (width / 2 - DATA["cx"] - 0.5) / width
    lens.shift_y = (DATA["cy"] + 0.5 - height / 2) / width / DATA["pixel_aspect"]
    lens.clip_start, lens.clip_end = DATA["depth"] / 100, DATA["depth"] * 1000
    lens.display_size = DATA["depth"] / 10
    camera = bpy.data.objects.new("lktrack camera", lens)
    scene.collection.objects.link(camera)
    camera.rotation_mode = "QUATERNION"
    for frame, *pose, focal in DATA["poses"]:
        camera.location, camera.rotation_quaternion = pose[:3], pose[3:]
        lens.lens = focal * SENSOR_WIDTH / width
        camera.keyframe_insert("location", frame=frame)
        camera.keyframe_insert("rotation_quaternion", frame=frame)
        lens.keyframe_insert("lens", frame=frame)
    return camera


def add_background(scene: Any, lens: Any) -> None:
    first = script_folder() / os.fsdecode(unquote_to_bytes(DATA["first_picture"]))
    if not first.exists():
        print(f"lktrack: {str(first)!r} is missing, so the camera has no background")
        return
    image = bpy.data.images.load(str(first))
    image.source = "SEQUENCE"
    background = lens.background_images.new()
    background.image, background.alpha = image, 1.0
    user = background.image_user
    user.frame_start, user.frame_offset = scene.frame_start, scene.frame_start - 1
    user.frame_duration = scene.frame_end - scene.frame_start + 1
    lens.show_background_images = True


def add_points(scene: Any) -> None:
    mesh = bpy.data.meshes.new("lktrack points")
    mesh.from_pydata([point[:3] for point in DATA["points"]], [], [])
    # Blender's colours are linear.
    colours = [(value / 255) ** 2.2 for point in DATA["points"] for value in (*point[3:6], 255)]
    mesh.attributes.new("colour", "FLOAT_COLOR", "POINT").data.foreach_set("color", colours)
    ids = [point[6] for point in DATA["points"]]
    mesh.attributes.new("track_id", "INT", "POINT").data.foreach_set("value", ids)
    scene.collection.objects.link(bpy.data.objects.new("lktrack points", mesh))


def build() -> None:
    scene = bpy.context.scene
    set_up_render(scene)
    scene.camera = add_camera(scene)
    add_background(scene, scene.camera.data)
    if DATA["points"]:
        add_points(scene)
    scene.frame_set(scene.frame_start)


build()
