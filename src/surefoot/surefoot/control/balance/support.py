"""The support polygon, into which the ZMP is clamped."""

from surefoot.core.compiled import Struct, compiled, entry
from surefoot.core.poses import CopRegion, Feet, clip, dot, heading, on_sole

_LENGTHWISE = 0.1  # the weight of an error along a sole, against one across it


class Support(Struct):
    """The part of the ground where the ZMP can be put now.

    It is the convex hull of a rectangle on each sole, as far as the feet's `loads` allow.
    A `careful` one misses a point lengthwise rather than sideways. Ahead of a slow step, an error
    along the sole can still be mended, and one across it cannot.
    """

    _PUBLIC = ("clamp",)

    # A rectangle's centre, axis and corner.
    _near: tuple[complex, complex, complex]
    _far: tuple[complex, complex, complex]
    _lengthwise: float
    _least: float
    _most: float

    @compiled
    def place(
        self,
        feet: Feet,
        loads: tuple[float, float],
        cop_regions: tuple[CopRegion, CopRegion],
        careful: bool,
    ) -> None:
        left = on_sole(feet, 0, cop_regions[0].offset), heading(feet[0].yaw), cop_regions[0].corner
        right = on_sole(feet, 1, cop_regions[1].offset), heading(feet[1].yaw), cop_regions[1].corner
        self._near = left if loads[0] else right
        self._far = right if loads[1] else self._near
        self._least, self._most = 1 - loads[0], loads[1]
        self._lengthwise = _LENGTHWISE if careful else 1.0

    def clamp(self, point: complex) -> complex:
        """Return `point` if it is well inside, or else a point of the hull near it.

        On one foot this is the nearest point. On two, the sole is slid along the line from one
        to the other, up to the point: every such blend of the two soles lies in their hull.
        """
        return self.nearest(point)

    @entry
    def nearest(self, point: complex) -> complex:
        (centre, axis, corner), (far_centre, far_axis, far_corner) = self._near, self._far
        line = far_centre - centre
        if line != 0:
            sight = line - (1 - self._lengthwise) * dot(line, axis) * axis
            share = min(max(dot(point - centre, sight) / dot(line, sight), self._least), self._most)
            centre, axis = centre + share * line, axis + share * (far_axis - axis)
            corner += share * (far_corner - corner)
        return centre + axis * clip((point - centre) / axis, corner)
