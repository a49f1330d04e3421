"""The wrenches that a flat sole can take without slipping, tipping or spinning."""

import itertools

import numpy as np

from surefoot.signals import Array


def wrench_cone(size: tuple[float, float], friction: float) -> Array:
    """Return the 16 rows A with A·(f, τ) ≤ 0, for a wrench at the sole's centre in its frame.

    This is exactly the set of wrenches from four corner forces, each within a friction pyramid.
    """
    X, Y, mu = size[0] / 2, size[1] / 2, friction
    rows = []
    for s in (1, -1):
        rows += [[s, 0, -mu, 0, 0, 0], [0, s, -mu, 0, 0, 0]]  # slipping
        rows += [[0, 0, -Y, s, 0, 0], [0, 0, -X, 0, s, 0]]  # tipping
    for s, a, b in itertools.product((1, -1), repeat=3):  # spinning
        rows.append([a * Y, b * X, -mu * (X + Y), s * a * mu, s * b * mu, s])
    return np.array(rows, dtype=float)
