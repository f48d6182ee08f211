"""Keeps jobs out of a process that was forked from one that has run some."""

import os

from .errors import DeviceError

_owner: int | None = None


def claim_process() -> None:
    """A fork copies the state of the OpenCL driver but not its threads, so a job there would never end."""
    global _owner
    _owner = _owner or os.getpid()
    if _owner != os.getpid():
        raise DeviceError(
            "lktrack cannot run in a process that was forked after it had run in the parent; "
            'start the workers with multiprocessing.get_context("spawn"), or use threads'
        )
