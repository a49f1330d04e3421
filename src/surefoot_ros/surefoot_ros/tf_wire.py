"""The messages of tf as bytes. One of a whole robot has hundreds of `rclpy`'s message objects."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.io import cdr
from surefoot.io.messages import STAMP


class Transform(NamedTuple):
    time: float
    parent: str
    child: str
    pose: Array  # of the child in the parent: x, y, z, and a quaternion as x, y, z, w


_TRANSFORM = cdr.named_tuple(Transform, STAMP, cdr.TEXT, cdr.TEXT, cdr.array("d", 7))
_MESSAGE = cdr.sequence(_TRANSFORM)


def serialize(transforms: Sequence[Transform]) -> bytes:
    return cdr.dumps(_MESSAGE, transforms)


def deserialize(data: bytes) -> tuple[Transform, ...]:
    try:
        return cdr.loads(_MESSAGE, data)
    except (ValueError, struct.error):
        raise InputError("it is no tf2_msgs/msg/TFMessage") from None
