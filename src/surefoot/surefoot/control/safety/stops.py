"""Joints that are past their stops."""

import math

import numpy as np

from surefoot.core.buffers import Readings
from surefoot.core.compiled import Flags, Struct, entry
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot


class StopCheck(Struct):
    """A servo above the legs that is knocked past its stop is no reason to drop the robot."""

    _watched: Flags
    _middle: Array
    _play: Array

    def __init__(self, robot: Robot, margin: float) -> None:
        (lower, upper), self._names, self._margin = robot.stops, robot.joint_names, margin
        self._middle, self._play = (upper + lower) / 2, (upper - lower) / 2 + margin
        self._legs = robot.leg_sides >= 0
        self._watched = ~robot.servos.joints | self._legs

    @entry
    def any_passed(self, readings: Readings) -> bool:
        passed = False
        for joint, position in enumerate(readings.positions):
            beyond = abs(position - self._middle[joint]) > self._play[joint]
            passed |= beyond and self._watched[joint]
        return passed

    def is_in_a_leg(self, positions: Array) -> bool:
        """Whether a joint of a leg is past its stop."""
        return bool((abs(positions - self._middle) > self._play)[self._legs].any())

    def complaint(self, positions: Array, arming: bool = False, slack: float = 0.0) -> str:
        """Before `arming`, every joint counts: its zero may be wrong."""
        excess = (self._watched | arming) * (abs(positions - self._middle) - self._play)
        if excess.item(worst := excess.argmax()) <= slack:
            return ""
        by = excess[worst] + self._margin
        fits = (abs(np.radians(positions) - self._middle) <= self._play).all()
        hint = "; are the joints' angles in degrees?" * bool(fits and by > math.pi)
        return f"{self._names[worst]} is {by:.2f} rad past its limit{hint}"
