"""Giving a quick model's motors the set-points of some keyframes."""

import mujoco
import numpy as np

from surefoot.core.compiled import Indices, Struct, entry
from surefoot.core.signals import Array
from surefoot.planning.recovery.keyframes import Keyframes
from surefoot.robot.model.anatomy import floor_limits
from surefoot.robot.model.robot import Robot


class SetPoints(Struct):
    """`joints` are those that the model's actuators drive, and `offsets` their encoders' errors."""

    keyframes: Keyframes
    _joints: Indices
    _offsets: Array
    _leads: Array  # [s] by which a set-point has to be ahead, to make up for its damper
    _act: Array
    _ctrl: Array

    def __init__(
        self, robot: Robot, joints: list[int], offsets: Array, data: mujoco.MjData
    ) -> None:
        self.keyframes, self._joints = Keyframes(floor_limits(robot)), np.array(joints)
        self._offsets, self._act, self._ctrl = offsets, data.act, data.ctrl
        damping = robot.servos.droop[joints] - data.model.actuator_biasprm[:, 2]
        self._leads = damping / data.model.actuator_gainprm[:, 0]

    @entry
    def drive(self, start: float, span: float, lead: float, lead_rate: float) -> None:
        """Have them move evenly for a span of the keyframes' time."""
        keyframes = self.keyframes
        for time in (start, start + span):
            keyframes.place(time, lead, lead_rate)
            for i, j in enumerate(self._joints):
                wanted = keyframes.position[j] + self._leads[i] * keyframes.velocity[j]
                if time == start:
                    self._act[i] = wanted + self._offsets[j]
                self._ctrl[i] = (wanted + self._offsets[j] - self._act[i]) / span
