"""The pieces of CDR, the little-endian wire format of ROS 2, as codecs to compose.

Going through message objects, those of `rclpy` or of `rosbags`, took a fifth of each tick.
"""

from collections.abc import Callable, Iterable, Sequence
from struct import Struct, calcsize
from typing import Any, NamedTuple

import numpy as np

HEADER = b"\x00\x01\x00\x00"
COUNTED = 0  # the length of a sequence, whose count comes before its values
NUMBERS = {  # ROS's types, in the letters that `struct` and NumPy share
    **{"bool": "?", "byte": "B", "char": "B", "float32": "f", "float64": "d"},
    **{"int8": "b", "int16": "h", "int32": "i", "int64": "q"},
    **{"uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q"},
}
_COUNT = Struct("<I")


class Codec(NamedTuple):
    """`write` appends a value. `read` takes a position, and returns a value and the next position.

    Positions count from after the header, and each number lies at a multiple of its size.
    """

    write: Callable[[bytearray, Any], None]
    read: Callable[[bytes, int], tuple[Any, int]]


def numbers(layout: str, split: Callable[[Any], Iterable[Any]], join: Callable[..., Any]) -> Codec:
    """A value as a few numbers of one size, in the `layout` of the module `struct`."""
    packed, size = Struct(f"<{layout}"), calcsize(f"<{layout[-1]}")

    def write(out: bytearray, value: Any) -> None:
        out += bytes(-len(out) % size) + packed.pack(*split(value))

    def read(data: bytes, at: int) -> tuple[Any, int]:
        at += -at % size
        return join(*packed.unpack_from(data, at)), at + packed.size

    return Codec(write, read)


def scalar(layout: str, kind: Callable[[Any], Any]) -> Codec:
    return numbers(layout, lambda value: (value,), kind)


COUNT = scalar("I", int)


def array(letter: str, length: int = COUNTED, kind: type = float) -> Codec:
    """Numbers of the type `letter`, read into a new array of that `kind`."""
    stored = np.dtype(f"<{letter}")
    size = stored.itemsize

    def write(out: bytearray, values: Any) -> None:
        if length == COUNTED:
            out += bytes(-len(out) % 4) + _COUNT.pack(len(values))
        if len(values):
            out += bytes(-len(out) % size) + np.asarray(values, stored).tobytes()

    def read(data: bytes, at: int) -> tuple[Any, int]:
        count, at = (length, at) if length else COUNT.read(data, at)
        at += -at % size if count else 0
        return np.frombuffer(data, stored, count, at).astype(kind), at + size * count

    return Codec(write, read)


def _write_text(out: bytearray, text: str) -> None:
    COUNT.write(out, len(encoded := text.encode() + b"\0"))
    out += encoded


def _read_text(data: bytes, at: int) -> tuple[str, int]:
    count, at = COUNT.read(data, at)
    return data[at : at + count - 1].decode(errors="replace"), at + count


TEXT = Codec(_write_text, _read_text)


def converted(codec: Codec, there: Callable[[Any], Any], back: Callable[[Any], Any]) -> Codec:
    def read(data: bytes, at: int) -> tuple[Any, int]:
        value, at = codec.read(data, at)
        return back(value), at

    return Codec(lambda out, value: codec.write(out, there(value)), read)


def sequence(item: Codec, length: int = COUNTED) -> Codec:
    def write(out: bytearray, values: Sequence[Any]) -> None:
        if length == COUNTED:
            COUNT.write(out, len(values))
        for value in values:
            item.write(out, value)

    def read(data: bytes, at: int) -> tuple[Any, int]:
        count, at = (length, at) if length else COUNT.read(data, at)
        values = []
        for _ in range(count):
            value, at = item.read(data, at)
            values.append(value)
        return tuple(values), at

    return Codec(write, read)


def record(kind: Callable[..., Any], fields: dict[str, Codec]) -> Codec:
    def write(out: bytearray, value: Any) -> None:
        for name, codec in fields.items():
            codec.write(out, getattr(value, name))

    def read(data: bytes, at: int) -> tuple[Any, int]:
        values = {}
        for name, codec in fields.items():
            values[name], at = codec.read(data, at)
        return kind(**values), at

    return Codec(write, read)


def named_tuple(kind: Any, *codecs: Codec) -> Codec:
    """A `record` with a codec for each field of a `NamedTuple`, in their order."""
    return record(kind, dict(zip(kind._fields, codecs, strict=True)))


def dumps(codec: Codec, value: Any) -> bytes:
    codec.write(out := bytearray(), value)
    return HEADER + out


def loads(codec: Codec, data: bytes) -> Any:
    if data[:2] != HEADER[:2]:
        raise ValueError("should be little-endian CDR")
    return codec.read(data[len(HEADER) :], 0)[0]
