"""Writes recordings for the tests, and reads them back through lktrack."""

import io
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from lktrack.bag.frames import FrameOptions, Frames
from lktrack.bag.positions import FrameRange
from lktrack.bag.problems import Notes
from lktrack.bag.recording import Recording
from lktrack.bag.topics import choose_images

START = 1_700_000_000_123_456_789
STEP = 33_333_333
DELAY = 7_000_000  # From the header's stamp to the recorder's.
IMAGES, INFO = "/cam/image_raw", "/cam/camera_info"
FOCAL = 502.299384678 / 2  # Of clips.small_frames().
STORES = {True: get_typestore(Stores.ROS1_NOETIC), False: get_typestore(Stores.ROS2_HUMBLE)}


def stamp(number):
    return START + number * STEP


class Messages:
    """Makes the messages of ROS 1 or ROS 2."""

    def __init__(self, is_ros1=False):
        self.is_ros1, self.types = is_ros1, STORES[is_ros1].types

    def header(self, time, frame_id):
        when = self.types["builtin_interfaces/msg/Time"](*divmod(time, 10**9))
        return self.types["std_msgs/msg/Header"](*[0] * self.is_ros1, when, frame_id)

    def raw(self, pixels, time=START, encoding="mono8", padding=0, frame_id="cam"):
        height, width = pixels.shape[:2]
        rows = np.frombuffer(pixels.tobytes(), np.uint8).reshape(height, -1)
        rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=99)
        fields = height, width, encoding, int(pixels.dtype.byteorder == ">"), rows.shape[1], rows.ravel()
        return self.types["sensor_msgs/msg/Image"](self.header(time, frame_id), *fields)

    def compressed(self, pixels, time=START, kind="png", text=None):
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, kind, quality=95, compress_level=1)
        data = np.frombuffer(file.getvalue(), np.uint8)
        return self.types["sensor_msgs/msg/CompressedImage"](self.header(time, "cam"), text or kind, data)

    def info(self, focal=FOCAL, size=(320, 180), model="plumb_bob", d=(0,) * 5, **more):
        cx, cy = (size[0] - 1) / 2, (size[1] - 1) / 2
        k = np.array([focal, 0, cx, 0, focal, cy, 0, 0, 1])
        rectified = more.get("rectified", focal)
        p = np.array([rectified, 0, cx, 0, 0, rectified, cy, 0, 0, 0, 1, 0])
        x, y, width, height = more.get("roi", (0, 0, 0, 0))
        roi = self.types["sensor_msgs/msg/RegionOfInterest"](x, y, height, width, False)
        header, bins = self.header(START, more.get("frame_id", "cam")), more.get("bins", 0)
        fields = size[1], size[0], model, np.array(d, float), k, np.eye(3).ravel(), p, bins, bins, roi
        return self.types["sensor_msgs/msg/CameraInfo"](header, *fields)


def write(path, rows, compression=None, chunk=None):
    """`rows` are (topic, time received, message). The name's ending chooses ROS 1, MCAP or SQLite.

    Returns the bag, or the folder of a ROS 2 recording.
    """
    path = Path(path)
    is_ros1, is_mcap = path.name.endswith("bag"), path.name.endswith("mcap")
    if is_ros1:
        writer = rosbag1.Writer(path)
        writer.chunk_threshold = chunk or writer.chunk_threshold
        if compression:
            writer.set_compression(writer.CompressionFormat[compression.upper()])
    else:
        plugin = rosbag2.StoragePlugin.MCAP if is_mcap else rosbag2.StoragePlugin.SQLITE3
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        if compression:
            writer.set_compression(
                rosbag2.CompressionMode[compression.upper()], rosbag2.CompressionFormat.ZSTD
            )
    store, connections = STORES[is_ros1], {}
    serialize = store.serialize_ros1 if is_ros1 else store.serialize_cdr
    with writer:
        for number, (topic, received, message) in enumerate(rows):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
            writer.write(connections[topic], received, serialize(message, message.__msgtype__))
            if chunk and is_mcap and number % 4 == 3:
                writer.storage.close_chunk()  # Its own size for a chunk cannot be set.
    return path


def clip(path, frames, info=None, topic=IMAGES, kind=None, **options):
    """A camera's recording. `info` has the arguments of Messages.info, or is None for no calibration."""
    make = Messages(str(path).endswith("bag"))

    def rows():
        for number, frame in enumerate(frames):
            time = stamp(number)
            yield topic, time + DELAY, make.compressed(frame, time, kind) if kind else make.raw(frame, time)
            if info is not None:
                yield INFO, time + DELAY + 1, make.info(**info)

    return write(path, rows(), **options)


def storage(recording):
    """The file that holds the messages."""
    return recording if recording.is_file() else next(f for f in recording.iterdir() if f.suffix != ".yaml")


def read(path, start=None, end=None, **options):
    """The frames of the only image topic, and the notes on them."""
    notes = Notes()
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Recording(Path(path), Path(scratch), notes)) as bag,
    ):
        frames = Frames(
            bag, choose_images(bag, None), FrameOptions(FrameRange(start, end, 0), **options), notes
        )
        found = list(frames.read({}))
        frames.conclude()
    return found, notes


def noise(count, height=48, width=64):
    return np.random.default_rng(1).integers(0, 256, (count, height, width), np.uint8)
