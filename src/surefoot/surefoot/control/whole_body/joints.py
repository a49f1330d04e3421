"""The task of joints that follow a motion of their own: a gesture, a trajectory or the gaze."""

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RowTask
from surefoot.core.compiled import entry
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections import WholeBodyConfig

WEIGHT = 10.0
BANDWIDTH = 2.5  # times the posture's


class JointTask(RowTask):
    """a = a_set + 2k·(v_set − v) + k²·(q_set − q) for each joint that is held.

    A gesture takes a joint over by its share, and a spring takes it whole.
    """

    _stance: Array
    _bandwidth: float

    def __init__(self, robot: Robot, gains: WholeBodyConfig) -> None:
        super().__init__(np.eye(len(robot.stance), robot.model.nv, 6))
        self._stance = robot.stance.copy()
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
            error = stance + rows[0, joint] - state.q[7 + joint]
            wanted = rows[2, joint] + 2 * k * (rows[1, joint] - state.v[6 + joint]) + k * k * error
            self.rows[joint, -1] = -wanted
            self.weights[joint] = WEIGHT * rows[3, joint] * state.free[joint]
