"""What a log holds, apart from the signals on their topics."""

from typing import Any, Literal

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
