"""Unitree's low-level messages as bytes. 35 message objects a tick would be far too slow.

The records have the layout of Unitree's C structs, over which the CRC runs.
"""

import functools
import struct
import zlib
from typing import Any

import numpy as np

from surefoot.core.errors import InputError
from surefoot.io import cdr

MOTORS = 35
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _struct(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


_MOTOR_COMMAND = _struct(
    ("mode", "u1"), *((name, "<f4") for name in ("q", "dq", "tau", "kp", "kd")), ("reserve", "<u4")
)
_MOTOR_STATE = _struct(
    ("mode", "u1"),
    *((name, "<f4") for name in ("q", "dq", "ddq", "tau_est")),
    ("temperature", "<i2", 2),
    ("vol", "<f4"),
    ("sensor", "<u4", 2),
    ("motorstate", "<u4"),
    ("reserve", "<u4", 4),
)
_IMU = _struct(
    ("quaternion", "<f4", 4),
    *((name, "<f4", 3) for name in ("gyroscope", "accelerometer", "rpy")),
    ("temperature", "<i2"),
)
_MODES, _TAIL = (("mode_pr", "u1"), ("mode_machine", "u1")), (("reserve", "<u4", 4), ("crc", "<u4"))
LOW_CMD = _struct(*_MODES, ("motor_cmd", _MOTOR_COMMAND, MOTORS), *_TAIL)
LOW_STATE = _struct(
    ("version", "<u4", 2),
    *_MODES,
    ("tick", "<u4"),
    ("imu_state", _IMU),
    ("motor_state", _MOTOR_STATE, MOTORS),
    ("wireless_remote", "u1", 40),
    *_TAIL,
)
BMS_STATE = _struct(
    *((name, "u1") for name in ("version_high", "version_low", "fn")),
    ("cell_vol", "<u2", 40),
    ("bmsvoltage", "<u4", 3),
    ("current", "<i4"),
    *((name, "u1") for name in ("soc", "soh")),
    ("temperature", "<i2", 12),
    *((name, "<u2") for name in ("cycle", "manufacturer_date")),
    ("bmsstate", "<u4", 5),
    ("reserve", "<u4", 3),
)
_L1, _SELECT, _L2, _B = 1 << 1, 1 << 3, 1 << 5, 1 << 9  # among the remote's keys


def stop_keys(state: Any) -> str:
    """Name the keys of the remote on which Unitree's own controllers stop, if they are down."""
    keys = _keys(state)
    return "select" if keys & _SELECT else "L2+B" if keys & _L2 and keys & _B else ""


def sticks(state: Any) -> tuple[float, float, float] | None:
    """Return the remote's sticks as forward, leftward and turn, while its L1 is held."""
    if not _keys(state) & _L1:
        return None
    left_x, right_x, _, _, left_y = struct.unpack_from("<5f", state["wireless_remote"].tobytes(), 4)
    return left_y, -left_x, -right_x


def _keys(state: Any) -> int:
    return int.from_bytes(state["wireless_remote"][2:4].tobytes(), "little")


def crc(record: Any) -> int:
    """CRC-32 over all words but the last, high bit first, from all ones, with no final inversion.

    zlib's has the same polynomial but runs low bit first, so the bits are mirrored around it.
    """
    words = np.frombuffer(record.data, "<u4")[:-1].byteswap().tobytes()
    return int(f"{zlib.crc32(words.translate(_MIRRORED)) ^ 0xFFFFFFFF:032b}"[::-1], 2)


def serialize(record: Any) -> bytes:
    """Set the record's CRC, and return it as a message."""
    record["crc"] = crc(record)
    in_struct, on_wire = _places(record.dtype)
    payload = np.zeros(on_wire[-1] + 1, np.uint8)
    payload[on_wire] = np.frombuffer(record.data, np.uint8)[in_struct]
    return cdr.HEADER + payload.tobytes()


def deserialize(layout: np.dtype[np.void], data: bytes) -> Any:
    in_struct, on_wire = _places(layout)
    size = len(cdr.HEADER) + on_wire[-1] + 1
    if data[:2] != cdr.HEADER[:2] or not 0 <= len(data) - size < 8:
        raise InputError(f"expected {size} bytes of little-endian CDR, not {len(data)}")
    record = np.zeros(layout.itemsize, np.uint8)
    record[in_struct] = np.frombuffer(data, np.uint8, offset=len(cdr.HEADER))[on_wire]
    return record.view(layout).reshape(())


@functools.cache
def _places(layout: np.dtype[np.void]) -> tuple[Any, Any]:
    """Return where each byte of data lies in the C struct, and where in CDR.

    C aligns a nested struct as a whole. CDR aligns only the numbers within it.
    """
    in_struct: list[int] = []
    on_wire: list[int] = []

    def place(kind: Any, offset: int) -> None:
        if kind.subdtype:
            for start in range(offset, offset + kind.itemsize, kind.base.itemsize):
                place(kind.base, start)
        elif kind.fields:
            for inner, start in kind.fields.values():
                place(inner, offset + start)
        else:
            end = on_wire[-1] + 1 if on_wire else 0
            start = end + -end % kind.itemsize
            in_struct.extend(range(offset, offset + kind.itemsize))
            on_wire.extend(range(start, start + kind.itemsize))

    place(layout, 0)
    return np.array(in_struct), np.array(on_wire)
