"""Writes an Imu or NavSatFix topic as the table that `--imu` or `--gps` reads."""

from array import array
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from .problems import Notes, Unreadable
from .recording import Recording
from .records import IMU, NAV_SAT_FIX, Topic
from .stamps import SECOND, stamp_of

_NOT_MEASURED = -1  # As the first value of a covariance.


def _imu_row(message: Any) -> tuple[float, ...]:
    if message.angular_velocity_covariance[0] == _NOT_MEASURED:
        return (np.nan,) * 6
    rate, force = message.angular_velocity, message.linear_acceleration
    has_force = message.linear_acceleration_covariance[0] != _NOT_MEASURED
    return rate.x, rate.y, rate.z, *((force.x, force.y, force.z) if has_force else (np.nan,) * 3)


def _fix_row(message: Any) -> tuple[float, ...]:
    has_fix = message.status.status >= 0
    return (message.latitude, message.longitude, message.altitude) if has_fix else (np.nan,) * 3


class Sensor(NamedTuple):
    message_type: str
    columns: tuple[str, ...]
    needed: int  # The columns after so many are left out if the sensor never measures them.
    row: Callable[[Any], tuple[float, ...]]


SENSORS = {
    "imu": Sensor(IMU, ("gx", "gy", "gz", "ax", "ay", "az"), 3, _imu_row),
    "gps": Sensor(NAV_SAT_FIX, ("latitude", "longitude", "altitude"), 2, _fix_row),
}


def write_log(
    recording: Recording, topic: Topic, sensor: Sensor, uses_headers: bool, file: Path, notes: Notes
) -> None:
    """Rows are put in order of time, and those without a measurement are left out."""
    name, values = f"{topic.name} in {recording.path}", array("d")
    for message in recording.messages([topic]):
        try:
            parsed = recording.parse(message)
        except Unreadable as error:
            notes.damaged(name, f"is damaged ({error})")
            continue
        time = stamp_of(parsed) if uses_headers else message.received
        values.extend((time / SECOND, *sensor.row(parsed)))
    table = np.array(values).reshape(-1, 1 + len(sensor.columns))
    if not np.isfinite(table[:, 1 + sensor.needed :]).any():
        table = table[:, : 1 + sensor.needed]
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) == 0:
        raise InputError(f"{name} has no message with a measurement")
    times, firsts = np.unique(table[:, 0], return_index=True)
    if len(times) == 1 < len(table):
        raise InputError(f"all messages of {name} have the same stamp; try --stamps received")
    header = ",".join(("time [s]", *sensor.columns)[: table.shape[1]])
    np.savetxt(file, table[firsts], fmt="%.17g", delimiter=",", header=header, comments="")
