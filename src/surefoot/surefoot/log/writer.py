"""Writing a log as the run goes, so that a crash keeps what came before."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcap.writer import Writer

from surefoot.log.format import METADATA, TICK_TIME, Header, Outcome
from surefoot.messages import (
    encode,
    make,
    nanoseconds,
    serialize,
    stamp,
    time_of,
    type_name,
    typestore,
)
from surefoot.signals import Sensors, Signal
from surefoot.topics import TOPICS

_BATCH = 40  # messages; encoding them together keeps the processor's caches warm
_CHUNK = 128_000  # [bytes] small enough to compress within a tick
_JOINT_STATES = "joint_states"
_TYPES = {topic: type_name(kind) for kind, topic in TOPICS.items()} | {
    TICK_TIME: "std_msgs/msg/Float64",
    _JOINT_STATES: "sensor_msgs/msg/JointState",
}


class LogWriter:
    def __init__(self, path: Path, header: Header) -> None:
        self._joint_names = list(header.joint_names)
        self._batch: list[tuple[str, Callable[[Any], bytes], object, float]] = []
        self._writer = Writer(str(path), chunk_size=_CHUNK)
        self._writer.start(profile="ros2")
        self._writer.add_metadata(METADATA, {"header": header.model_dump_json()})
        self._channels = {topic: self._open_channel(topic, name) for topic, name in _TYPES.items()}

    def write(self, signal: Signal, time: float) -> None:
        self._batch.append((TOPICS[type(signal)], encode, signal, time))
        if len(self._batch) >= _BATCH:
            self._flush()

    def write_raw(self, kind: type, data: bytes) -> None:
        self._batch.append((TOPICS[kind], bytes, data, max(time_of(data), 0.0)))
        self._flush()

    def write_tick_time(self, duration: float, time: float) -> None:
        self._batch.append((TICK_TIME, serialize, make(_TYPES[TICK_TIME], duration), time))

    def write_joint_states(self, sensors: Sensors) -> None:
        """Write the joints by name, for tools that know nothing of our messages."""
        header = make("std_msgs/msg/Header", stamp(sensors.time), "")
        joints = sensors.joint_positions, sensors.joint_velocities, sensors.joint_torques
        message = make(_TYPES[_JOINT_STATES], header, self._joint_names, *joints)
        self._batch.append((_JOINT_STATES, serialize, message, sensors.time))

    def close(self, outcome: Outcome | None = None) -> None:
        self._flush()
        if outcome:
            self._writer.add_metadata(METADATA, {"outcome": outcome.model_dump_json()})
        self._writer.finish()

    def _open_channel(self, topic: str, name: str) -> int:
        definition, _ = typestore().generate_msgdef(name, ros_version=2)
        schema = self._writer.register_schema(name, "ros2msg", definition.encode())
        metadata = {"offered_qos_profiles": ""}  # rosbag2 looks for this key
        return self._writer.register_channel(f"/{topic}", "cdr", schema, metadata)

    def _flush(self) -> None:
        batch, self._batch = self._batch, []
        for topic, to_bytes, value, time in batch:
            logged = nanoseconds(time)
            self._writer.add_message(self._channels[topic], logged, to_bytes(value), logged)
