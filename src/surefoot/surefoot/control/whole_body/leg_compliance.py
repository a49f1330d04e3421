"""Making stiff servos give way, with no force sensor."""

import numpy as np

from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import WholeBodyConfig

_LEAK = 11.0  # [1/s]
_MOST_GAIN = 2.0  # times that leak, it is as quick as the servos' delay allows


class LegCompliance:
    """A servo's error e shows the torque that the plan did not foresee. So its set-point follows:

        ȧ = leak·(gain·e − a).

    That is an admittance, under which the joint is 1 + gain times as soft. A sole then finds the
    ground however the zeros are off, and a foot that lands early does not throw the robot up.
    `offsets` are a.
    """

    def __init__(self, robot: Robot, gains: WholeBodyConfig) -> None:
        self._yielding = robot.servos.joints & (robot.leg_sides >= 0)
        self._most = robot.torque_limits * robot.servos.compliance
        self.tune(gains)
        self.reset()

    def tune(self, gains: WholeBodyConfig) -> None:
        ratios = gains.servo_give / np.where(self._yielding, self._most, np.inf)
        self._gain = (ratios - 1).clip(0.0, _MOST_GAIN)

    def reset(self) -> None:
        self.offsets = np.zeros(len(self._most))

    def update(self, errors: Array, dt: float) -> None:
        wanted = self._gain * errors.clip(-self._most, self._most)
        self.offsets += _LEAK * dt * (wanted - self.offsets)
