"""What is asked of the joints' torques τ, which the dynamics give as rows."""

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import Constraint, RowTask
from surefoot.core.compiled import entry
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot

_GIVEN_WEIGHT = 1000.0  # of a torque that is given, as the acceleration that its error would cause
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
    """−1 ≤ τ/τ_max ≤ 1, less the driving torque that a servo has lost to its speed."""

    _limits: Array
    _droop: Array

    def __init__(self, robot: Robot) -> None:
        super().__init__(np.zeros((len(robot.stance), 0)))
        self._limits = np.where(robot.servos.joints, _SERVO_USE, 1.0) * robot.torque_limits
        self._droop = robot.servos.droop

    @entry
    def update(self, state: RobotState) -> None:
        for joint, limit in enumerate(self._limits):
            given, row, scale = state.dynamics[6 + joint, 6:], self.rows[joint], 1 / limit
            for j in range(len(row)):
                row[j] = scale * given[j]
            lost = min(max(scale * self._droop[joint] * state.v[6 + joint], -1.0), 1.0)
            self.lower[joint] = -1 - min(lost, 0.0) - scale * given[-1]
            self.upper[joint] = 1 - max(lost, 0.0) - scale * given[-1]
