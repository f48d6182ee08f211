"""Follows the features of a video, and works out how the camera moved.

    result = lktrack.track("clip.mp4")
    result.trajectory["tx"], result.points, result.export("colmap", "scene")

The options of each job are keywords, with the command line's names and `_` for `-`.
"""

try:
    from . import _core
except ImportError as error:
    if "libOpenCL" not in str(error):
        raise
    raise ImportError(
        "lktrack needs OpenCL, and libOpenCL.so.1 is missing; install ocl-icd-libopencl1 with your GPU's "
        "OpenCL driver, or pocl-opencl-icd to run on the CPU"
    ) from error

from .errors import (
    Cancelled,
    DeviceError,
    Error,
    GateError,
    InputError,
    InternalError,
    JobWarning,
    OutputError,
    UsageError,
)
from .jobs import follow, plane, solve, stabilize, track
from .optical_flow import (
    OPTFLOW_LK_GET_MIN_EIGENVALS,
    OPTFLOW_USE_INITIAL_FLOW,
    TERM_CRITERIA_COUNT,
    TERM_CRITERIA_EPS,
    TERM_CRITERIA_MAX_ITER,
    calcOpticalFlowPyrLK,
)
from .options import OptionInfo, describe_options
from .results import FollowResult, PlaneResult, Report, Result
from .session import Session

__version__: str = _core.version
__all__ = [
    "Cancelled",
    "DeviceError",
    "Error",
    "FollowResult",
    "GateError",
    "InputError",
    "InternalError",
    "JobWarning",
    "OPTFLOW_LK_GET_MIN_EIGENVALS",
    "OPTFLOW_USE_INITIAL_FLOW",
    "OptionInfo",
    "OutputError",
    "PlaneResult",
    "Report",
    "Result",
    "Session",
    "TERM_CRITERIA_COUNT",
    "TERM_CRITERIA_EPS",
    "TERM_CRITERIA_MAX_ITER",
    "UsageError",
    "calcOpticalFlowPyrLK",
    "describe_options",
    "follow",
    "plane",
    "solve",
    "stabilize",
    "track",
]
