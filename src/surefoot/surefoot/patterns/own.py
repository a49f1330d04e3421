"""The checks on a user's pattern generator."""

from dataclasses import replace

import numpy as np

from surefoot.errors import InputError
from surefoot.model.robot import Robot
from surefoot.plugins import Horizon, PatternGenerator, Pendulum
from surefoot.signals import Points


class Checked(PatternGenerator):
    """Refuses a pattern that does not end in a stand, since the robot may be left with it."""

    def __init__(self, own: PatternGenerator, robot: Robot, period: float) -> None:
        super().__init__(robot, period)
        self._own, self._name = own, f"pattern.generator: {type(own).__name__}"

    def generate(self, start: Pendulum, horizon: Horizon) -> tuple[Points, Points, Points]:
        answer = self._own.generate(start, replace(horizon, zmp=horizon.zmp.copy()))
        try:
            paths = np.array(answer, complex)
        except (TypeError, ValueError):
            paths = np.empty(0, complex)
        if paths.shape != (3, len(horizon.zmp)) or not np.isfinite(paths).all():
            raise InputError(
                f"{self._name}: should return the CoM, the DCM and the ZMP, "
                f"each as {len(horizon.zmp)} finite points x + iy"
            )
        if (miss := abs(paths[:, -1] - horizon.zmp[-1]).max()) > self.robot.sole_corner.imag:
            raise InputError(
                f"{self._name}: should come to rest at the last ZMP, but ends {miss:.3g} m from it"
            )
        return paths[0], paths[1], paths[2]
