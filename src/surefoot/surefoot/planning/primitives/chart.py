"""Coordinates in which rotations can be added like any other column."""

from collections.abc import Sequence

import numpy as np
import scipy

from surefoot.core.errors import InputError
from surefoot.core.signals import Array

Quaternion = tuple[int, int, int, int]  # the columns of x, y, z and w
_MOST_TURN = 1.9 * np.pi  # a rotation vector has no axis at a whole turn


class Chart:
    """Plain columns count from an origin's, and each quaternion q becomes log(q₀⁻¹·q)."""

    def __init__(self, origin: Array, rotations: Sequence[Quaternion]) -> None:
        self._origin, self._rotations = origin, [list(each) for each in rotations]
        self._plain = np.setdiff1d(range(len(origin)), np.array(rotations, int))

    def along(self, path: Array) -> Array:
        """Return the coordinates of rows that begin at the origin, whatever each one's sign."""
        blocks = [(path - self._origin)[:, self._plain]]
        for columns in self._rotations:
            turns = self._turns(path, columns)
            agreement = np.sum(turns * np.r_[[[0, 0, 0, 1]], turns[:-1]], axis=1, keepdims=True)
            blocks.append(_log(turns * np.cumprod(np.where(agreement < 0, -1, 1), axis=0)))
            if np.linalg.norm(blocks[-1], axis=1).max() > _MOST_TURN:
                raise InputError("the orientation makes a whole turn; fit it in two parts")
        return np.hstack(blocks)

    def near(self, points: Array, coordinates: Array) -> Array:
        """Return the coordinates of rows, with each turn the way round that is nearer to these."""
        blocks = [(points - self._origin)[:, self._plain]]
        for columns, known in zip(self._rotations, self._vectors(coordinates), strict=True):
            turns = self._turns(points, columns)
            one, other = _log(turns), _log(-turns)
            misses = [np.linalg.norm(each - known, axis=1, keepdims=True) for each in (one, other)]
            blocks.append(np.where(misses[0] <= misses[1], one, other))
        return np.hstack(blocks)

    def values(self, coordinates: Array) -> Array:
        values = np.tile(self._origin, (len(coordinates), 1))
        values[:, self._plain] += coordinates[:, : len(self._plain)]
        for columns, vectors in zip(self._rotations, self._vectors(coordinates), strict=True):
            turned = scipy.spatial.transform.Rotation.from_quat(
                self._origin[columns]
            ) * scipy.spatial.transform.Rotation.from_rotvec(vectors)
            values[:, columns] = turned.as_quat()
        return values

    def _vectors(self, coordinates: Array) -> list[Array]:
        firsts = range(len(self._plain), coordinates.shape[-1], 3)
        return [coordinates[..., first : first + 3] for first in firsts]

    def _turns(self, values: Array, columns: list[int]) -> Array:
        origin = scipy.spatial.transform.Rotation.from_quat(self._origin[columns])
        return (
            origin.inv() * scipy.spatial.transform.Rotation.from_quat(values[:, columns])
        ).as_quat()


def misshapen(values: Array, rotations: Sequence[Quaternion]) -> list[int]:
    """Return the rows with a quaternion that is further from unit length than rounding makes it."""
    lengths = np.linalg.norm(values[:, np.array(rotations, int).reshape(-1, 4)], axis=2)
    return np.flatnonzero((abs(lengths - 1) > 0.2).any(axis=1)).tolist()


def _log(turns: Array) -> Array:
    """Return rotation vectors. Unlike SciPy's, these go beyond π where w is negative."""
    sines = np.linalg.norm(turns[:, :3], axis=1, keepdims=True)
    axes = np.where(sines > 0, turns[:, :3], [1.0, 0.0, 0.0]) / np.where(sines > 0, sines, 1.0)
    return 2 * np.arctan2(sines, turns[:, 3:]) * axes
