"""The task of joints that follow a motion of their own: a gesture, a trajectory or the gaze."""

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RowTask
from surefoot.core.compiled import Matrix, entry
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections import WholeBodyConfig

WEIGHT = 10.0
BANDWIDTH = 2.5  # times the posture's
_SHOVE = 0.1  # [weight × leg length] the most torque that goes into a joint's acceleration


class JointTask(RowTask):
    """a = a_set + 2k·(v_set − v) + k²·(q_set − q) for each joint that is held.

    Set-points are cut to the joint's range and speed, and to an acceleration that balance can bear.
    A gesture takes a joint over by its share, and a spring takes it whole.
    """

    _stance: Array
    _limits: Matrix  # the least and the most position, and the most speed and acceleration
    _bandwidth: float

    def __init__(self, robot: Robot, gains: WholeBodyConfig) -> None:
        super().__init__(np.eye(len(robot.stance), robot.model.nv, 6))
        self._stance = robot.stance.copy()
        torques = np.minimum(robot.torque_limits, _SHOVE * robot.weight * robot.leg_length)
        speeds = robot.model.velocityLimit[6:]
        self._limits = np.column_stack(
            [*robot.position_limits, speeds, torques / robot.locked_inertias]
        )
        self.tune(gains)

    def tune(self, gains: WholeBodyConfig) -> None:
        self._bandwidth = BANDWIDTH * gains.posture_bandwidth

    def update(self, state: RobotState) -> None:
        if state.reaching:
            self._hold(state)
        if state.gesture:
            joints, accelerations, share = state.gesture
            held, own = self.weights[joints], WEIGHT * share**2
            total = np.maximum(held + own, 1e-12)
            self.rows[joints, -1] = (
                held / total * self.rows[joints, -1] - own / total * accelerations
            )
            self.weights[joints] = held + own
            if state.effort:
                self.weights[state.effort.driven] = 0.0

    @entry
    def _hold(self, state: RobotState) -> None:
        k, rows = self._bandwidth, state.joints
        for joint, stance in enumerate(self._stance):
            low, high, fastest, most = self._limits[joint]
            within = low <= stance + rows[0, joint] <= high
            error = min(max(stance + rows[0, joint], low), high) - state.q[7 + joint]
            speed = min(max(within * rows[1, joint] + k / 2 * error, -fastest), fastest)
            wanted = within * rows[2, joint] + 2 * k * (speed - state.v[6 + joint])
            self.rows[joint, -1] = -min(max(wanted, -most), most)
            self.weights[joint] = WEIGHT * rows[3, joint] * state.free[joint]
