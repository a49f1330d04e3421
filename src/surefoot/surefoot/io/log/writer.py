"""Writing a log as the run goes, so that a crash keeps what came before."""

from contextlib import suppress
from pathlib import Path

from surefoot.core.files import WriteError
from surefoot.core.signals import Sensors, Signal
from surefoot.io import cdr
from surefoot.io.definitions import own_text
from surefoot.io.log.container import Container
from surefoot.io.log.format import JOINT_STATES, METADATA, TICK_TIME, TYPES, Header, Outcome
from surefoot.io.messages import STAMP, encode, nanoseconds
from surefoot.io.topics import TOPICS

_DOUBLE, _DOUBLES = cdr.scalar("d", float), cdr.array("d")


class LogWriter:
    """A write that fails raises `WriteError` and ends the log, which stays readable up to there.

    It replaces no file.
    """

    def __init__(self, path: Path, header: Header) -> None:
        self._named = bytearray(8)  # the start of a JointState, with room for its stamp
        cdr.TEXT.write(self._named, "")
        cdr.sequence(cdr.TEXT).write(self._named, header.joint_names)
        self._path, self._file = path, path.open("xb")
        self._writer = Container(self._file)
        try:
            self._writer.add_metadata(METADATA, {"header": header.model_dump_json()})
            self._file.flush()
        except OSError as error:
            raise self._end(error) from None
        self._channels: dict[str, int] = {}
        for topic, name in TYPES.items():
            self._channels[topic] = self._writer.add_channel(f"/{topic}", name, own_text(name))

    def write(self, signal: Signal, time: float) -> None:
        self.write_raw(type(signal), encode(signal), time)

    def write_raw(self, kind: type, data: bytes, time: float) -> None:
        self._add(TOPICS[kind], data, time)

    def write_tick_time(self, duration: float, time: float) -> None:
        self._add(TICK_TIME, cdr.dumps(_DOUBLE, duration), time)

    def write_joint_states(self, sensors: Sensors) -> None:
        """Write the joints by name, for tools that know nothing of our messages."""
        body = self._named.copy()
        for values in (sensors.joint_positions, sensors.joint_velocities, sensors.joint_torques):
            _DOUBLES.write(body, values)
        self._add(JOINT_STATES, cdr.dumps(STAMP, sensors.time) + body[8:], sensors.time)

    def close(self, outcome: Outcome | None = None) -> None:
        if self._file.closed:
            return
        try:
            if outcome:
                self._writer.add_metadata(METADATA, {"outcome": outcome.model_dump_json()})
            self._writer.finish()
            self._file.close()
        except OSError as error:
            raise self._end(error) from None

    def _end(self, error: OSError) -> WriteError:
        for each in (self._writer.index, self._file):
            with suppress(OSError):
                each.close()
        return WriteError.of(self._path, error)

    def _add(self, topic: str, data: bytes, time: float) -> None:
        if self._file.closed:
            return
        try:
            self._writer.add_message(self._channels[topic], nanoseconds(max(time, 0.0)), data)
        except OSError as error:
            raise self._end(error) from None
