"""Vectors in space for compiled kernels, as tuples, which need no memory of their own.

A placement T is the 3 × 4 array (R | p).
"""

import math

from surefoot.core.compiled import compiled
from surefoot.core.signals import Array

Vector = tuple[float, float, float]


@compiled
def vector(values: Array, first: int) -> Vector:
    return values[first], values[first + 1], values[first + 2]


@compiled
def store(values: Array, a: Vector, first: int) -> None:
    values[first], values[first + 1], values[first + 2] = a


@compiled
def inner(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def norm(a: Vector) -> float:
    return math.sqrt(inner(a, a))


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def scaled(factor: float, a: Vector) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@compiled
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@compiled
def along(a: Vector, factor: float, b: Vector) -> Vector:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@compiled
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@compiled
def capped(a: Vector, most: float) -> Vector:
    """Return it shortened to that length, if it is longer."""
    return scaled(most / max(norm(a), most, 1e-12), a)


@compiled
def column(T: Array, j: int) -> Vector:
    return T[0, j], T[1, j], T[2, j]


@compiled
def turned(T: Array, a: Vector) -> Vector:
    return along(along(scaled(a[0], column(T, 0)), a[1], column(T, 1)), a[2], column(T, 2))


@compiled
def placed(T: Array, a: Vector) -> Vector:
    return plus(turned(T, a), column(T, 3))


@compiled
def unturned(T: Array, a: Vector) -> Vector:
    return inner(column(T, 0), a), inner(column(T, 1), a), inner(column(T, 2), a)


@compiled
def unplaced(T: Array, a: Vector) -> Vector:
    return unturned(T, minus(a, column(T, 3)))


@compiled
def store_column(T: Array, a: Vector, j: int) -> None:
    T[0, j], T[1, j], T[2, j] = a


@compiled
def store_rotation(T: Array, quaternion: Array) -> None:
    """The quaternion is x, y, z, w, and of any length."""
    axis, w = vector(quaternion, 0), quaternion[3]
    scale = 2 / (inner(axis, axis) + w * w)
    for j in range(3):
        unit = 1.0 * (j == 0), 1.0 * (j == 1), 1.0 * (j == 2)
        store_column(T, along(unit, scale, cross(axis, along(cross(axis, unit), w, unit))), j)
