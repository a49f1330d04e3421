"""Making stiff servos give way, with no force sensor."""

from collections import deque

import numpy as np

from surefoot.core.signals import Array, Contact
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

_LEAK = 9.0  # [1/s]
_MOST_GAIN = 2.0  # times that leak, it is as quick as the servos' delay allows
_FORGETTING = 0.5  # [1/s] of a swing, in the fit of the lag
_LEAST_MOTION = 0.1  # [rad²/s] before which that fit is not believed


class LegCompliance:
    """A servo's error e shows the torque that the plan did not foresee. So its set-point follows:

        ȧ = leak·(gain·e − a).

    That is an admittance, under which the joint is 1 + gain times as soft. A sole then finds the
    ground however the zeros are off, and a foot that lands early does not throw the robot up.
    A servo that lags also has an error. The lag is fitted to the leg in the air, and left out.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        servos = robot.servos
        self._legs = [[j for j in leg.joints if servos.joints[j]] for leg in robot.legs]
        self._yielding = servos.joints & (robot.leg_sides >= 0)
        self._most = robot.torque_limits / np.where(servos.joints, servos.stiffness, 1.0)
        self._ticks, self.gains = config.plant.delay + 1, config.whole_body
        self.reset()

    def reset(self) -> None:
        self._offsets = np.zeros(len(self._most))
        self._under_way = deque[Array](maxlen=self._ticks)
        self._error_by_speed = self._speed_squared = 0.0

    def skip(self) -> None:
        """Heed no error until the servos follow again, as after a stall."""
        self._under_way.clear()

    def update(self, apart: Array, velocities: Array, contact: Contact, dt: float) -> None:
        """`apart` is the real joints' positions less the virtual ones', which move so fast."""
        if len(self._under_way) < self._ticks:
            return
        errors = apart - self._under_way[0]
        if not all(contact):
            leg = self._legs[contact.index(False)]
            e, v = errors[leg], velocities[leg]
            self._error_by_speed += dt * (float(e @ v) - _FORGETTING * self._error_by_speed)
            self._speed_squared += dt * (float(v @ v) - _FORGETTING * self._speed_squared)
        errors -= velocities * self._error_by_speed / (self._speed_squared + _LEAST_MOTION)
        gain = self._yielding * (self.gains.servo_give / self._most - 1).clip(0.0, _MOST_GAIN)
        self._offsets += _LEAK * dt * (gain * errors.clip(-self._most, self._most) - self._offsets)

    def added_to(self, offsets: Array) -> Array:
        """Return all that this tick adds to the virtual joints' positions, given the rest of it."""
        self._under_way.append(total := offsets + self._offsets)
        return total
