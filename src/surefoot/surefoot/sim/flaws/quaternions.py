"""Quaternions as x, y, z, w, compiled since they are worked on in every tick."""

import math

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.signals import Array


@compiled
def turn(rotation_vector: Array) -> Array:
    """Return its quaternion (x, y, z, w)."""
    x, y, z = rotation_vector
    angle = math.sqrt(x * x + y * y + z * z)
    scale = math.sin(angle / 2) / angle if angle else 0.5
    return np.array([x * scale, y * scale, z * scale, math.cos(angle / 2)])


@compiled
def product(first: Array, second: Array) -> Array:
    (ax, ay, az, aw), (bx, by, bz, bw) = first, second
    x = aw * bx + ax * bw + ay * bz - az * by
    y = aw * by - ax * bz + ay * bw + az * bx
    z = aw * bz + ax * by - ay * bx + az * bw
    return np.array([x, y, z, aw * bw - ax * bx - ay * by - az * bz])
