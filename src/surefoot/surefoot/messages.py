"""Signals as serialised ROS messages, for topics and logs alike. None of this needs ROS.

A signal and its message have the same name and the same fields, but for `time` and `stamp`.
"""

import functools
import struct
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from surefoot import signals
from surefoot.errors import InputError
from surefoot.files import data_folder
from surefoot.poses import Feet, Pose, pose

T = TypeVar("T")
_Map = Callable[[Any], Any]
_Field = tuple[str, str, _Map, _Map]  # name in the signal, in the message; there, and back


def encode(signal: object) -> bytes:
    return serialize(_to_message(signal))


def decode(kind: type[T], data: bytes) -> T:
    try:
        return _from_message(kind, typestore().deserialize_cdr(data, type_name(kind)))
    except ValueError as error:  # an array of the wrong size, or a constant that does not exist
        raise InputError(str(error)) from None


def time_of(data: bytes) -> float:
    """Return the stamp with which every serialised signal begins."""
    sec, nanosec = struct.unpack_from("<iI", data, 4)
    return sec + nanosec / 1e9


def serialize(message: Any) -> bytes:
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


def make(name: str, *fields: object) -> Any:
    """Return a message of the ROS type `name`."""
    message_class: Any = typestore().types[name]
    return message_class(*fields)


def type_name(kind: type) -> str:
    return f"surefoot_msgs/msg/{kind.__name__}"


def nanoseconds(time: float) -> int:
    whole, fraction = divmod(time, 1)  # time × 10⁹ would lose digits of a calendar time
    return int(whole) * 1_000_000_000 + round(fraction * 1e9)


def seconds(stamp: Any) -> float:
    return (stamp.sec * 1_000_000_000 + stamp.nanosec) / 1_000_000_000


def stamp(time: float) -> Any:
    return make("builtin_interfaces/msg/Time", *divmod(nanoseconds(time), 1_000_000_000))


@functools.cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    definitions: dict[str, Any] = {}
    for path in data_folder("msg").glob("*.msg"):
        text = path.read_text(encoding="utf-8")
        definitions |= get_types_from_msg(text, f"surefoot_msgs/msg/{path.stem}")
    store.register(definitions)
    return store


def _to_message(signal: Any) -> Any:
    message_class, fields = _layout(signal.__class__)
    return message_class(**{key: there(getattr(signal, name)) for name, key, there, _ in fields})


def _from_message(kind: Any, message: Any) -> Any:
    _, fields = _layout(kind)
    return kind(**{name: back(getattr(message, key)) for name, key, _, back in fields})


def _feet(flat: signals.Array) -> Feet:
    values = flat.tolist()
    return pose(*values[:4]), pose(*values[4:])


# Arrays are copied on the way back: in a message they are read-only, and may be unaligned.
_LEAVES: dict[Any, tuple[_Map, _Map]] = {
    signals.Array: (np.ascontiguousarray, np.array),
    signals.Points: (
        lambda points: np.ascontiguousarray(points).view(float),
        lambda flat: np.array(flat).view(complex),
    ),
    signals.Contact: (np.array, lambda pair: tuple(pair.tolist())),
    tuple[float, float]: (np.array, lambda pair: tuple(pair.tolist())),
    complex: (lambda xy: np.array((xy.real, xy.imag)), lambda xy: complex(*xy.tolist())),
    Pose: (lambda pose: np.array(pose.flat(), float), lambda flat: pose(*flat.tolist())),
    Feet: (lambda feet: np.array(feet[0].flat() + feet[1].flat(), float), _feet),
}


@functools.cache
def _layout(kind: Any) -> tuple[Any, list[_Field]]:
    fields: list[_Field] = [
        (name, "stamp", stamp, seconds) if name == "time" else (name, name, *_maps(hint))
        for name, hint in get_type_hints(kind, include_extras=True).items()
    ]
    return typestore().types[type_name(kind)], fields


def _maps(hint: Any) -> tuple[_Map, _Map]:
    if hint in _LEAVES:
        return _LEAVES[hint]
    if get_origin(hint) is Annotated:  # a shaped array, or None as an empty one
        shape, empty = get_args(hint)[1], np.empty(0)
        return (
            lambda array: empty if array is None else array.ravel(),
            lambda flat: np.array(flat).reshape(shape) if len(flat) else None,
        )
    if get_origin(hint) is tuple:
        there, back = _maps(get_args(hint)[0])
        return lambda items: list(map(there, items)), lambda items: tuple(map(back, items))
    if isinstance(hint, type) and is_dataclass(hint):
        return _to_message, lambda message: _from_message(hint, message)
    return (int if issubclass(hint, int) and hint is not bool else hint), hint
