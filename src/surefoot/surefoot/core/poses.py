"""Poses on the ground.

A point on the ground is the complex number x + iy. Multiplying by `heading(yaw)` turns it, and
conjugating mirrors it from left to right. This is also ten times as quick as a NumPy array.
"""

import cmath
import math
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray


class Pose(NamedTuple):
    """A level frame, or its rate of change. A yaw may lie outside ±π; differences are wrapped.

    `slope` is the ground's rise for each metre along the frame's own x and y.
    """

    xy: complex = 0j
    z: float = 0.0
    yaw: float = 0.0
    slope: complex = 0j

    def flat(self) -> tuple[float, float, float, float]:
        return self.xy.real, self.xy.imag, self.z, self.yaw

    def shifted(self, xy: complex, z: float = 0.0) -> "Pose":
        return Pose(self.xy + xy, self.z + z, self.yaw, self.slope)

    @property
    def gradient(self) -> complex:
        """The slope along the axes in which the pose is given."""
        return self.slope and self.slope * heading(self.yaw)


Feet: TypeAlias = tuple[Pose, Pose]
_ONTO_EDGE = 0.04  # [rad] of pitch, over which the contact is moved to a sole's edge


class Pitch(NamedTuple):
    """A foot's turn off the ground, about its toe edge (positive) or its heel edge, and rates."""

    angle: float = 0.0
    rate: float = 0.0
    acceleration: float = 0.0

    @property
    def edge(self) -> float:
        return edge_of(self.angle)


def edge_of(pitch: float) -> float:
    """Return the centre of a sole's contact: −1 at the heel, 0 mid-sole and 1 at the toe."""
    share = min(max(pitch / _ONTO_EDGE, -1.0), 1.0)
    return share * (2 - abs(share))


Pitches: TypeAlias = tuple[Pitch, Pitch]
_Each = TypeVar("_Each")  # what each foot has


class CopRegion(NamedTuple):
    """A rectangle on a sole, by its centre and, from there, its front outer corner.

    y points outward, so both feet share one CoP region.
    """

    offset: complex
    corner: complex

    def centre(self, feet: Feet, side: int) -> complex:
        return on_sole(feet, side, self.offset)

    def between(self, feet: Feet, share: float) -> complex:
        """Return the point a `share` of the way from the left centre to the right one."""
        return (1 - share) * self.centre(feet, 0) + share * self.centre(feet, 1)

    def shrunk(self, share: float) -> "CopRegion":
        return CopRegion(self.offset, share * self.corner)


class Room(NamedTuple):
    """How far a foot may be moved in its own frame: from `low` to `high`, along x and y."""

    low: complex = complex(-math.inf, -math.inf)
    high: complex = complex(math.inf, math.inf)


ANYWHERE = Room()


def pose(x: float, y: float, z: float, yaw: float, *slope: float) -> Pose:
    return Pose(complex(x, y), z, yaw, complex(*slope))


def heading(yaw: float) -> complex:
    return cmath.rect(1.0, yaw)


def outward(side: int, point: complex) -> complex:
    """Mirror a point so that y grows toward this side, or back again."""
    return point.conjugate() if side else point


def wrap(angle: float) -> float:
    """Return the same direction within ±π."""
    return math.remainder(angle, math.tau)


def yaw_of(R_world_frame: NDArray[np.float64]) -> float:
    """Return the heading of a frame's x axis."""
    return math.atan2(R_world_frame[1, 0], R_world_frame[0, 0])


def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def clip(point: complex, corner: complex) -> complex:
    """Return the nearest point of the rectangle from −`corner` to `corner`."""
    x, y = corner.real, corner.imag
    return complex(min(max(point.real, -x), x), min(max(point.imag, -y), y))


def beyond(point: complex, radius: float) -> complex:
    """Return the part of a point that lies outside a disc about the origin."""
    return point * (1 - radius / max(abs(point), radius))


def within(room: Room, move: complex) -> complex:
    (low, high), x, y = room, move.real, move.imag
    return complex(min(max(x, low.real), high.real), min(max(y, low.imag), high.imag))


def compose(a_b: Pose, b_c: Pose) -> Pose:
    """Return the pose of c in a."""
    return Pose(a_b.xy + heading(a_b.yaw) * b_c.xy, a_b.z + b_c.z, a_b.yaw + b_c.yaw, b_c.slope)


def slid(start: Pose, xy: complex) -> Pose:
    """Return a pose that is shifted along the ground's slope."""
    rise = dot(start.slope * heading(start.yaw), xy)
    return Pose(start.xy + xy, start.z + rise, start.yaw, start.slope)


def relative(a_b: Pose, a_c: Pose) -> Pose:
    """Return the pose of c in b."""
    xy = (a_c.xy - a_b.xy) / heading(a_b.yaw)
    return Pose(xy, a_c.z - a_b.z, wrap(a_c.yaw - a_b.yaw), a_c.slope)


def inverse(a_b: Pose) -> Pose:
    """Return the pose of a in b."""
    return relative(a_b, Pose())


def mean_yaw(first: float, second: float) -> float:
    return first + wrap(second - first) / 2


def midpoint(feet: Feet) -> Pose:
    left, right = feet
    return Pose((left.xy + right.xy) / 2, (left.z + right.z) / 2, mean_yaw(left.yaw, right.yaw))


def on_sole(feet: Feet, side: int, point: complex) -> complex:
    """Place a point that is given from a sole's centre, with y outward."""
    return feet[side].xy + outward(side, point) * heading(feet[side].yaw)


def with_foot(feet: tuple[_Each, _Each], side: int, foot: _Each) -> tuple[_Each, _Each]:
    return (feet[0], foot) if side else (foot, feet[1])


def travel(velocity: NDArray[np.float64], duration: float) -> Pose:
    """Return the pose reached along the arc of a constant (vx, vy, yaw rate)."""
    x, y, turn = (velocity * duration).tolist()
    chord = math.sin(turn / 2) / (turn / 2) if abs(turn) > 1e-9 else 1.0
    return Pose(complex(x, y) * heading(turn / 2) * chord, 0.0, turn)
