"""Ending a process in time, however busy the computer is."""

import atexit
import os
import signal
import sys
import time
from contextlib import suppress
from threading import Event, Thread

from surefoot.core.interruption import ENDING

_GRACE = 2.0  # [s] of the 5 after which launch takes a process for stuck


class Deadline:
    """Ends the process a while after a signal, once it is `free` to, and at its end with `status`.

    The main thread may be deep in a compiler as the signal comes, or wait for DDS's peers on its
    way out. Python then takes seconds more to pick its heap apart. None of that saves anything.
    """

    def __init__(self) -> None:
        self.status = 1  # as for an exception
        self.free = Event()
        self.free.set()
        self._signals, written = os.pipe()
        os.set_blocking(written, False)
        signal.set_wakeup_fd(written, warn_on_full_buffer=False)
        Thread(target=self._watch, daemon=True).start()
        atexit.register(lambda: _end(self.status))  # after all that is registered later

    def _watch(self) -> None:
        while os.read(self._signals, 1)[0] not in ENDING:
            pass
        time.sleep(_GRACE)
        self.free.wait()
        _end(0)


def _end(status: int) -> None:
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)
