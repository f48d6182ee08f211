"""What all kinds of recording hold, and the bounded reading that their records need."""

import bz2
import io
import sys
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

import lz4.frame  # type: ignore[import-untyped]

from .problems import Unreadable, cause_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["zstd"]

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
CAMERA_TYPES = (IMAGE, COMPRESSED_IMAGE, CAMERA_INFO)
IMU = "sensor_msgs/msg/Imu"
NAV_SAT_FIX = "sensor_msgs/msg/NavSatFix"
USEFUL_TYPES = (*CAMERA_TYPES, IMU, NAV_SAT_FIX)

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAX_RECORD = 1 << 30

_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "bz2": bz2.BZ2Decompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "zstd": zstd.ZstdDecompressor,
}


class Topic(NamedTuple):
    name: str
    type: str


class Message(NamedTuple):
    topic: Topic
    received: int  # When the recorder got it, in nanoseconds.
    data: bytes


def bytes_left(file: BinaryIO) -> int:
    here = file.tell()
    end = file.seek(0, io.SEEK_END)
    file.seek(here)
    return end - here


def read_up_to(file: BinaryIO, size: int) -> bytes:
    """Reads what there is of a record whose length cannot be trusted."""
    size = min(size, bytes_left(file))
    if size > MAX_RECORD:
        raise Unreadable("a record is larger than the limit of 1 GB")
    return file.read(size)


def read_exactly(file: BinaryIO, size: int) -> bytes:
    if size > bytes_left(file):
        raise Unreadable("a record is incomplete")
    return read_up_to(file, size)


def read_number(file: BinaryIO, size: int) -> int:
    return int.from_bytes(read_exactly(file, size), "little")


def read_counted(file: BinaryIO) -> bytes:
    """Reads bytes that follow their own 32-bit length."""
    return read_exactly(file, read_number(file, 4))


def expand(data: bytes, compression: str) -> bytes:
    """Decompresses a chunk or a message. One that is cut off gives its beginning."""
    if compression in ("", "none"):
        return data
    if compression not in _DECOMPRESSORS:
        raise Unreadable(f"the compression {compression[:20]!r} is unknown")
    decompressor = _DECOMPRESSORS[compression]()
    whole = io.BytesIO()
    try:
        while not decompressor.eof and (piece := decompressor.decompress(data, 1 << 22)):
            data = b""
            whole.write(piece)
            if whole.tell() > MAX_RECORD:
                raise Unreadable("a record expands past the limit of 1 GB")
    except (OSError, RuntimeError, zstd.ZstdError) as error:
        raise Unreadable(f"{compression} data is broken: {cause_of(error)}") from error
    return whole.getvalue()
