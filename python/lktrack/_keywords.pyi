# Made from the schema by scripts/write_keywords.py. Do not edit.

from typing import Literal, TypedDict

from numpy.typing import ArrayLike

from ._types import Exports, FileName, Table

class TrackOptions(TypedDict, total=False):
    out: FileName | None
    trajectory: FileName | None
    no_solve: bool | None
    no_tracks: bool | None
    summary: FileName | None
    save_camera: FileName | None
    residuals: FileName | None
    live: bool | None
    camera: FileName | None
    focal: float | str | None
    fov: float | str | None
    focal_mm: float | str | None
    sensor_width: float | str | None
    refine_camera: bool | None
    zoom: bool | None
    turntable: bool | None
    readout: float | str | None
    no_loops: bool | None
    right: FileName | None
    right_camera: FileName | None
    baseline: float | str | None
    projection: Literal["auto", "perspective", "equirectangular"] | None
    imu: FileName | None
    imu_calibration: FileName | None
    imu_offset: float | str | None
    gps: FileName | None
    gps_offset: float | str | None
    drop_tracks: FileName | ArrayLike | None
    drop_above: float | str | None
    ground: str | ArrayLike | None
    origin: int | str | None
    up: Literal["y", "z"] | None
    scale: str | None
    mask: FileName | None
    start: str | int | None
    end: str | int | None
    fps: float | str | None
    timestamps: FileName | None
    first_frame: int | str | None
    max_features: int | str | None
    window: float | str | None
    levels: int | str | None
    pyramid_scale: float | str | None
    max_iterations: int | str | None
    epsilon: float | str | None
    termination: Literal["iterations", "epsilon", "both"] | None
    min_eigenvalue: float | str | None
    motion_model: Literal["translation", "affine"] | None
    points: Table | None
    add_points: Table | None
    export: Exports | None
    segment: int | str | None
    export_frames: int | str | None
    overscan: bool | None
    overlay: FileName | None
    overlay_colour: Literal["age", "error"] | None
    report: FileName | None
    require: Literal["good", "doubtful"] | None
    min_solved: float | str | None
    max_rmse: float | str | None
    tracker: str | int | None
    solver: Literal["auto", "cuda", "cpu"] | None
    decoder: Literal["auto", "opencv", "ffmpeg", "nvdec"] | None
    video_engines: int | str | None
    threads: int | str | None

class StreamOptions(TypedDict, total=False):
    out: FileName | None
    trajectory: FileName | None
    no_solve: bool | None
    no_tracks: bool | None
    summary: FileName | None
    save_camera: FileName | None
    residuals: FileName | None
    camera: FileName | None
    focal: float | str | None
    fov: float | str | None
    focal_mm: float | str | None
    sensor_width: float | str | None
    refine_camera: bool | None
    zoom: bool | None
    turntable: bool | None
    readout: float | str | None
    no_loops: bool | None
    stereo: bool | None
    right_camera: FileName | None
    baseline: float | str | None
    projection: Literal["auto", "perspective", "equirectangular"] | None
    imu: FileName | None
    imu_calibration: FileName | None
    imu_offset: float | str | None
    gps: FileName | None
    gps_offset: float | str | None
    drop_tracks: FileName | ArrayLike | None
    drop_above: float | str | None
    ground: str | ArrayLike | None
    origin: int | str | None
    up: Literal["y", "z"] | None
    scale: str | None
    mask: FileName | None
    fps: float | str | None
    first_frame: int | str | None
    max_features: int | str | None
    window: float | str | None
    levels: int | str | None
    pyramid_scale: float | str | None
    max_iterations: int | str | None
    epsilon: float | str | None
    termination: Literal["iterations", "epsilon", "both"] | None
    min_eigenvalue: float | str | None
    motion_model: Literal["translation", "affine"] | None
    points: Table | None
    add_points: Table | None
    export: Exports | None
    segment: int | str | None
    export_frames: int | str | None
    overscan: bool | None
    overlay: FileName | None
    overlay_colour: Literal["age", "error"] | None
    report: FileName | None
    require: Literal["good", "doubtful"] | None
    min_solved: float | str | None
    max_rmse: float | str | None
    tracker: str | int | None
    solver: Literal["auto", "cuda", "cpu"] | None

class SolveOptions(TypedDict, total=False):
    video: FileName | None
    size: str | ArrayLike | None
    out: FileName | None
    trajectory: FileName | None
    summary: FileName | None
    save_camera: FileName | None
    residuals: FileName | None
    camera: FileName | None
    focal: float | str | None
    fov: float | str | None
    focal_mm: float | str | None
    sensor_width: float | str | None
    refine_camera: bool | None
    zoom: bool | None
    turntable: bool | None
    readout: float | str | None
    no_loops: bool | None
    projection: Literal["auto", "perspective", "equirectangular"] | None
    imu: FileName | None
    imu_calibration: FileName | None
    imu_offset: float | str | None
    gps: FileName | None
    gps_offset: float | str | None
    drop_tracks: FileName | ArrayLike | None
    drop_above: float | str | None
    add_tracks: Table | None
    ground: str | ArrayLike | None
    origin: int | str | None
    up: Literal["y", "z"] | None
    scale: str | None
    mask: FileName | None
    start: str | int | None
    end: str | int | None
    fps: float | str | None
    timestamps: FileName | None
    first_frame: int | str | None
    max_features: int | str | None
    pyramid_scale: float | str | None
    motion_model: Literal["translation", "affine"] | None
    export: Exports | None
    segment: int | str | None
    export_frames: int | str | None
    overscan: bool | None
    overlay: FileName | None
    overlay_colour: Literal["age", "error"] | None
    report: FileName | None
    require: Literal["good", "doubtful"] | None
    min_solved: float | str | None
    max_rmse: float | str | None
    tracker: str | int | None
    solver: Literal["auto", "cuda", "cpu"] | None
    decoder: Literal["auto", "opencv", "ffmpeg", "nvdec"] | None
    threads: int | str | None

class FollowOptions(TypedDict, total=False):
    frame: int | str | None
    ruler: str | None
    zero: str | ArrayLike | None
    steady: bool | None
    out: FileName | None
    overlay: FileName | None
    report: FileName | None
    summary: FileName | None
    start: str | int | None
    end: str | int | None
    fps: float | str | None
    timestamps: FileName | None
    first_frame: int | str | None
    tracker: str | int | None
    threads: int | str | None

class PlaneOptions(TypedDict, total=False):
    frame: int | str | None
    camera: FileName | None
    out: FileName | None
    export: Exports | None
    overlay: FileName | None
    insert: FileName | None
    report: FileName | None
    summary: FileName | None
    min_solved: float | str | None
    mask: FileName | None
    start: str | int | None
    end: str | int | None
    fps: float | str | None
    timestamps: FileName | None
    first_frame: int | str | None
    tracker: str | int | None
    threads: int | str | None

class StabilizeOptions(TypedDict, total=False):
    codec: Literal["auto", "h264", "vp9"] | None
    crf: int | str | None
    transforms: FileName | None
    summary: FileName | None
    smooth: float | str | None
    lock: bool | None
    max_crop: float | str | None
    camera: FileName | None
    focal: float | str | None
    fov: float | str | None
    focal_mm: float | str | None
    sensor_width: float | str | None
    refine_camera: bool | None
    zoom: bool | None
    readout: float | str | None
    imu: FileName | None
    imu_calibration: FileName | None
    imu_offset: float | str | None
    mask: FileName | None
    start: str | int | None
    end: str | int | None
    fps: float | str | None
    first_frame: int | str | None
    max_features: int | str | None
    tracker: str | int | None
    solver: Literal["auto", "cuda", "cpu"] | None
    threads: int | str | None

class WriteOptions(TypedDict, total=False):
    out: FileName | None
    trajectory: FileName | None
    no_solve: bool | None
    no_tracks: bool | None
    summary: FileName | None
    save_camera: FileName | None
    residuals: FileName | None
    ground: str | ArrayLike | None
    origin: int | str | None
    up: Literal["y", "z"] | None
    scale: str | None
    export: Exports | None
    segment: int | str | None
    export_frames: int | str | None
    overscan: bool | None
    overlay: FileName | None
    overlay_colour: Literal["age", "error"] | None
    report: FileName | None
