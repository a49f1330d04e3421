"""The part of the ground where the ZMP can be put."""

from surefoot.poses import Feet, Tread, clip, dot, heading
from surefoot.signals import Contact


class Support:
    """The convex hull of the usable rectangles of the soles in contact."""

    def __init__(self, feet: Feet, contact: Contact, tread: Tread) -> None:
        near, far = not contact[0], contact[1]
        self._near = tread.centre(feet, near), heading(feet[near].yaw)
        self._far = tread.centre(feet, far), heading(feet[far].yaw)
        self._corner = tread.corner

    def clamp(self, point: complex) -> complex:
        """Return `point` if it is well inside, or else a point of the hull near it.

        On one foot this is the nearest point. On two, the sole is slid along the line from one
        to the other, up to the point: every such blend of the two soles lies in their hull.
        """
        (centre, axis), (far_centre, far_axis) = self._near, self._far
        if line := far_centre - centre:
            share = min(max(dot(point - centre, line) / dot(line, line), 0.0), 1.0)
            centre, axis = centre + share * line, axis + share * (far_axis - axis)
        return centre + axis * clip((point - centre) / axis, self._corner)
