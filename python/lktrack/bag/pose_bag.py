"""Writes a camera path as a recording of PoseStamped messages."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from rosbags import rosbag1, rosbag2

from .recording import message_types, storage_files
from .stamps import SECOND

POSE = "geometry_msgs/msg/PoseStamped"
FILE_EXTENSIONS = (".bag", ".mcap", ".db3")


def write_pose_bag(path: Path, trajectory: NDArray[Any], stamps: Sequence[int]) -> None:
    """Writes a new file of the kind that the extension names, or else a ROS 2 folder.

    `stamps` has the time of each row in nanoseconds, which the rows' own times are too coarse for.
    """
    if max(stamps) >= 2**31 * SECOND:
        raise ValueError(f"the time {max(stamps) // SECOND} s is too late for a ROS stamp")
    extension = path.suffix.lower()
    is_ros1 = extension == ".bag"
    folder = path.with_name(path.name + ".folder") if extension in FILE_EXTENSIONS else path
    plugin = rosbag2.StoragePlugin.MCAP if extension == ".mcap" else rosbag2.StoragePlugin.SQLITE3
    writer = rosbag1.Writer(path) if is_ros1 else rosbag2.Writer(folder, version=8, storage_plugin=plugin)
    store = message_types(is_ros1)
    serialize = store.serialize_ros1 if is_ros1 else store.serialize_cdr
    is_split = len(set(trajectory["segment"][trajectory["status"] == "solved"])) > 1
    with writer:
        connections = {}
        for row, stamp in zip(trajectory, stamps, strict=True):
            if row["status"] != "solved":
                continue
            ending = f"_{row['segment']}" if is_split else ""
            if ending not in connections:
                connections[ending] = writer.add_connection(f"/lktrack/pose{ending}", POSE, typestore=store)
            pose = _pose(row, stamp, f"lktrack_world{ending}", is_ros1)
            writer.write(connections[ending], stamp, serialize(pose, POSE))
    if not is_ros1 and folder != path:
        storage_files(folder)[0].rename(path)


def _pose(row: Any, stamp: int, frame_id: str, is_ros1: bool) -> Any:
    types: dict[str, Any] = message_types(is_ros1).types
    time = types["builtin_interfaces/msg/Time"](*divmod(stamp, SECOND))
    sequence = {"seq": int(row["frame"])} if is_ros1 else {}
    position = types["geometry_msgs/msg/Point"](*(float(row[name]) for name in ("tx", "ty", "tz")))
    turn = types["geometry_msgs/msg/Quaternion"](*(float(row[name]) for name in ("qx", "qy", "qz", "qw")))
    header = types["std_msgs/msg/Header"](stamp=time, frame_id=frame_id, **sequence)
    return types[POSE](header, types["geometry_msgs/msg/Pose"](position, turn))
