"""Ending in good order on Ctrl-C."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, current_thread, main_thread

ENDING = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


@contextmanager
def interruption() -> Iterator[Event]:
    """Turn Ctrl-C and its kin into a flag, so that a run ends between two writes.

    Only the main thread hears them.
    """
    flag = Event()
    signals = ENDING * (current_thread() is main_thread())
    before = [signal.signal(number, lambda *_: flag.set()) for number in signals]
    try:
        yield flag
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)
