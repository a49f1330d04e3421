"""The part of the ground where the ZMP can be put."""

import numpy as np

from surefoot.poses import rotation
from surefoot.signals import Array, Flags


class Support:
    """The convex hull of the usable rectangles of the soles in contact."""

    def __init__(self, feet: Array, contact: Flags, half_size: Array) -> None:
        self._soles = [(foot[:2], rotation(foot[3])) for foot in feet[contact]]
        self._half_size = half_size

    def clamp(self, point: Array) -> Array:
        """Return `point` if it is well inside, or else a point of the hull near it.

        On one foot this is the nearest point. On two, the sole is slid along the line from one
        to the other, up to the point: every such blend of the two soles lies in their hull.
        """
        centre, axes = self._soles[0]
        if len(self._soles) == 2:
            far_centre, far_axes = self._soles[1]
            line = far_centre - centre
            share = min(max((point - centre) @ line / (line @ line + 1e-12), 0.0), 1.0)
            centre, axes = centre + share * line, axes + share * (far_axes - axes)
        local = (point - centre) @ axes / (axes[:, 0] @ axes[:, 0])
        return centre + axes @ np.minimum(np.maximum(local, -self._half_size), self._half_size)
