"""The task of the base, which turns with the mean of the feet, and has the posture and any lean.

In the base's frame it asks for ω̇ = k²·e + 2k·(ω_wanted − ω), for errors e in roll, pitch and yaw.
"""

import math

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RowTask
from surefoot.core.compiled import entry
from surefoot.core.poses import mean_yaw, wrap
from surefoot.robot.model.vectors import vector
from surefoot.robot.sections.control import WholeBodyConfig

# Factors on the weights of roll, pitch and yaw in a run, where the legs turn the whole body.
_RUNNING = 0.53, 0.39, 0.1
_FLYING = 0.5  # and on all three in flight, where only the limbs could turn it back


class OrientationTask(RowTask):
    _weight: float
    _bandwidth: float

    def __init__(self, gains: WholeBodyConfig) -> None:
        super().__init__(np.eye(3, 6, 3))
        self.tune(gains)

    def tune(self, gains: WholeBodyConfig) -> None:
        self._weight, self._bandwidth = gains.torso_weight, gains.torso_bandwidth

    @entry
    def update(self, state: RobotState) -> None:
        target, T, k = state.target, state.T_odom_base, self._bandwidth
        yaw = mean_yaw(target.feet[0].yaw, target.feet[1].yaw)
        rate = (target.swing_velocity.yaw + target.second_swing[0].yaw) / 2
        up = vector(T[2], 0)  # in the base's frame
        angles, rates = target.attitude
        roll = angles[0] - target.lean.imag - math.atan2(up[1], up[2])
        pitch = angles[1] + target.lean.real + math.atan2(up[0], math.hypot(up[1], up[2]))
        twist = wrap(yaw + angles[2] - math.atan2(T[1, 0], T[0, 0]))
        for axis, error in enumerate((roll, pitch, twist)):
            spin = (rate + rates[2]) * up[axis] + (rates[axis] if axis < 2 else 0.0)
            self.rows[axis, -1] = -k * k * error - 2 * k * (spin - state.v[3 + axis])
            self.weights[axis] = self._weight * (1 + target.running * (_RUNNING[axis] - 1))
            if not (target.contact[0] or target.contact[1]):
                self.weights[axis] *= _FLYING
