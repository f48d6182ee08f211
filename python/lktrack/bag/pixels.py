"""Turns Image and CompressedImage messages into gray or RGB arrays of 8 or 16 bits."""

import io
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, JpegImagePlugin, PngImagePlugin

from .problems import Unreadable, cause_of

Pixels = NDArray[Any]
MAX_SIDE = 8192

# Where the luma of a pair of pixels starts, and where their U and V are.
_YUV = {"yuv422": (1, 0, 2), "uyvy": (1, 0, 2), "yuv422_yuy2": (0, 1, 3), "yuyv": (0, 1, 3)}
# OpenCV's type names say nothing of the channels, so they get OpenCV's order.
_ALIASES = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc1": "mono16", "16uc3": "bgr16"}
_CHANNELS = {"mono": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}
_BAYER = "bayer_(rggb|bggr|gbrg|grbg)"


def decode(message: Any, colour: bool) -> Pixels:
    """With `colour`, an image that has colours keeps them. Otherwise the result is gray."""
    pixels = (
        _decode_compressed(message, colour) if hasattr(message, "format") else _decode_raw(message, colour)
    )
    if colour or pixels.ndim == 2:
        return pixels
    if pixels.dtype == np.uint8:
        return np.asarray(Image.fromarray(pixels).convert("L"))
    return _rounded(pixels @ np.array([0.299, 0.587, 0.114], np.float32), pixels.dtype)


def plain_jpeg(message: Any) -> bytes | None:
    """The message's JPEG file, if any other program would see the same picture in it."""
    if not hasattr(message, "format") or _compressed_mosaic(message):
        return None
    data: bytes = message.data.tobytes()
    return data if data.startswith(b"\xff\xd8") and b"Exif\0" not in data else None


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    if pixels.ndim == 3:
        return np.dstack([resized(pixels[..., channel], width, height) for channel in range(3)])
    image = Image.fromarray(pixels.astype(np.float32)).resize((width, height), Image.Resampling.BILINEAR)
    return _rounded(np.asarray(image), pixels.dtype)


def _check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise Unreadable(f"the image is {width}x{height}, but a side must have 1 to {MAX_SIDE} pixels")


def _decode_raw(message: Any, colour: bool) -> Pixels:
    _check_size(message.width, message.height)
    encoding = _ALIASES.get(message.encoding.lower(), message.encoding.lower())
    if encoding in _YUV:
        return _from_yuv(_samples(message, 2, 1).reshape(message.height, -1), encoding, colour)
    match = re.fullmatch(f"(mono|rgba?|bgra?|{_BAYER})(8|16)", encoding)
    if not match:
        raise Unreadable(
            f"the encoding {message.encoding[:40]!r} is not supported; "
            "lktrack reads mono, RGB, BGR, Bayer and YUV 4:2:2 images"
        )
    layout, pattern, bits = match.groups()
    samples = _samples(message, _CHANNELS.get(layout, 1), int(bits) // 8)
    if pattern:
        return _from_bayer(samples[..., 0], pattern, colour)
    if layout == "mono":
        return samples[..., 0]
    return samples[..., :3] if layout.startswith("rgb") else samples[..., 2::-1]


def _samples(message: Any, channels: int, depth: int) -> Pixels:
    """The values by row, column and channel, without the rows' padding and in this machine's byte order."""
    row = message.width * channels * depth
    if message.step < row or len(message.data) != message.step * message.height:
        raise Unreadable(
            f"{len(message.data)} bytes in rows of {message.step} do not make "
            f"a {message.width}x{message.height} {message.encoding} image"
        )
    rows = np.ascontiguousarray(message.data.reshape(message.height, message.step)[:, :row])
    values: Pixels = rows.view(f"{'>' if message.is_bigendian else '<'}u{depth}")
    return values.astype(f"=u{depth}", copy=False).reshape(message.height, message.width, channels)


def _from_yuv(rows: Pixels, encoding: str, colour: bool) -> Pixels:
    first_luma, first_u, first_v = _YUV[encoding]
    luma = rows[:, first_luma::2]
    if luma.shape[1] % 2:
        raise Unreadable(f"a {encoding} image cannot have the odd width {luma.shape[1]}")
    if not colour:
        return luma
    y = 1.164 * (luma.astype(np.float32) - 16)  # BT.601 with limited range, as in cv_bridge.
    u, v = (rows[:, first::4].repeat(2, axis=1).astype(np.float32) - 128 for first in (first_u, first_v))
    return _rounded(np.dstack([y + 1.596 * v, y - 0.392 * u - 0.813 * v, y + 2.017 * u]), rows.dtype)


def _from_bayer(mosaic: Pixels, pattern: str, colour: bool) -> Pixels:
    if not colour:  # At every pixel of every pattern, the kernel gives (R + 2G + B) / 4.
        return _rounded(_smoothed(mosaic), mosaic.dtype)
    planes = []
    for name in "rgb":
        is_known = np.zeros(mosaic.shape, bool)
        for place in range(4):
            is_known[place // 2 :: 2, place % 2 :: 2] = pattern[place] == name
        planes.append(np.where(is_known, mosaic, _smoothed(mosaic * is_known) * (4 / pattern.count(name))))
    return _rounded(np.dstack(planes), mosaic.dtype)


def _smoothed(plane: Pixels) -> Pixels:
    """Applies [1 2 1] / 4 both ways. Mirroring at the edges keeps the Bayer pattern."""
    padded = np.pad(plane.astype(np.float32), 1, mode="reflect")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    smooth: Pixels = (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16
    return smooth


def _rounded(values: Pixels, dtype: np.dtype[Any]) -> Pixels:
    rounded: Pixels = np.clip(np.rint(values), 0, np.iinfo(dtype).max).astype(dtype)
    return rounded


def _compressed_mosaic(message: Any) -> str | None:
    """The Bayer pattern. A format is the camera's encoding, then `; jpeg compressed` and the stored one."""
    match = re.match(_BAYER, message.format)
    return match[1] if match and not re.search("compressed (bgr|rgb)", message.format) else None


def _decode_compressed(message: Any, colour: bool) -> Pixels:
    data = message.data.tobytes()
    pattern = _compressed_mosaic(message)
    if not data.startswith((b"\xff\xd8", b"\x89PNG")):
        raise Unreadable(f"the data of the format {message.format[:60]!r} is neither JPEG nor PNG")
    # Unlike Image.open, these leave the check of the size to the caller.
    reader = JpegImagePlugin.JpegImageFile if data[0] == 0xFF else PngImagePlugin.PngImageFile
    try:
        with reader(io.BytesIO(data)) as image:
            _check_size(*image.size)
            if not colour:
                image.draft("L", image.size)  # A JPEG then gives its luma, and skips the rest.
            if image.mode.startswith("I"):
                pixels = np.asarray(image).astype(np.uint16)
            else:
                pixels = np.asarray(image.convert("L" if image.mode in ("1", "L", "LA") else "RGB"))
    except (OSError, SyntaxError, ValueError) as error:
        raise Unreadable(f"the compressed image is broken: {cause_of(error)}") from error
    return _from_bayer(pixels, pattern, colour) if pattern and pixels.ndim == 2 else pixels
