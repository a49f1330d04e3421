"""Ending a process in time, however busy the computer is."""

import os
import signal
import sys
import time
from threading import Event, Thread

_GRACE = 2.5  # [s] of the 5 after which launch takes a process for stuck


class Deadline:
    """Ends the process a while after a signal, unless it has ended by then or is not `free` to.

    The main thread may be deep in a compiler as the signal comes, or wait for DDS's peers on its
    way out. Neither has anything to save. Python's own handler would wait for that thread.
    """

    def __init__(self) -> None:
        self.free = Event()
        self.free.set()
        self._signals, written = os.pipe()
        os.set_blocking(written, False)
        signal.set_wakeup_fd(written, warn_on_full_buffer=False)
        Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        os.read(self._signals, 1)
        time.sleep(_GRACE)
        self.free.wait()
        sys.stdout.flush()
        os._exit(0)
