"""The checks on a user's pattern generator."""

from dataclasses import replace

import numpy as np

from surefoot.errors import OwnClassError
from surefoot.model.robot import Robot
from surefoot.plugins import Horizon, PatternGenerator, Pendulum
from surefoot.signals import Points

_TOLERANCE = 0.05  # [leg lengths]


class Checked(PatternGenerator):
    """Refuses a pattern that does not end in a stand, since the robot may be left with it."""

    def __init__(self, own: PatternGenerator, robot: Robot, period: float) -> None:
        super().__init__(robot, period)
        self._own, self._name = own, f"pattern.generator: {type(own).__name__}"
        self._tolerance = _TOLERANCE * robot.leg_length

    def generate(self, start: Pendulum, horizon: Horizon) -> tuple[Points, Points, Points]:
        answer = self._own.generate(start, replace(horizon, zmp=horizon.zmp.copy()))
        try:
            paths = np.array(answer, complex)
        except (TypeError, ValueError):
            paths = np.empty(0, complex)
        if paths.shape != (3, len(horizon.zmp)) or not np.isfinite(paths).all():
            raise OwnClassError(
                f"{self._name}: should return the CoM, the DCM and the ZMP, "
                f"each as {len(horizon.zmp)} finite points x + iy; its answer has the shape "
                f"{paths.shape}"
            )
        if (miss := abs(paths[:, -1] - horizon.zmp[-1]).max()) > self._tolerance:
            raise OwnClassError(
                f"{self._name}: should come to rest at the last ZMP, but ends {miss:.3g} m from it"
            )
        com, dcm, zmp = paths
        if abs(com + np.gradient(com, self.period) / self.omega - dcm).max() > self._tolerance:
            raise OwnClassError(
                f"{self._name}: its DCM is not c + ċ/ω of its CoM; is the order CoM, DCM, ZMP?"
            )
        return com, dcm, zmp
