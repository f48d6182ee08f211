"""OpenCV's pyramidal Lucas-Kanade call, on lktrack's kernels."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from .errors import UsageError
from .process import claim_process

OPTFLOW_USE_INITIAL_FLOW = 4
OPTFLOW_LK_GET_MIN_EIGENVALS = 8
TERM_CRITERIA_COUNT = TERM_CRITERIA_MAX_ITER = 1
TERM_CRITERIA_EPS = 2

# One of cv2's eigenvalues, in (gray levels a pixel)².
_EIGENVALUE_UNIT = 1024


def calcOpticalFlowPyrLK(
    prevImg: NDArray[Any],
    nextImg: NDArray[Any],
    prevPts: NDArray[Any],
    nextPts: NDArray[Any] | None,
    status: NDArray[Any] | None = None,
    err: NDArray[Any] | None = None,
    winSize: Sequence[int] | None = (21, 21),
    maxLevel: int | None = 3,
    criteria: tuple[int, int, float] | None = (TERM_CRITERIA_COUNT | TERM_CRITERIA_EPS, 30, 0.01),
    flags: int | None = 0,
    minEigThreshold: float | None = 1e-4,
    *,
    tracker: str | int = "auto",
) -> tuple[NDArray[np.float32], NDArray[np.uint8], NDArray[np.float32]]:
    """Follows points from one picture to the next, with the arguments and results of cv2's function.

    Args:
        prevImg, nextImg: uint8 pictures of one shape, with 1 to 4 channels.
        prevPts: float32 points (x, y), shaped (N, 2), (N, 1, 2) or (1, N, 2).
        nextPts: None, or the first guesses under OPTFLOW_USE_INITIAL_FLOW.
        status, err: None, or arrays to fill. Like nextPts, they are filled only if they fit.
        winSize: The window's width and height, each from 3 to 127.
        maxLevel: The coarsest level of the pyramid. 0 is the picture itself.
        criteria: Which limits count, the most iterations on a level, and the step that ends them.
        flags: OPTFLOW_USE_INITIAL_FLOW and OPTFLOW_LK_GET_MIN_EIGENVALS.
        minEigThreshold: A point whose window has less texture than this is not found.
        tracker: The OpenCL device: auto, gpu, cpu or an index.

    Returns:
        The new points in the shape of prevPts, then `status` and `err`, both (N, 1). `status` is 1 for a
        point that was found. `err` is the mean absolute difference of its two windows, or its eigenvalue
        under OPTFLOW_LK_GET_MIN_EIGENVALS. Without points, all three are None, as in cv2.

    Raises:
        UsageError: An argument is wrong.
        DeviceError: There is no such device, or it has failed.
    """
    pictures = _picture("prevImg", prevImg), _picture("nextImg", nextImg)
    starts = guesses = _points("prevPts", prevPts)
    shape = prevPts.shape if prevPts.ndim == 3 and prevPts.shape[2] == 2 else starts.shape
    flags = 0 if flags is None else _integer("flags", flags)
    if flags & OPTFLOW_USE_INITIAL_FLOW and len(starts) > 0:
        guesses = _points("under OPTFLOW_USE_INITIAL_FLOW, nextPts", nextPts)
        if len(guesses) != len(starts):
            raise UsageError(
                f"nextPts must have a guess for each of {len(starts)} points, not {len(guesses)}"
            )
        shape = np.asarray(nextPts).shape

    rows = np.empty((len(starts), 4), np.float32)
    rows[:, :2], rows[:, 2:] = starts, guesses
    claim_process()
    _core.follow_pair(
        *pictures,
        rows,
        _window(winSize),
        3 if maxLevel is None else _integer("maxLevel", maxLevel),
        *_limits(criteria),
        _EIGENVALUE_UNIT * (1e-4 if minEigThreshold is None else _number("minEigThreshold", minEigThreshold)),
        str(tracker),
    )
    if len(rows) == 0:
        return None, None, None  # type: ignore[return-value]  # cv2's stubs leave this case out too.

    difference, eigenvalue = rows[:, 2:3], rows[:, 3:]
    errors = (
        eigenvalue / _EIGENVALUE_UNIT if flags & OPTFLOW_LK_GET_MIN_EIGENVALS else np.maximum(difference, 0)
    )
    columns = (len(rows), 1), (1, len(rows)), (len(rows),)
    return (
        _deliver(rows[:, :2].copy().reshape(shape), nextPts, [shape]),
        _deliver((difference >= 0).astype(np.uint8), status, columns),
        _deliver(errors, err, columns),
    )


def _describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} of shape {value.shape}"
    return "None" if value is None else type(value).__name__


def _picture(name: str, value: object) -> NDArray[np.uint8]:
    if not isinstance(value, np.ndarray) or value.dtype != np.uint8 or value.ndim not in (2, 3):
        raise UsageError(f"{name} must be a uint8 array of 2 or 3 dimensions, not {_describe(value)}")
    return value if value.ndim == 3 else value[:, :, None]


def _points(name: str, value: object) -> NDArray[np.float32]:
    if isinstance(value, np.ndarray) and value.dtype == np.float32:
        match value.shape:
            case (2,) | (_, 2) | (_, 1, 2) | (1, _, 2) | (_, 2, 1):
                return np.asarray(value).reshape(-1, 2)
    raise UsageError(f"{name} must be a float32 array of shape (N, 2) or (N, 1, 2), not {_describe(value)}")


def _integer(name: str, value: Any) -> int:
    try:
        if abs(operator.index(value)) < 2**31:
            return operator.index(value)
    except TypeError:
        pass
    raise UsageError(f"{name} must be an integer of 32 bits, not {value!r}")


def _number(name: str, value: object) -> float:
    if not isinstance(value, int | float | np.integer | np.floating):
        raise UsageError(f"{name} must be a number, not {value!r}")
    return float(value)


def _window(size: Any) -> tuple[int, int]:
    try:
        width, height = (21, 21) if size is None else size
    except (TypeError, ValueError):
        raise UsageError(f"winSize must be (width, height), not {size!r}") from None
    return _integer("winSize's width", width), _integer("winSize's height", height)


def _limits(criteria: Any) -> tuple[int, float]:
    """As in cv2, a limit that is not chosen keeps its default, and one that is chosen is clamped."""
    try:
        chosen, count, step = (0, 0, 0) if criteria is None else criteria
    except (TypeError, ValueError):
        raise UsageError(f"criteria must be (type, maxCount, epsilon), not {criteria!r}") from None
    chosen = _integer("the type of criteria", chosen)
    count, step = _integer("the maxCount of criteria", count), _number("the epsilon of criteria", step)
    return (
        min(max(count, 0), 100) if chosen & TERM_CRITERIA_COUNT else 30,
        min(max(step, 0.0), 10.0) if chosen & TERM_CRITERIA_EPS else 0.01,
    )


def _deliver(result: NDArray[Any], given: object, shapes: Sequence[tuple[int, ...]]) -> NDArray[Any]:
    """The caller's own array with the result in it, if it fits."""
    if not isinstance(given, np.ndarray) or not given.flags.writeable:
        return result
    if given.dtype != result.dtype or given.shape not in shapes:
        return result
    given[...] = result.reshape(given.shape)
    return given
