"""Every signal → a log. It has a process of its own, so that no disk can stall the robot."""

import os
from collections import deque
from datetime import datetime
from functools import partial
from pathlib import Path

from surefoot.core.errors import InputError
from surefoot.core.signals import Sensors
from surefoot.io.log.format import Header
from surefoot.io.log.writer import LogWriter
from surefoot.io.messages import time_of
from surefoot.io.topics import TOPICS
from surefoot_ros.nodes.base import SignalNode


class RecorderNode(SignalNode):
    """Each activation begins a new log."""

    reads, in_background = ("control",), True
    has_last_words = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._folder = Path(self.parameters.fixed("recorder", "record")).expanduser()

    def connect(self) -> None:
        path = self._folder / f"{datetime.now():%Y%m%d-%H%M%S-%f}-{os.getpid()}.mcap"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            header = Header.of(
                self.robot, self.config.control.period, self.parameters.settings, ros=True
            )
            self._log = LogWriter(path, header)
        except OSError as error:
            raise InputError(f"record: {self._folder}: {error.strerror}") from None
        self.get_logger().info(f"recording to {path}")
        self._start = 0.0 if self.parameters.simulated else None
        self._early: deque[tuple[type, bytes]] = deque(maxlen=100)
        for kind in TOPICS:
            self.trace(kind, partial(self._write, kind))

    def disconnect(self) -> None:
        self._begin(self._start or 0.0)
        self._log.close()

    def _write(self, kind: type, data: bytes) -> None:
        if self._start is None and kind is not Sensors:
            self._early.append((kind, data))
            return
        start = self._begin(time_of(data)) if self._start is None else self._start
        self._log.write_raw(kind, data, max(time_of(data), start))

    def _begin(self, start: float) -> float:
        """A real robot's clock may be the calendar's. What came before its first sample is stamped
        zero, and would make a log that spans decades."""
        self._start = start
        while self._early:
            self._write(*self._early.popleft())
        return start
