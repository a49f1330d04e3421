"""The messages of ros2_control as bytes. Those of `rclpy` would take half of each tick."""

import functools
import struct
from typing import Any, NamedTuple, TypeVar

import numpy as np

from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.io import cdr
from surefoot.io.messages import STAMP

T = TypeVar("T")
_UNKNOWN = np.zeros(9)  # as a covariance


class JointState(NamedTuple):
    time: float
    frame: str
    names: tuple[str, ...]
    position: Array
    velocity: Array
    effort: Array


class Imu(NamedTuple):
    time: float
    frame: str
    orientation: Array
    orientation_covariance: Array = _UNKNOWN
    angular_velocity: Array = np.zeros(3)
    angular_velocity_covariance: Array = _UNKNOWN
    linear_acceleration: Array = np.zeros(3)
    linear_acceleration_covariance: Array = _UNKNOWN


class WrenchStamped(NamedTuple):
    time: float
    frame: str
    wrench: Array  # the force, and then the torque


class _Dimension(NamedTuple):
    label: str
    size: int
    stride: int


class Float64MultiArray(NamedTuple):
    dimensions: tuple[_Dimension, ...]
    offset: int
    data: Array


def type_name(kind: type) -> str:
    return f"{_PACKAGES[kind]}/msg/{kind.__name__}"


def serialize(message: object) -> bytes:
    return cdr.dumps(_CODECS[type(message)], message)


def deserialize(kind: type[T], data: bytes) -> T:
    try:
        return cdr.loads(_CODECS[kind], data)
    except (ValueError, struct.error):
        raise InputError(f"it is no {type_name(kind)}") from None


def multi_array(values: Array, label: str = "") -> bytes:
    dimensions = (_Dimension(label, len(values), len(values)),) if label else ()
    return serialize(Float64MultiArray(dimensions, 0, values))


def _names() -> cdr.Codec:
    """They are most of a message, and seldom differ from those of the last."""
    texts = cdr.sequence(cdr.TEXT)
    last: tuple[bytes, Any] = bytes(4), ()

    @functools.lru_cache(maxsize=1)
    def written(names: tuple[str, ...]) -> bytes:
        return cdr.dumps(texts, names)[len(cdr.HEADER) :]

    def write(out: bytearray, names: tuple[str, ...]) -> None:
        out += bytes(-len(out) % 4) + written(names)

    def read(data: bytes, at: int) -> tuple[Any, int]:
        nonlocal last
        at += -at % 4
        if not data.startswith(last[0], at):
            names, end = texts.read(data, at)
            last = data[at:end], names
        return last[1], at + len(last[0])

    return cdr.Codec(write, read)


_PACKAGES: dict[type, str] = {JointState: "sensor_msgs", Imu: "sensor_msgs"}
_PACKAGES |= {WrenchStamped: "geometry_msgs", Float64MultiArray: "std_msgs"}
_DOUBLES, _DIMENSION = cdr.array("d"), cdr.named_tuple(_Dimension, cdr.TEXT, cdr.COUNT, cdr.COUNT)
_CODECS: dict[type, cdr.Codec] = {
    JointState: cdr.named_tuple(JointState, STAMP, cdr.TEXT, _names(), *[_DOUBLES] * 3),
    Imu: cdr.named_tuple(
        Imu, STAMP, cdr.TEXT, *(cdr.array("d", size) for size in (4, 9, 3, 9, 3, 9))
    ),
    WrenchStamped: cdr.named_tuple(WrenchStamped, STAMP, cdr.TEXT, cdr.array("d", 6)),
    Float64MultiArray: cdr.named_tuple(
        Float64MultiArray, cdr.sequence(_DIMENSION), cdr.COUNT, _DOUBLES
    ),
}
