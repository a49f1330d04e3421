"""Where a foot can land, seen from the foot that stands."""

import math

from surefoot.model.robot import Robot

# Shares of the leg's length.
_MAX_LENGTH = 0.8
_MAX_SPREAD = 0.5
_SOLE_CLEARANCE = 0.04
_MIN_WIDTH = 0.7  # share of the gait's width that keeps shins and knees apart


class Reach:
    """A half-ellipse beside the standing sole, in that sole's frame with y toward the other foot.

    Its straight side keeps the whole landing sole clear of the standing sole's inner edge.
    """

    def __init__(self, robot: Robot) -> None:
        self._sole_length, self._sole_width = map(max, robot.soles[0].size, robot.soles[1].size)
        self._clearance = _SOLE_CLEARANCE * robot.leg_length
        self._narrowest = max(
            _MIN_WIDTH * min(robot.gait_width, robot.stance_width), robot.standing.narrowest
        )
        self._centre = 1j * robot.gait_width
        self._radii = _MAX_LENGTH * robot.leg_length, _MAX_SPREAD * robot.leg_length

    def min_width(self, yaw: float) -> float:
        """Return the least y of a sole that is turned by `yaw` against the standing one."""
        overhang = self._sole_width * (1 + math.cos(yaw)) + self._sole_length * abs(math.sin(yaw))
        return max(overhang / 2 + self._clearance, self._narrowest)

    def clamp(self, point: complex, yaw: float) -> complex:
        """Pull the landing of a sole that is turned by `yaw` into reach."""
        least = self.min_width(yaw)
        spoke = complex(point.real, max(point.imag, least)) - self._centre
        stretch = math.hypot(spoke.real / self._radii[0], spoke.imag / self._radii[1])
        point = self._centre + spoke / max(stretch, 1.0)
        return complex(point.real, max(point.imag, least))
