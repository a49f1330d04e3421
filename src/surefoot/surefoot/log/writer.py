"""Writing a log as the run goes, so that a crash keeps what came before."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcap.writer import Writer

from surefoot.log.format import METADATA, TICK_TIME, Header, Outcome, converter, typestore
from surefoot.messages import TOPICS, nanoseconds
from surefoot.signals import Sensors, Signal

_BATCH = 40  # messages; encoded together, they cost half as much as one by one between ticks


class LogWriter:
    def __init__(self, path: Path, header: Header) -> None:
        self._store, self._converter = typestore(), converter()
        self._joint_names = list(header.joint_names)
        self._channels: dict[str, int] = {}
        self._batch: list[tuple[str, Callable[[Any], Any], Any, float]] = []
        self._writer = Writer(str(path))
        self._writer.start(profile="ros2")
        self._writer.add_metadata(METADATA, {"header": header.model_dump_json()})

    def write(self, signal: Signal, time: float) -> None:
        self._batch.append((TOPICS[type(signal)], self._converter.to_message, signal, time))
        if len(self._batch) >= _BATCH:
            self._flush()

    def write_tick_time(self, duration: float, time: float) -> None:
        self._batch.append((TICK_TIME, self._store.types["std_msgs/msg/Float64"], duration, time))

    def write_joint_states(self, sensors: Sensors) -> None:
        """Write the joints by name, for tools that know nothing of our messages."""
        self._batch.append(("joint_states", self._joint_state, sensors, sensors.time))

    def close(self, outcome: Outcome) -> None:
        self._flush()
        self._writer.add_metadata(METADATA, {"outcome": outcome.model_dump_json()})
        self._writer.finish()

    def _flush(self) -> None:
        batch, self._batch = self._batch, []
        for topic, to_message, value, time in batch:
            self._write(topic, to_message(value), time)

    def _joint_state(self, sensors: Sensors) -> Any:
        header = self._make("std_msgs/msg/Header", self._converter.stamp(sensors.time), "")
        joints = sensors.joint_positions, sensors.joint_velocities, sensors.joint_torques
        return self._make("sensor_msgs/msg/JointState", header, self._joint_names, *joints)

    def _make(self, name: str, *fields: object) -> Any:
        message_class: Any = self._store.types[name]
        return message_class(*fields)

    def _write(self, topic: str, message: Any, time: float) -> None:
        name = message.__msgtype__
        if topic not in self._channels:
            definition, _ = self._store.generate_msgdef(name, ros_version=2)
            schema = self._writer.register_schema(name, "ros2msg", definition.encode())
            metadata = {"offered_qos_profiles": ""}  # rosbag2 looks for this key
            self._channels[topic] = self._writer.register_channel(
                f"/{topic}", "cdr", schema, metadata
            )
        stamp, data = nanoseconds(time), bytes(self._store.serialize_cdr(message, name))
        self._writer.add_message(self._channels[topic], stamp, data, stamp)
