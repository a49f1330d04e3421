"""What is asked of the joints' torques τ, which the dynamics give as rows."""

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import Constraint, RowTask
from surefoot.core.compiled import Flags, Indices, entry
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot

_GIVEN_WEIGHT = 1000.0  # of a torque that is given, as the acceleration that its error would cause
_OVERLOAD = 1.15  # factor on the load of such a joint
_SERVO_USE = 0.9  # share of a servo's torque; the rest is for its friction and its own feedback


class GivenTorques(RowTask):
    """τ = τ_given, for the joints that virtual springs drive."""

    def __init__(self, robot: Robot) -> None:
        super().__init__(np.zeros((len(robot.stance), 0)))
        self._weights = _GIVEN_WEIGHT / robot.locked_inertias**2

    def update(self, state: RobotState) -> None:
        if effort := state.effort:
            self.rows[:, 6:] = state.dynamics[6:, 6:]
            self.weights[:] = effort.driven * self._weights
            self.rows[:, -1] -= effort.torque


class TorqueLimits(Constraint):
    """−1 ≤ τ/τ_max ≤ 1, less the driving torque that a servo has lost to its speed.

    An arm whose hand has a target is cut to its limits only in the command, and so just yields.
    Any other joint of a posed upper body is taken to bear at least its own load. Else the QP would
    throw the whole robot about, or let it drop, to take the weight off an overloaded joint.
    """

    _limits: Array
    _droop: Array
    _above_legs: Flags
    _hands: Indices

    def __init__(self, robot: Robot) -> None:
        super().__init__(np.zeros((len(robot.stance), 0)))
        self._limits = np.where(robot.servos.joints, _SERVO_USE, 1.0) * robot.torque_limits
        self._droop, self._above_legs = robot.servos.droop, robot.leg_sides < 0
        self._hands = robot.hand_sides

    @entry
    def update(self, state: RobotState) -> None:
        for joint, limit in enumerate(self._limits):
            if self._hands[joint] >= 0 and state.hands[self._hands[joint]]["anchor"]:
                continue
            if state.posed and self._above_legs[joint]:
                limit = max(limit, _OVERLOAD * abs(state.h[6 + joint]))
            given, row, scale = state.dynamics[6 + joint, 6:], self.rows[joint], 1 / limit
            for j in range(len(row)):
                row[j] = scale * given[j]
            lost = min(max(scale * self._droop[joint] * state.v[6 + joint], -1.0), 1.0)
            self.lower[joint] = -1 - min(lost, 0.0) - scale * given[-1]
            self.upper[joint] = 1 - max(lost, 0.0) - scale * given[-1]
