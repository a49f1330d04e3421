"""The wrenches that a sole can take without slipping, tipping or spinning."""

import functools
import itertools

import numpy as np

from surefoot.signals import Array


def patch_cone(size: tuple[float, float], friction: float, share: float) -> Array:
    """Return the 16 rows A with A·(f, τx, τy / share, τz) ≤ 0, for a wrench at a patch's centre.

    The patch is as wide as the sole, and a `share` of its length: with none it is an edge. This is
    exactly the set of wrenches from four corner forces, each within a friction pyramid.
    """
    edge, growth = _cones(size, friction)
    return edge + share * growth


@functools.lru_cache(maxsize=8)
def _cones(size: tuple[float, float], friction: float) -> tuple[Array, Array]:
    """The rows are linear in the share."""
    edge, whole = _rows(size, friction, 0.0), _rows(size, friction, 1.0)
    return edge, whole - edge


def _rows(size: tuple[float, float], mu: float, share: float) -> Array:
    X, Y, rows = size[0] / 2, size[1] / 2, []
    for s in (1, -1):
        rows += [[s, 0, -mu, 0, 0, 0], [0, s, -mu, 0, 0, 0]]  # slipping
        rows += [[0, 0, -Y, s, 0, 0], [0, 0, -X, 0, s, 0]]  # tipping
    for s, a, b in itertools.product((1, -1), repeat=3):  # spinning
        rows.append(
            [a * Y, b * share * X, -mu * (share * X + Y), s * a * mu, s * b * mu * share, s]
        )
    return np.array(rows, dtype=float)
