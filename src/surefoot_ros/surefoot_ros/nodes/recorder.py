"""Every signal → a log. It has a process of its own, so that no disk can stall the robot."""

import os
from datetime import datetime
from functools import partial
from pathlib import Path

from surefoot.errors import InputError
from surefoot.log.format import Header
from surefoot.log.writer import LogWriter
from surefoot.messages import time_of
from surefoot.topics import TOPICS
from surefoot_ros.nodes.base import SignalNode


class RecorderNode(SignalNode):
    """Each activation begins a new log."""

    reads, in_background = ("control",), True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._folder = Path(
            self.parameters.fixed("record", ".", "The folder for logs.")
        ).expanduser()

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
        for kind in TOPICS:
            self.trace(kind, partial(self._write, kind))

    def disconnect(self) -> None:
        self._log.close()

    def _write(self, kind: type, data: bytes) -> None:
        self._log.write_raw(kind, data, time_of(data))


create = RecorderNode
