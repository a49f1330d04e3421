"""Making up for the friction that a robot's description gives, as far as its joints show it.

A URDF's <dynamics> are often a guess. Added to the command outright, friction that is not there
would drive a light joint into its stop. So they only bound the output of a disturbance observer.
It serves the joints above the legs. In a leg, it would take the ground and the motor's own stiff
spring for friction, and that spring makes up for friction anyway.
"""

import math

import numpy as np

from surefoot.core.compiled import Struct, compiled
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot

_GAIN = 0.12  # share of a missing torque that is taken up in one tick


class FrictionObserver(Struct):
    """f ← f + gain·I·(expected − measured velocity)/period, with I a joint's free inertia."""

    _dry: Array
    _viscous: Array
    _gains: Array
    _period: float
    _torques: Array
    _expected: Array  # or NaN

    def __init__(self, robot: Robot, period: float) -> None:
        above_legs = robot.leg_sides < 0
        self._dry = above_legs * robot.dry_friction
        self._viscous = above_legs * robot.viscous_friction
        self._gains, self._period = _GAIN * robot.free_inertias / period, period
        self.reset()

    def reset(self) -> None:
        self._torques = np.zeros(len(self._dry))
        self._expected = np.full(len(self._dry), math.nan)

    @compiled
    def torque(self, joint: int, velocity: float, acceleration: float) -> float:
        """Return what to add to a command that asks for this acceleration."""
        if not math.isnan(self._expected[joint]):
            most = self._dry[joint] + self._viscous[joint] * abs(velocity)
            missing = self._gains[joint] * (self._expected[joint] - velocity)
            self._torques[joint] = min(max(self._torques[joint] + missing, -most), most)
        self._expected[joint] = velocity + self._period * acceleration
        return self._torques[joint]
