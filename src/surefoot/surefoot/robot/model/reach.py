"""Where a foot can land, seen from the foot that stands."""

import functools
import math

import numpy as np

from surefoot.core.compiled import Struct, compiled, entry
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot

# Shares of the leg's length.
_MAX_LENGTH = 0.85
_MAX_SPREAD = 0.5
_SOLE_CLEARANCE = 0.04
_MIN_WIDTH = 0.7  # share of the gait's width that keeps shins and knees apart
_ROUNDING = 0.2  # [leg lengths] the radius of the way around the standing foot
_ROLL_USE = 0.6  # share of the range of hip and ankle roll that a step across may take


class Reach(Struct):
    """A half-ellipse beside the standing sole, in that sole's frame with y toward the other foot.

    Its straight side keeps the whole landing sole clear of the standing sole's inner edge. Well
    ahead and behind, a step to catch the robot may cross that side, as far as the legs allow.
    """

    clearance: float
    _sole_length: float
    _sole_width: float
    _narrowest: float
    _extra: float
    _centre: complex
    _radii: tuple[float, float]
    _rounding: float
    _hips: float
    _slant: float
    _furthest: float

    def __init__(self, robot: Robot, extra_clearance: float = 0.0) -> None:
        self._sole_length, self._sole_width = map(max, robot.soles[0].size, robot.soles[1].size)
        self.clearance = _SOLE_CLEARANCE * robot.leg_length
        self._narrowest = max(
            _MIN_WIDTH * min(robot.gait_width, robot.stance_width), robot.standing.narrowest
        )
        self._centre, self._extra = 1j * (robot.gait_width + extra_clearance), extra_clearance
        self._radii = _MAX_LENGTH * robot.leg_length, _MAX_SPREAD * robot.leg_length
        self._rounding = _ROUNDING * robot.leg_length
        self._hips, self._slant, self._furthest = _crossing(robot)

    @entry
    def min_width(self, yaw: float) -> float:
        """Return the least y of a sole that is turned by `yaw` against the standing one."""
        overhang = self._sole_width * (1 + math.cos(yaw)) + self._sole_length * abs(math.sin(yaw))
        return max(overhang / 2 + self.clearance, self._narrowest) + self._extra

    def box(self, yaw: float) -> tuple[complex, complex]:
        """Return the rear inner and the front outer corner of a rectangle within reach."""
        length, spread = (radius / math.sqrt(2) for radius in self._radii)
        return complex(-length, self.min_width(yaw)), self._centre + complex(length, spread)

    @compiled
    def detour(self, x: float, yaw: float) -> tuple[float, float, float]:
        """Return the least y at which a sole clears the standing one, and its derivatives by x."""
        past = math.copysign(max(abs(x) - self._sole_length - self.clearance, 0.0), x)
        curvature = -1 / self._rounding if past else 0.0
        return self.min_width(yaw) + curvature * past**2 / 2, curvature * past, curvature

    @entry
    def clamp(self, point: complex, yaw: float, crossing: bool) -> complex:
        """Pull the landing of a sole that is turned by `yaw` into reach."""
        spoke = complex(point.real, max(point.imag, self._least(point.real, yaw, crossing)))
        spoke -= self._centre
        stretch = math.hypot(spoke.real / self._radii[0], spoke.imag / self._radii[1])
        point = self._centre + spoke / max(stretch, 1.0)
        return complex(point.real, max(point.imag, self._least(point.real, yaw, crossing)))

    @compiled
    def _least(self, x: float, yaw: float, crossing: bool) -> float:
        beside = self.min_width(yaw)
        if not crossing:
            return beside
        legs = max(self._hips - self._slant * abs(x), self._furthest) + self._extra
        return min(max(self.detour(x, yaw)[0], legs), beside)


@functools.lru_cache(maxsize=8)
def _crossing(robot: Robot) -> tuple[float, float, float]:
    """Return w, s and y₀: the legs allow a foot at (x, y) if y ≥ w − s·|x|, and y ≥ y₀.

    Straight legs from hips w apart pass each other at a distance of w·x/√(x² + (w − y)²).
    """
    left, right = (Posture(robot.model).origin(leg.hip)[1] for leg in robot.legs)
    hips = min(float(left - right), robot.stance_width)
    slant = math.sqrt(max((hips / robot.standing.narrowest) ** 2 - 1, 0.0))
    leg, (lower, upper) = robot.legs[0], robot.position_limits
    rolls = [joint for joint, part in zip(leg.joints, leg.parts, strict=True) if "roll" in part]
    room = np.minimum(robot.stance - lower, upper - robot.stance)[rolls]
    roll = _ROLL_USE * float(room.min()) if robot.rolls_ankles else 0.0
    return hips, slant, robot.stance_width - 2 * roll * robot.leg_length
