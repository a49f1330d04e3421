"""Making up for the friction that a robot's description gives, as far as its joints show it.

A URDF's <dynamics> are often a guess. Added to the command outright, friction that is not there
would drive a light joint into its stop. So they only bound the output of a disturbance observer.
It serves the joints above the legs. In a leg, it would take the ground and the motor's own stiff
spring for friction, and that spring makes up for friction anyway.
"""

import numpy as np

from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot

_GAIN = 0.12  # share of a missing torque that is taken up in one tick


class FrictionObserver:
    """f ← f + gain·I·(expected − measured velocity)/period, with I a joint's free inertia."""

    def __init__(self, robot: Robot, period: float) -> None:
        above_legs = robot.leg_sides < 0
        self._dry = above_legs * robot.dry_friction
        self._viscous = above_legs * robot.viscous_friction
        self._gains, self._period = _GAIN * robot.free_inertias / period, period
        self.present = bool(self._dry.any() or self._viscous.any())
        self.reset()

    def reset(self) -> None:
        self._torques = np.zeros(len(self._dry))
        self._expected: Array | None = None

    def torques(self, velocities: Array, accelerations: Array) -> Array:
        """Return what to add to a command that asks for these accelerations."""
        if self._expected is not None:
            most = self._dry + self._viscous * abs(velocities)
            missing = self._gains * (self._expected - velocities)
            self._torques = np.clip(self._torques + missing, -most, most)
        self._expected = velocities + self._period * accelerations
        return self._torques
