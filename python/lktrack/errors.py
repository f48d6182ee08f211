"""The exceptions, one for each of the command line's exit codes."""

import os
from typing import Any


class Error(Exception):
    """The base of lktrack's exceptions. `result` holds what the job had found, or is None."""

    exit_code = 1
    result: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        # A result cannot be pickled, and a pool of processes must still be able to pass the error on.
        return type(self), self.args


class InternalError(Error, RuntimeError):
    """A bug in lktrack."""


class UsageError(Error, ValueError):
    """An argument or an option is wrong."""

    exit_code = 2


class InputError(Error, OSError):
    """An input is missing, unreadable or damaged."""

    exit_code = 3


class OutputError(Error, OSError):
    """An output cannot be written."""

    exit_code = 4


class DeviceError(Error, RuntimeError):
    """A device is missing or has failed, or memory has run out."""

    exit_code = 5


class GateError(Error, RuntimeError):
    """The result has missed a quality gate."""

    exit_code = 6


class Cancelled(Error, RuntimeError):
    """The job was stopped before its end."""

    exit_code = 130


class JobWarning(UserWarning):
    """What the command line would print as a warning, such as the reason for a doubtful verdict."""


def error_for(exit_code: int, message: str | bytes) -> Error:
    kinds = (UsageError, InputError, OutputError, DeviceError, GateError, Cancelled)
    kind = next((kind for kind in kinds if kind.exit_code == exit_code), InternalError)
    return kind(os.fsdecode(message))
