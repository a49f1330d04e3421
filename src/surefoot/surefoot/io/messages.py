"""Signals as serialised ROS messages, for topics and logs alike. None of this needs ROS.

A signal and its message have the same name and the same fields, but for `time` and `stamp`.
The message's definition gives their order and their types on the wire, and the signal's in Python.
"""

import functools
import math
import struct
from collections.abc import Callable
from enum import EnumMeta
from typing import Annotated, Any, TypeVar, get_args, get_origin

import numpy as np

from surefoot.core import signals
from surefoot.core.errors import InputError
from surefoot.core.poses import Feet, Pitch, Pitches, Pose, Room, pose
from surefoot.io import cdr
from surefoot.io.definitions import Definition, own_definition

T = TypeVar("T")
_GIGA = 1_000_000_000


def encode(signal: object) -> bytes:
    return cdr.dumps(codec(type(signal)), signal)


def decode(kind: type[T], data: bytes, stored: Definition | None = None) -> T:
    """Return a new signal, from a message of today's definition or of a `stored` one."""
    try:
        return cdr.loads(codec(kind, stored) if stored else codec(kind), data)
    except (ValueError, OverflowError, struct.error) as error:
        raise InputError(f"{kind.__name__}: {error}") from None


def time_of(data: bytes) -> float:
    """Return the stamp with which every serialised signal begins."""
    return cdr.loads(STAMP, data)


def type_name(kind: type) -> str:
    return f"surefoot_msgs/msg/{kind.__name__}"


def nanoseconds(time: float) -> int:
    whole, fraction = divmod(time, 1)  # time × 10⁹ would lose digits of a calendar time
    return int(whole) * _GIGA + round(fraction * _GIGA)


def seconds(sec: int, nanosec: int) -> float:
    return (sec * _GIGA + nanosec) / _GIGA


def _codec(kind: type, stored: Definition | None = None) -> cdr.Codec:
    ours = own_definition(type_name(kind))
    return _record(ours, stored or ours)


def _record(ours: Definition, stored: Definition) -> cdr.Codec:
    for name in ours.fields:
        if name not in stored.fields:
            ours.default(name)  # or refuse it
    fields, signal = {}, ours.signal
    for name, field in stored.fields.items():
        if name not in ours.fields:
            fields[f"-{name}"] = _skipped(field)
            continue
        ours.check(name, field)
        if name == "stamp":
            fields["time"] = STAMP
        else:
            fields[name] = _field(ours.hint(name), ours.fields[name], field)

    def known(**values: Any) -> Any:
        return signal(**{name: value for name, value in values.items() if name[0] != "-"})

    return cdr.record(signal if stored.fields.keys() <= ours.fields.keys() else known, fields)


def _skipped(stored: Definition) -> cdr.Codec:
    if stored.type in cdr.NUMBERS:
        return cdr.array(cdr.NUMBERS[stored.type], 1 if stored.length is None else stored.length)
    fields = {name: _skipped(field) for name, field in stored.fields.items()}
    item = cdr.record(dict, fields) if fields else cdr.TEXT
    return item if stored.length is None else cdr.sequence(item, stored.length)


def _field(hint: Any, ours: Definition, stored: Definition) -> cdr.Codec:
    if stored.type not in cdr.NUMBERS:
        item = _record(ours, stored) if stored.fields else cdr.TEXT
        return item if stored.length is None else cdr.sequence(item, stored.length)
    letter = cdr.NUMBERS[stored.type]
    if stored.length is None:
        return cdr.scalar(letter, _member(hint, stored) if isinstance(hint, EnumMeta) else hint)
    if hint not in PACKED:
        return _array(hint, letter, stored)
    split, join = PACKED[hint]
    if stored.length:
        return cdr.numbers(f"{stored.length}{letter}", split, join)
    return cdr.converted(
        cdr.array(letter), split, lambda flat: join(*flat.reshape(ours.length).tolist())
    )


def _member(enum: Any, stored: Definition) -> Callable[[Any], Any]:
    members = stored.members(enum)

    def member(value: Any) -> Any:
        if value not in members:
            raise ValueError(f"{value} is not a valid {enum.__name__}")
        return members[value]

    return member


def _array(hint: Any, letter: str, stored: Definition) -> cdr.Codec:
    flat = functools.partial(cdr.array, letter, stored.length or cdr.COUNTED)
    if hint == signals.Heights:
        return cdr.converted(flat(np.float32), np.ravel, _square)
    if hint == signals.Marks:
        members = stored.members(signals.Mark)
        marks = np.array([members.get(n, signals.Mark.UNSEEN) for n in range(256)], np.uint8)
        return cdr.converted(flat(np.uint8), np.ravel, lambda values: _square(marks[values]))
    if hint == signals.Points:
        return cdr.converted(
            flat(), lambda xy: np.ascontiguousarray(xy).view(float), lambda xy: xy.view(complex)
        )
    if get_origin(hint) is Annotated:  # a shaped array, or None as an empty one
        return cdr.converted(
            flat(),
            lambda array: () if array is None else array.ravel(),
            lambda values: values.reshape(get_args(hint)[1]) if len(values) else None,
        )
    return flat()


def _square(flat: Any) -> Any:
    return flat.reshape(2 * [math.isqrt(len(flat))])


def _numbers(pose: Pose) -> tuple[float, ...]:
    xy, z, yaw, slope = pose
    return xy.real, xy.imag, z, yaw, slope.real, slope.imag


codec: Callable[..., cdr.Codec] = functools.lru_cache(maxsize=256)(_codec)
STAMP = cdr.numbers("iI", lambda time: divmod(nanoseconds(time), _GIGA), seconds)
# The types that are a few numbers on the wire: how to split one, and how to join it again.
PACKED: dict[Any, tuple[Callable[[Any], Any], Callable[..., Any]]] = {
    complex: (lambda xy: (xy.real, xy.imag), complex),
    signals.Contact: (tuple, lambda left, right: (bool(left), bool(right))),
    tuple[float, float]: (tuple, lambda *pair: pair),
    signals.Triple: (tuple, lambda *triple: triple),
    signals.Triples: (lambda pair: pair[0] + pair[1], lambda *v: (v[:3], v[3:])),
    Pose: (_numbers, pose),
    Feet: (
        lambda feet: _numbers(feet[0]) + _numbers(feet[1]),
        lambda *v: (pose(*v[:6]), pose(*v[6:])),
    ),
    Room: (
        lambda room: (room.low.real, room.low.imag, room.high.real, room.high.imag),
        lambda *v: Room(complex(*v[:2]), complex(*v[2:])),
    ),
    Pitches: (lambda pair: pair[0] + pair[1], lambda *v: (Pitch(*v[:3]), Pitch(*v[3:]))),
}
