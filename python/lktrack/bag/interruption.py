"""Turns the signals that stop a job into an exception."""

import contextlib
import signal
import time
from collections.abc import Iterator


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.exit_code = 128 + number


@contextlib.contextmanager
def catching_signals() -> Iterator[None]:
    first: float | None = None

    def interrupt(number: int, _frame: object) -> None:
        nonlocal first
        # `timeout` signals both the process and its group, and the repeat must not spoil the partial files.
        if first is None or (time.monotonic() - first >= 1 and number != signal.SIGHUP):
            first = first or time.monotonic()
            raise Interrupted(number)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
