"""The task of joints that follow a motion of their own: a gesture, a trajectory or the gaze."""

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RowTask
from surefoot.core.compiled import Indices, Matrix, entry
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import WholeBodyConfig

WEIGHT = 10.0
BANDWIDTH = 2.5  # times the posture's
_LEASH = 0.06  # [rad] of error, beyond which a limb that is held back asks ever less
_LEAST = 0.05  # share of the weight that it keeps


class JointTask(RowTask):
    """a = a_set + 2k·(v_set − v) + k²·(q_set − q) for each joint that is held.

    Set-points are cut to the joint's range. A gesture takes a joint over by its share, and a
    spring takes it whole.
    """

    _stance: Array
    _ranges: Matrix
    _limbs: Indices  # for each joint: its arm, or −1
    _errors: Array
    _worst: Array  # for each limb
    _bandwidth: float

    def __init__(self, robot: Robot, gains: WholeBodyConfig) -> None:
        super().__init__(np.eye(len(robot.stance), robot.model.nv, 6))
        self._stance, self._ranges = robot.stance.copy(), np.column_stack(robot.position_limits)
        self._limbs, self._errors, self._worst = robot.hand_sides, 0 * robot.stance, np.zeros(3)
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
        k, rows, errors, worst = self._bandwidth, state.joints, self._errors, self._worst
        worst.fill(_LEASH)
        for joint, stance in enumerate(self._stance):
            place = min(
                max(stance + rows[0, joint], self._ranges[joint, 0]), self._ranges[joint, 1]
            )
            errors[joint], limb = rows[3, joint] * (place - state.q[7 + joint]), self._limbs[joint]
            worst[limb] = max(worst[limb], state.free[joint] * abs(errors[joint]))
        for joint, stance in enumerate(self._stance):
            within = self._ranges[joint, 0] <= stance + rows[0, joint] <= self._ranges[joint, 1]
            wanted = within * (rows[2, joint] + 2 * k * rows[1, joint]) + k * k * errors[joint]
            share = _LEASH / worst[self._limbs[joint]]
            self.rows[joint, -1] = 2 * k * state.v[6 + joint] - share * wanted
            self.weights[joint] = (
                WEIGHT * max(share**2, _LEAST) * rows[3, joint] * state.free[joint]
            )
