"""Renders the tutorial's 3D pictures. tutorial-pictures.sh runs it inside Blender, in its working folder."""

import json
import struct
import sys
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector  # type: ignore[import-not-found]

Colour = tuple[float, ...]
ORANGE = (1.0, 0.25, 0.02, 1.0)
TETRAHEDRON = ((1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1))


def add_object(data: Any) -> Any:
    thing = bpy.data.objects.new(data.name, data)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def glowing(colour: Colour | None = None) -> Any:
    """A material that needs no light: of this colour, or of the mesh's `colour` attribute."""
    material = bpy.data.materials.new("glow")
    material.use_nodes = True
    tree = material.node_tree
    if colour:
        source = tree.nodes.new("ShaderNodeRGB")
        source.outputs["Color"].default_value = colour
    else:
        source = tree.nodes.new("ShaderNodeAttribute")
        source.attribute_name = "colour"
    tree.links.new(source.outputs["Color"], tree.nodes["Material Output"].inputs["Surface"])
    return material


def draw_points(points: list[tuple[Any, Colour]], size: float) -> None:
    """Bare vertices do not show in a render, so each point becomes a small solid."""
    mesh = bpy.data.meshes.new("dots")
    corners = [position + size * Vector(corner) for position, _ in points for corner in TETRAHEDRON]
    faces = [[4 * i + k for k in range(4) if k != far] for i in range(len(points)) for far in range(4)]
    mesh.from_pydata(corners, [], faces)
    colours = [value for _, colour in points for value in colour * 4]
    mesh.attributes.new("colour", "FLOAT_COLOR", "POINT").data.foreach_set("color", colours)
    mesh.materials.append(glowing())
    add_object(mesh)


def draw_cameras(poses: list[Any], size: float) -> None:
    """A wire pyramid for each world-from-camera matrix. Such a camera looks along -z."""
    curve = bpy.data.curves.new("cameras", "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", size / 35
    for pose in poses:
        signs = ((1, 1), (1, -1), (-1, -1), (-1, 1))
        rim = [pose @ (size * Vector((0.64 * x, 0.36 * y, -1))) for x, y in signs]
        for i, corner in enumerate(rim):
            for other in (rim[i - 1], pose.translation):
                line = curve.splines.new("POLY")
                line.points.add(1)
                line.points[0].co, line.points[1].co = corner.to_4d(), other.to_4d()
    curve.materials.append(glowing(ORANGE))
    add_object(curve)


def look_from(eye: Any, target: Any, lens_mm: float) -> None:
    scene = bpy.context.scene
    scene.camera = add_object(bpy.data.cameras.new("outside"))
    scene.camera.location, scene.camera.data.lens = eye, lens_mm
    scene.camera.rotation_euler = (target - eye).to_track_quat("-Z", "Y").to_euler()
    scene.render.resolution_x, scene.render.resolution_y = 900, 520


def render(name: str, sky: Colour = (0.006, 0.008, 0.012, 1.0)) -> None:
    scene = bpy.context.scene
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = sky
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 12, False, 1
    scene.render.filepath = str(Path(f"{name}.png").absolute())
    bpy.ops.render.render(write_still=True)


def render_scene() -> None:
    """The exported Blender scene from outside, with the camera at every eleventh frame."""
    scene, mesh = bpy.context.scene, bpy.data.objects["lktrack points"].data
    colours = [tuple(entry.color) for entry in mesh.attributes["colour"].data]
    draw_points([(vertex.co, colour) for vertex, colour in zip(mesh.vertices, colours, strict=True)], 0.03)
    poses = []
    for frame in range(scene.frame_start, scene.frame_end + 1, 11):
        scene.frame_set(frame)
        poses.append(scene.camera.matrix_world.copy())
    draw_cameras(poses, 0.25)
    look_from(Vector((5.5, -5.5, 5.5)), Vector((1.4, 4.2, 1.3)), 34)
    render("scene")


def render_monkey() -> None:
    """An object on the dark box, through the solved camera, without a background."""
    scene = bpy.context.scene
    bpy.ops.mesh.primitive_monkey_add(size=0.6, location=(1.1, 4.2, 1.15))
    material = bpy.data.materials.new("orange")
    material.diffuse_color = ORANGE
    bpy.context.object.data.materials.append(material)
    sun = add_object(bpy.data.lights.new("sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 3, (0.9, 0.4, 0)
    scene.render.film_transparent = True
    for frame in (scene.frame_start, scene.frame_end):
        scene.frame_set(frame)
        render(f"monkey{frame}", sky=(0.25, 0.25, 0.25, 1.0))


def render_dataset() -> None:
    """The cameras and points of the nerfstudio export, read back from its files."""
    frames = json.loads(Path("scene/transforms.json").read_text())["frames"]
    poses = [Matrix(frame["transform_matrix"]) for frame in frames]
    # The cameras go once round the room, so the mean of their y axes points up.
    up = sum((pose.col[1].xyz for pose in poses), Vector())
    centre = sum((pose.translation for pose in poses), Vector()) / len(poses)
    radius = (poses[0].translation - centre).length
    turn = up.rotation_difference(Vector((0, 0, 1))).to_matrix().to_4x4()
    level = Matrix.Scale(1 / radius, 4) @ turn @ Matrix.Translation(-centre)

    body = Path("scene/sparse_pc.ply").read_bytes().split(b"end_header\n", 1)[1]
    points = [
        (level @ Vector(row[:3]), (*((value / 255) ** 2.2 for value in row[6:9]), 1.0))
        for row in struct.iter_unpack("<6f3Bi", body)
    ]
    draw_points(points, 0.006)
    draw_cameras([(level @ pose).normalized() for pose in poses], 0.08)
    look_from(Vector((0.9, -3.4, 4.2)), Vector((0, -0.2, -0.2)), 32)
    render("dataset")


for default in ("Cube", "Light"):
    bpy.data.objects.remove(bpy.data.objects[default])
{"scene": render_scene, "monkey": render_monkey, "dataset": render_dataset}[sys.argv[-1]]()
