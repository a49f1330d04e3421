"""The types that signals are made of."""

from enum import IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

GAP = 0.0125  # [s] between two samples, beyond which nothing is known of the time between
GRAVITY = 9.81
STALL = 0.01  # [s] by which the time between two answers of the controller may exceed its period
LEAD = 1.5  # [ticks] by which set-points are ahead: a command comes a tick late, and acts for one
MOTOR_PERIOD = 0.002  # [s] at which a bridge serves the motors, however long the controller's is

Array: TypeAlias = NDArray[np.float64]
Points: TypeAlias = NDArray[np.complex128]
Triple: TypeAlias = tuple[float, float, float]
Triples: TypeAlias = tuple[Triple, Triple]
Contact: TypeAlias = tuple[bool, bool]

ZEROS: Triples = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)


def nothing() -> Array:
    return np.zeros(0)


def longest_gap(period: float) -> float:
    """Return the `GAP` of a loop with this period. A single lost sample never makes one."""
    return max(GAP, 2.25 * period)


class Side(IntEnum):
    LEFT = 0
    RIGHT = 1

    @property
    def other(self) -> "Side":
        return _SIDES[1 - self]

    @property
    def sign(self) -> float:
        """The sign of y on this side of the body."""
        return 1.0 - 2.0 * self

    def outward(self, point: complex) -> complex:
        """Mirror a point so that y grows toward this side, or back again."""
        return point.conjugate() if self else point


_SIDES = tuple(Side)
