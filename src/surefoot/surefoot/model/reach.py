"""Where a foot can land, seen from the foot that stands."""

import math

import numpy as np

from surefoot.model.robot import Robot
from surefoot.signals import Array

# Shares of the leg's length.
_MAX_LENGTH = 0.8
_MAX_SPREAD = 0.5
_SOLE_CLEARANCE = 0.04
_MIN_WIDTH = 0.7  # share of the stance's width that keeps shins and knees apart


class Reach:
    """A half-ellipse beside the standing sole, in that sole's frame with y toward the other foot.

    Its straight side keeps the whole landing sole clear of the standing sole's inner edge.
    """

    def __init__(self, robot: Robot) -> None:
        self._sole_length, self._sole_width = np.maximum(*(sole.size for sole in robot.soles))
        self._clearance = _SOLE_CLEARANCE * robot.leg_length
        self._narrowest = _MIN_WIDTH * robot.stance_width
        self._centre = np.array([0.0, robot.stance_width])
        self._radii = robot.leg_length * np.array([_MAX_LENGTH, _MAX_SPREAD])

    def min_width(self, yaw: float) -> float:
        """Return the least y of a sole that is turned by `yaw` against the standing one."""
        overhang = self._sole_width * (1 + math.cos(yaw)) + self._sole_length * abs(math.sin(yaw))
        return max(overhang / 2 + self._clearance, self._narrowest)

    def clamp(self, points: Array, yaw: float) -> Array:
        """Pull one point or rows of points (x, y) into reach."""
        least = np.array([-np.inf, self.min_width(yaw)])
        spokes = np.maximum(points, least) - self._centre
        stretch = np.linalg.norm(spokes / self._radii, axis=-1, keepdims=True)
        return np.maximum(self._centre + spokes / np.maximum(stretch, 1.0), least)
