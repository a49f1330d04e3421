"""The part of the ground where the ZMP can be put."""

from surefoot.poses import Feet, clip, dot, heading
from surefoot.signals import Contact


class Support:
    """The convex hull of the usable rectangles of the soles in contact.

    `corner` is a rectangle's front left corner, seen from its centre.
    """

    def __init__(self, feet: Feet, contact: Contact, corner: complex) -> None:
        self._near, self._far = feet[not contact[0]], feet[contact[1]]
        self._corner = corner

    def clamp(self, point: complex) -> complex:
        """Return `point` if it is well inside, or else a point of the hull near it.

        On one foot this is the nearest point. On two, the sole is slid along the line from one
        to the other, up to the point: every such blend of the two soles lies in their hull.
        """
        centre, axis = self._near.xy, heading(self._near.yaw)
        if line := self._far.xy - centre:
            share = min(max(dot(point - centre, line) / dot(line, line), 0.0), 1.0)
            centre, axis = centre + share * line, axis + share * (heading(self._far.yaw) - axis)
        return centre + axis * clip((point - centre) / axis, self._corner)
