"""Signals as ROS messages: their topics, and the conversion both ways.

A signal and its message have the same name and the same fields, but for `time` and `stamp`. So one
converter serves all of them, both for `rclpy` and for the log, which is written without ROS.
"""

from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from surefoot import signals
from surefoot.poses import Feet, Pose, pose

TOPICS: dict[type, str] = {
    signals.Sensors: "sensors",
    signals.State: "state",
    signals.GaitStatus: "gait_status",
    signals.FootstepPlan: "footstep_plan",
    signals.Pattern: "pattern",
    signals.MotionTarget: "motion_target",
    signals.JointCommand: "joint_command",
    signals.GroundTruth: "ground_truth",
}
# These run at the control rate, and are logged and offered to onlookers at a lower one.
STREAMS = (signals.State, signals.MotionTarget)
TRACE_PERIOD = 0.01  # [s]

T = TypeVar("T")
_Map = Callable[[Any], Any]
_Field = tuple[str, str, _Map, _Map]  # name in the signal, in the message; there, and back


def type_name(kind: type) -> str:
    return f"surefoot_msgs/msg/{kind.__name__}"


def nanoseconds(time: float) -> int:
    return round(time * 1e9)


def seconds(stamp: Any) -> float:
    return (stamp.sec * 1_000_000_000 + stamp.nanosec) / 1e9


class Throttle:
    """Lets one sample through in each period of the robot's time."""

    def __init__(self, period: float) -> None:
        self._period, self._slot = nanoseconds(period), -1

    def due(self, time: float) -> bool:
        before, self._slot = self._slot, nanoseconds(time) // self._period
        return self._slot != before


class Converter:
    """`message_class` finds a class by its ROS name. `pack` readies a flat array for a message."""

    def __init__(self, message_class: Callable[[str], Any], pack: _Map) -> None:
        self._message_class, self._pack = message_class, pack
        self._leaves: dict[Any, tuple[_Map, _Map]] = {
            signals.Array: (pack, np.asarray),
            signals.Points: (
                lambda points: pack(np.ascontiguousarray(points).view(float)),
                lambda flat: np.array(flat).view(complex),
            ),
            signals.Contact: (
                lambda flags: pack(np.array(flags)),
                lambda flags: (bool(flags[0]), bool(flags[1])),
            ),
            tuple[float, float]: (np.array, lambda pair: tuple(pair.tolist())),
            complex: (lambda xy: np.array((xy.real, xy.imag)), lambda xy: complex(*xy.tolist())),
            Pose: (lambda pose: np.array(pose.flat()), lambda flat: pose(*flat.tolist())),
            Feet: (lambda feet: np.array(feet[0].flat() + feet[1].flat()), _feet),
        }
        self._time_class = message_class("builtin_interfaces/msg/Time")
        self._layouts: dict[type, tuple[Any, list[_Field]]] = {}

    def to_message(self, signal: object) -> Any:
        message_class, fields = self._layout(type(signal))
        return message_class(
            **{key: there(getattr(signal, name)) for name, key, there, _ in fields}
        )

    def from_message(self, kind: type[T], message: Any) -> T:
        _, fields = self._layout(kind)
        return kind(**{name: back(getattr(message, key)) for name, key, _, back in fields})

    def stamp(self, time: float) -> Any:
        sec, nanosec = divmod(nanoseconds(time), 1_000_000_000)
        return self._time_class(sec=sec, nanosec=nanosec)

    def _layout(self, kind: type) -> tuple[Any, list[_Field]]:
        if kind not in self._layouts:
            fields: list[_Field] = [
                (name, "stamp", self.stamp, seconds)
                if name == "time"
                else (name, name, *self._maps(hint))
                for name, hint in get_type_hints(kind, include_extras=True).items()
            ]
            self._layouts[kind] = self._message_class(type_name(kind)), fields
        return self._layouts[kind]

    def _maps(self, hint: Any) -> tuple[_Map, _Map]:
        pack, empty = self._pack, np.empty(0)
        if hint in self._leaves:
            return self._leaves[hint]
        if get_origin(hint) is Annotated:  # a shaped array, or None as an empty one
            shape = get_args(hint)[1]
            return (
                lambda array: pack(empty if array is None else array.ravel()),
                lambda flat: np.asarray(flat).reshape(shape) if len(flat) else None,
            )
        if get_origin(hint) is tuple:
            there, back = self._maps(get_args(hint)[0])
            return lambda items: list(map(there, items)), lambda items: tuple(map(back, items))
        if isinstance(hint, type) and is_dataclass(hint):
            return self.to_message, lambda message: self.from_message(hint, message)
        return (int if issubclass(hint, int) and hint is not bool else hint), hint


def _feet(flat: signals.Array) -> Feet:
    values = flat.tolist()
    return pose(*values[:4]), pose(*values[4:])
