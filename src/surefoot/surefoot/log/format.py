"""What a log holds, apart from the signals on their topics."""

import functools
from typing import Any, Literal

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from surefoot.files import data_folder
from surefoot.messages import Converter
from surefoot.schema import Schema

METADATA = "surefoot"  # the name of the MCAP metadata records, whose values are JSON
TICK_TIME = "tick_time"  # std_msgs/Float64: seconds from a sensor sample to its command


class Header(Schema):
    """Opens a log, with all that is needed to make sense of it."""

    version: Literal[1] = 1
    robot: str
    joint_names: tuple[str, ...]
    torque_limits: tuple[float, ...]
    sole_sizes: tuple[tuple[float, float], tuple[float, float]]
    weight: float  # [N] true
    period: float
    ros: bool
    scenario: dict[str, Any]


class Outcome(Schema):
    """Closes a log."""

    arrived: bool
    fallbacks: int
    wall_time: float


@functools.cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    definitions: dict[str, Any] = {}
    for path in data_folder("msg").glob("*.msg"):
        text = path.read_text(encoding="utf-8")
        definitions |= get_types_from_msg(text, f"surefoot_msgs/msg/{path.stem}")
    store.register(definitions)
    return store


def converter() -> Converter:
    return Converter(typestore().types.__getitem__, np.ascontiguousarray)
