"""The task of a hand: to follow its set-point, in the odometry frame or the base's.

p̈ = p̈_set + 2k·(ṗ_set − ṗ) + k²·(p_set − p) for its centre, and likewise for its rotation. Only
the arm answers, so that balance gives up nothing: all else is taken to accelerate as on the last
tick. Further rows damp the arm's joints in proportion to the error, which keeps an arm calm where
it cannot follow (Sugihara 2011).
"""

import math

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RowTask
from surefoot.core.compiled import Flags, Indices, Matrix, compiled, entry
from surefoot.core.signals import Anchor, Side
from surefoot.robot.model.kinematics import Frame
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.vectors import (
    Vector,
    along,
    capped,
    column,
    cross,
    inner,
    minus,
    norm,
    placed,
    plus,
    scaled,
    store_rotation,
    turned,
    vector,
)
from surefoot.robot.sections.control import WholeBodyConfig

_TURN = 0.13  # [leg lengths] that an error of a radian counts as
_FIRM = 3.0  # factor on the weight and the greatest turn of a hand that holds something
_SOFT = 0.55  # and on its position's bandwidth, or the object would rattle between the arms' gears
_MOST_TURN = 0.2  # [rad] of error that is acted on, which bounds the speed
_SETTLING = 0.2  # [rad] by which a palm may tilt to lie flat on what it squeezes
_BEND = 0.4  # [leg lengths] the curvature of a hand's path over its joints, at the most


class HandTask(RowTask):
    _side: int
    _arm: Indices
    _in_arm: Flags
    _weight: float
    _bandwidth: float
    _leg_length: float
    _R: Matrix

    def __init__(self, robot: Robot, gains: WholeBodyConfig, side: Side) -> None:
        arm, n = robot.hands[side].joints, len(robot.stance)
        super().__init__(np.vstack([np.zeros((6, n + 6)), np.eye(n, n + 6, 6)[arm]]))
        self._side, self._arm, self._in_arm = side, np.array(arm), np.isin(range(n), arm)
        self._leg_length, self._R = robot.leg_length, np.eye(3)
        self.tune(gains)

    def tune(self, gains: WholeBodyConfig) -> None:
        self._weight, self._bandwidth = gains.hand_weight, gains.hand_bandwidth

    def update(self, state: RobotState) -> None:
        if state.reaching:
            self._update(state)

    @entry
    def _update(self, state: RobotState) -> None:
        aim, hand = state.hands[self._side], state.laden.frames[self._side]
        share = state.free[self._arm[-1]]
        for joint in self._arm:
            share = min(share, state.free[joint])
        if not (aim["anchor"] and share):
            return
        place, speed, ahead = (
            vector(aim["position"], 0),
            vector(aim["velocity"], 0),
            vector(aim["acceleration"], 0),
        )
        T, on_base = state.T_odom_base, int(aim["anchor"]) == Anchor.BASE
        if on_base:
            place, speed, ahead = placed(T, place), turned(T, speed), turned(T, ahead)
        error, turn = minus(place, column(hand.T, 3)), self._turn(state, hand, on_base)
        axis = vector(aim["squeeze"], 0)
        squeeze = norm(axis)
        k = self._bandwidth * (_SOFT if squeeze else 1.0)
        if squeeze:
            tilt = along(turn, -inner(turn, axis) / squeeze**2, axis)
            turn = minus(turn, capped(tilt, _SETTLING))
        linear = along(along(ahead, 2 * k, speed), k * k, error)
        angular = scaled(self._bandwidth**2, capped(turn, _MOST_TURN * (_FIRM if squeeze else 1.0)))
        self._fill(state, hand, on_base, squeeze > 0, linear, angular)

        weight = share * self._weight * (_FIRM if squeeze else 1.0)
        turning = weight * (_TURN * self._leg_length) ** 2 * (norm(turn) > 0)
        for row in range(3):
            self.weights[row], self.weights[3 + row] = weight, turning
        damping = weight * _BEND * self._leg_length * norm(error)
        damping += turning * min(norm(turn), _MOST_TURN)
        for row, joint in enumerate(self._arm):
            self.rows[6 + row, -1], self.weights[6 + row] = k * state.v[6 + joint], damping

    @compiled
    def _fill(
        self,
        state: RobotState,
        hand: Frame,
        on_base: bool,
        holding: bool,
        linear: Vector,
        angular: Vector,
    ) -> None:
        """A hand on the base goes with it. One that is `holding` something is spared its jolts."""
        J = hand.jacobian
        for row, wanted in enumerate((*linear, *angular)):
            k = self._bandwidth * (_SOFT if holding and row < 3 else 1.0)
            rest = hand.acceleration[row] - wanted
            for j in range(6 * (on_base and not holding), len(J)):
                rest += (j >= 6 or not on_base) * 2 * k * J[j, row] * state.v[j]
                if j >= 6 and self._in_arm[j - 6]:
                    self.rows[row, j] = J[j, row]
                else:
                    rest += J[j, row] * state.accelerations[j]
            self.rows[row, -1] = rest

    @compiled
    def _turn(self, state: RobotState, hand: Frame, on_base: bool) -> Vector:
        """Return the rotation vector to the set-point, or zeros if that has no orientation."""
        quaternion = state.hands[self._side]["orientation"]
        if not (quaternion[3] or norm(vector(quaternion, 0))):
            return 0.0, 0.0, 0.0
        store_rotation(self._R, quaternion)
        sine, trace = (1e-12, 0.0, 0.0), 0.0
        for axis in range(3):
            own, wanted = column(hand.T, axis), column(self._R, axis)
            wanted = turned(state.T_odom_base, wanted) if on_base else wanted
            sine, trace = plus(sine, cross(own, wanted)), trace + inner(own, wanted)
        return scaled(math.atan2(norm(sine), trace - 1) / norm(sine), sine)
