"""Algebra of level poses (x, y, z, yaw). A yaw may lie outside ±π; differences are wrapped."""

import math

import numpy as np
from transforms3d.euler import euler2mat

from surefoot.signals import Array


def wrap(angle: float) -> float:
    """Return the same direction within ±π."""
    return math.remainder(angle, math.tau)


def rotation(yaw: float) -> Array:
    """Return the 2 × 2 matrix that turns the ground plane by `yaw`."""
    return euler2mat(0.0, 0.0, yaw)[:2, :2]


def yaw_of(R_world_frame: Array) -> float:
    """Return the heading of a frame's x axis."""
    return math.atan2(R_world_frame[1, 0], R_world_frame[0, 0])


def compose(a_b: Array, b_c: Array) -> Array:
    """Return the pose of c in a."""
    a_c = a_b + b_c
    a_c[:2] = a_b[:2] + rotation(a_b[3]) @ b_c[:2]
    return a_c


def relative(a_b: Array, a_c: Array) -> Array:
    """Return the pose of c in b."""
    b_c = a_c - a_b
    b_c[:2] = b_c[:2] @ rotation(a_b[3])
    b_c[3] = wrap(b_c[3])
    return b_c


def inverse(a_b: Array) -> Array:
    """Return the pose of a in b."""
    return relative(a_b, np.zeros(4))


def mean_yaw(first: float, second: float) -> float:
    return first + wrap(second - first) / 2


def midpoint(feet: Array) -> Array:
    """Return the pose between two feet."""
    middle = (feet[0] + feet[1]) / 2
    middle[3] = mean_yaw(feet[0, 3], feet[1, 3])
    return middle


def travel(velocity: Array, duration: float) -> Array:
    """Return the pose reached along the arc of a constant (vx, vy, yaw rate)."""
    turn = velocity[2] * duration
    chord = rotation(turn / 2) @ velocity[:2] * duration * np.sinc(turn / math.tau)
    return np.array([*chord, 0.0, turn])
