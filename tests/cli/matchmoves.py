"""Reading the camera exports by each format's own rules, and lktrack's projection to hold them against."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import dukpy
import numpy as np
from program import load, numbers, pose_matrix, rows
from pxr import Usd, UsdGeom, UsdRender
from scipy.spatial.transform import Rotation

FLIP = np.diag([1.0, -1, -1, 1])


@dataclass
class Shot:
    """What a program makes of an export. Its world has y up, and its cameras have lktrack's axes."""

    name: str
    size: tuple
    fps: float
    points: dict  # {track id: position}
    cameras: dict  # {frame: (world-from-camera, fx, fy)}
    film_width: float | None = None

    def pixels(self, frame, tracks):
        matrix, *focal = self.cameras[frame]
        seen = (np.array([self.points[track] for track in tracks]) - matrix[:3, 3]) @ matrix[:3, :3]
        return np.where(
            seen[:, 2:] > 0, seen[:, :2] / seen[:, 2:] * focal + (np.array(self.size) - 1) / 2, np.nan
        )

    def miss(self, other):
        """The farthest that a point of this shot lands from where the other one sees it, in any frame."""
        assert self.cameras.keys() == other.cameras.keys() and self.size == other.size
        worst = []
        for frame in self.cameras:
            ours, theirs = self.pixels(frame, self.points), other.pixels(frame, self.points)
            inside = ((theirs >= 0) & (theirs < self.size)).all(1)
            assert inside.sum() > 20
            worst.append(np.linalg.norm(ours - theirs, axis=1)[inside].max())
        return np.max(worst)


def read_ply(path):
    header, body = Path(path).read_bytes().split(b"end_header\n", 1)
    kinds = {"float": "<f4", "uchar": "u1", "int": "<i4"}
    fields = [(name, kinds[kind]) for kind, name in re.findall(r"property (\w+) (\w+)", header.decode())]
    points = np.frombuffer(body, fields)
    assert f"element vertex {len(points)}\n" in header.decode()
    return {int(point["track_id"]): point for point in points}


OWN_FILES = ("--trajectory", "path.csv", "--summary", "summary.json", "--export", "ply=points.ply")


def own_shot(folder=Path(), size=None):
    """lktrack's own result in the trajectory's world, from OWN_FILES, as seen in a plate of this size."""
    lens = load(folder / "summary.json")["camera"]
    cameras = {
        int(row["frame"]): (
            pose_matrix(numbers(row, "tx ty tz"), numbers(row, "qx qy qz qw")),
            float(row["focal"]),
            float(row["focal"]) * lens["fy"] / lens["fx"],
        )
        for row in rows(folder / "path.csv")
        if row["status"] == "solved"
    }
    cloud = read_ply(folder / "points.ply") if (folder / "points.ply").exists() else {}
    points = {track: numbers(point, "x y z") for track, point in cloud.items()}
    return Shot("", size or (lens["width"], lens["height"]), 0, points, cameras)


def euler_pose(position, axes, degrees):
    """`axes` are in the order in which their turns are applied."""
    ordered = [degrees["xyz".index(axis)] for axis in axes]
    return pose_matrix(position, Rotation.from_euler(axes, ordered, degrees=True).as_quat())


def moved(matrix, ids, positions):
    return dict(zip(ids, np.reshape(positions, (-1, 3)) @ matrix[:3, :3].T + matrix[:3, 3], strict=True))


def read_usd(path):
    stage = Usd.Stage.Open(str(path))
    settings = UsdRender.Settings.GetStageRenderSettings(stage)
    camera = UsdGeom.Camera(stage.GetPrimAtPath(settings.GetCameraRel().GetTargets()[0]))
    size = tuple(settings.GetResolutionAttr().Get())
    upright = euler_pose((0, 0, 0), "xyz", (-90 * (UsdGeom.GetStageUpAxis(stage) == "Z"), 0, 0))
    cameras = {}
    for frame in camera.GetTimeSamples():
        view = camera.GetCamera(frame)
        projection = np.array(view.frustum.ComputeProjectionMatrix()).T
        assert not projection[:2, 2].any()
        fx, fy = np.diag(projection)[:2] * size / 2
        assert abs(fy / fx - settings.GetPixelAspectRatioAttr().Get()) < 1e-5
        cameras[frame] = (upright @ np.array(view.transform).T @ FLIP, fx, fy)
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode()) == (min(cameras), max(cameras))
    assert stage.GetFramesPerSecond() == stage.GetTimeCodesPerSecond()
    points = {}
    if cloud := UsdGeom.Points(stage.GetDefaultPrim().GetChild("points")):
        placement = upright @ np.array(cloud.ComputeLocalToWorldTransform(0)).T
        points = moved(placement, cloud.GetIdsAttr().Get(), cloud.GetPointsAttr().Get())
    film_width = camera.GetHorizontalApertureAttr().Get() * 100 * UsdGeom.GetStageMetersPerUnit(stage)
    name = stage.GetRootLayer().customLayerData["clip"]
    return Shot(name, size, stage.GetFramesPerSecond(), points, cameras, film_width)


def read_gltf(path):
    data = Path(path).read_bytes()
    _, version, total, length = np.frombuffer(data, "<u4", 4)
    assert (data[:4], version, total, length % 4) == (b"glTF", 2, len(data), 0)
    gltf, buffer = json.loads(data[20 : 20 + length]), data[28 + length :]

    def values(index):
        accessor = gltf["accessors"][index]
        view = gltf["bufferViews"][accessor["bufferView"]]
        floats = np.frombuffer(buffer, "<f4", view["byteLength"] // 4, view["byteOffset"])
        floats = floats.reshape(accessor["count"], -1).astype(float)
        assert (list(floats.min(0)), list(floats.max(0))) == (accessor["min"], accessor["max"])
        return floats

    lens, extras = gltf["cameras"][0]["perspective"], gltf["cameras"][0]["extras"]
    samplers, channels = gltf["animations"][0]["samplers"], gltf["animations"][0]["channels"]
    curves = {
        channel["target"]["path"]: values(samplers[channel["sampler"]]["output"]) for channel in channels
    }
    upright = pose_matrix((0, 0, 0), gltf["nodes"][0]["rotation"])
    size, cameras = (extras["width"], extras["height"]), {}
    for i, time in enumerate(values(samplers[0]["input"])[:, 0]):
        top = np.tan((curves["pointer"][i, 0] if "pointer" in curves else lens["yfov"]) / 2)
        matrix = upright @ pose_matrix(curves["translation"][i], curves["rotation"][i]) @ FLIP
        cameras[round(time * extras["fps"], 2)] = (
            matrix,
            size[0] / 2 / top / lens["aspectRatio"],
            size[1] / 2 / top,
        )
    points = {}
    for mesh in gltf.get("meshes", []):
        attributes = mesh["primitives"][0]["attributes"]
        points = moved(
            upright, values(attributes["_TRACK_ID"])[:, 0].astype(int), values(attributes["POSITION"])
        )
    return Shot(extras["clip"], size, extras["fps"], points, cameras, extras["film_width_mm"])


def tcl_substituted(text):
    """Only backslashes may be left for TCL to act on."""
    assert not re.search(r"[\[$]", re.sub(r"\\.", "", text))
    return re.sub(r"\\(.)", r"\1", text)


def nuke_nodes(path):
    """{class: knobs}, with the classes of each node's inputs as its knob `inputs`."""
    stack, variables, nodes = [], {}, {}
    statements = r"^(?:(\w+) \{\n((?: .*\n)*)\}|set (\w+) \[stack 0\]|push (\S+))\n"
    script = Path(path).read_text(encoding="utf-8")
    assert not re.sub(statements, "", script, flags=re.M)
    for kind, body, variable, pushed in re.findall(statements, script, re.M):
        if variable:
            variables["$" + variable] = stack[-1]
        elif pushed:
            stack.append(None if pushed == "0" else variables[pushed])
        else:
            nodes[kind] = dict(re.findall(r" (\w+) (.*)\n", body))
            nodes[kind]["inputs"] = [stack.pop() for _ in range(int(nodes[kind]["inputs"]))]
            stack.append(kind)
    return nodes


def read_nuke(path, ids):
    """Its cloud has no ids, so they are given in the order of the PLY file."""
    nodes = nuke_nodes(path)
    root, camera = nodes["Root"], nodes["Camera2"]
    assert nodes["ScanlineRender"]["inputs"] == [None, "Scene", "Camera2"] and camera["inputs"] == ["Axis2"]
    upright = euler_pose((0, 0, 0), "zxy", [float(angle) for angle in nodes["Axis2"]["rotate"][1:-1].split()])
    width, height, _, _, _, _, pixel_aspect = map(float, root["format"][1:].split()[:7])

    def curves(knob):
        keys = [
            re.findall(r" x(\d+) (\S+)", curve) for curve in re.findall(r"\{curve L([^}]*)\}", camera[knob])
        ]
        return {int(key[0][0]): [float(value) for _, value in key] for key in zip(*keys, strict=True)}

    positions, angles, focals, cameras = curves("translate"), curves("rotate"), curves("focal"), {}
    for frame, position in positions.items():
        # Nuke renders with the horizontal aperture and the format.
        fx = width * (focals[frame][0] if focals else float(camera["focal"])) / float(camera["haperture"])
        matrix = upright @ euler_pose(position, camera["rot_order"].lower(), angles[frame]) @ FLIP
        cameras[frame] = (matrix, fx, fx * pixel_aspect)
    assert abs(float(camera["haperture"]) / float(camera["vaperture"]) - width * pixel_aspect / height) < 1e-6
    assert (int(root["first_frame"]), int(root["last_frame"])) == (min(cameras), max(cameras))
    points = {}
    if "BakedPointCloud" in nodes:
        assert nodes["TransformGeo"]["inputs"] == ["BakedPointCloud", "Axis2"]
        assert nodes["Scene"]["inputs"] == ["TransformGeo"]
        count, *coordinates = map(float, nodes["BakedPointCloud"]["serializePoints"][1:-1].split())
        assert count == len(ids)
        points = moved(upright, ids, coordinates)
    assert re.fullmatch(r'"([^\\"{}<]|\\.)*"', camera["label"])
    name = tcl_substituted(tcl_substituted(camera["label"][1:-1])).replace("&lt;", "<").replace("&amp;", "&")
    return Shot(name, (width, height), float(root["fps"]), points, cameras, float(camera["haperture"]))


# As much of After Effects' object model as the script uses. It records what the script does.
AFTER_EFFECTS = """
var AutoOrientType = {NO_AUTO_ORIENT: "off"}, made = {layers: []};
function Group() {}
Group.prototype = {
  property: function (name) { return this[name] = this[name] || new Group(); },
  setValue: function (value) { this.value = value; },
  setValuesAtTimes: function (times, values) { this.times = times; this.values = values; }
};
function addLayer(name) {
  var layer = new Group();
  layer.name = name;
  made.layers.push(layer);
  return layer;
}
var app = {beginUndoGroup: function () {}, endUndoGroup: function () {}, project: {items: {
  addComp: function (name, width, height, aspect, duration, fps) {
    made.settings = [name, width, height, aspect, duration, fps];
    return made.comp = {displayStartFrame: 0, frameDuration: 1 / fps, openInViewer: function () {},
                        layers: {addNull: addLayer, addCamera: addLayer}};
  }}}};
"""


def read_after_effects(path):
    script = Path(path).read_text(encoding="ascii")
    made = json.loads(dukpy.evaljs(AFTER_EFFECTS + script + "JSON.stringify(made)"))
    name, width, height, pixel_aspect, duration, fps = made["settings"]
    *nulls, camera = made["layers"]
    assert camera["autoOrient"] == "off" and all(null["threeDLayer"] for null in nulls)
    unit = float(re.search(r"is (\S+) pixels", made["comp"]["comment"])[1])

    def place(position):
        return (np.array(position) - (width / 2, height / 2, 0)) * (pixel_aspect, 1, 1) / unit

    positions, orientations = (
        camera["ADBE Transform Group"][f"ADBE {key}"] for key in ("Position", "Orientation")
    )
    zooms, cameras = camera["ADBE Camera Options Group"]["ADBE Camera Zoom"], {}
    assert positions["times"] == orientations["times"] == zooms["times"] and zooms["times"][-1] < duration
    for i, time in enumerate(zooms["times"]):
        matrix = FLIP @ euler_pose(place(positions["values"][i]), "zyx", orientations["values"][i])
        frame = round(made["comp"]["displayStartFrame"] + time * fps, 4)
        cameras[frame] = (matrix, zooms["values"][i] / pixel_aspect, zooms["values"][i])
    ids = [int(null["name"].removeprefix("track ")) for null in nulls]
    points = moved(
        FLIP, ids, [place(null["ADBE Transform Group"]["ADBE Position"]["value"]) for null in nulls]
    )
    return Shot(name, (width, height), fps, points, cameras)


EXPORTS = [
    f"--export={export}" for export in ("usd=shot.usda", "gltf=shot.glb", "ae=shot.jsx", "nuke=shot.nk")
]


def read_exports(own, folder=Path()):
    return [
        read_usd(folder / "shot.usda"),
        read_gltf(folder / "shot.glb"),
        read_nuke(folder / "shot.nk", list(own.points)),
        read_after_effects(folder / "shot.jsx"),
    ]
