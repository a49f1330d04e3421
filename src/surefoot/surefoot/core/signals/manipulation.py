"""Commands for the posture, the hands and the joints above the legs, and how they fare."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot.core.signals.basics import GRAVITY, ZEROS, Array, Side, Triples, nothing


class Part(IntEnum):
    POSTURE = 0
    HAND = 1
    GAZE = 2
    JOINTS = 3
    GRASP = 4
    STATUS = 5


class Anchor(IntEnum):
    """The frame in which a target stays put. With none, the part is released."""

    FREE = 0
    ODOM = 1
    BASE = 2


class Grip(IntEnum):
    OPEN = 0
    CLOSING = 1
    HOLDING = 2
    PUTTING_BACK = 3
    OPENING = 4


# Why a trajectory or a grasp may end, with no failure.
REPLACED = "another target took its place"

# A hand's row in a `MotionTarget`. The forces and the torque on it are along the odometry frame's
# axes, and all else is in its anchor's frame. An orientation of zeros is left free.
HAND_ROW: list[Any] = [("anchor", float), ("position", float, 3), ("velocity", float, 3)]
HAND_ROW += [("acceleration", float, 3), ("orientation", float, 4), ("force", float, 3)]
HAND_ROW += [("squeeze", float, 3), ("torque", float, 3)]
HandRecords: TypeAlias = Annotated[NDArray[np.void], np.dtype(HAND_ROW), 1]


@dataclass(slots=True)
class ManipulationCommand:
    """One target for one `part`. The message's definition says what `values` are for each."""

    time: float
    number: int
    part: Part
    anchor: Anchor = Anchor.FREE
    side: Side = Side.LEFT
    values: Array = field(default_factory=nothing)
    joints: tuple[str, ...] = ()
    times: Array = field(default_factory=nothing)
    velocities: Array = field(default_factory=nothing)
    accelerations: Array = field(default_factory=nothing)


@dataclass(slots=True, frozen=True, kw_only=True)
class ManipulationStatus:
    """`posture` is the height, roll, pitch and yaw that the body follows, within its limits.
    `hands` has a row of x, y and z for each hand, in the odometry frame. `shortfalls` are their
    distances from their targets [m], or 0 with none. `load` is the mass that they bear [kg], and
    `squeeze` the force with which each presses on it [N]. `grip` is "open", "closing", "holding",
    "putting_back" or "opening". `reason` says why the last grasp or trajectory was given up.
    """

    _PUBLIC = "posture", "hands", "shortfalls", "load", "squeeze", "grip", "reason"

    time: float
    active: bool = False
    posture: Array = field(default_factory=lambda: np.zeros(4))
    positions: Array = field(default_factory=nothing)
    shortfalls: tuple[float, float] = 0.0, 0.0
    forces: Triples = ZEROS
    squeeze: float = 0.0
    phase: Grip = Grip.OPEN
    pace: float = 1.0
    approach: Array = field(default_factory=nothing)
    ended: int = 0
    reason: str = ""

    @property
    def hands(self) -> Array:
        return self.positions.reshape(-1, 3)

    @property
    def load(self) -> float:
        return max(-self.forces[0][2] - self.forces[1][2], 0.0) / GRAVITY

    @property
    def grip(self) -> str:
        return self.phase.name.lower()
