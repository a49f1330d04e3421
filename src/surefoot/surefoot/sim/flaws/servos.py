"""Joints that take only a position target."""

import math
from dataclasses import replace

import numpy as np

from surefoot.core.signals import Array, JointCommand, Sensors
from surefoot.sim.config import SimConfig
from surefoot.sim.errors import per_radian
from surefoot.sim.plant import Plant
from surefoot.sim.wrapper import Wrapper

_COUNT = math.tau / 4096  # [rad] of a soft servo's encoder


class PositionServos(Wrapper):
    """A servo heeds nothing of a command but `position`, and closes its own loop on that.

    A soft one reads and takes whole counts. They are powered from the start, and hold the stance.
    Unless `sim.servo_feedback`, a servo reports neither its velocity nor its torque.
    """

    def __init__(self, plant: Plant, config: SimConfig) -> None:
        super().__init__(plant)
        servos = self.robot.servos
        self._joints, self._soft, self._damping = servos.joints, servos.soft, servos.damping
        self._stiffness = config.servo_stiffness * servos.stiffness
        self._count, self._feedback = _COUNT * per_radian(self.robot), config.servo_feedback
        self._hold_stance()

    def reset(self) -> None:
        self.plant.reset()
        self._hold_stance()

    def distort(self, sensors: Sensors) -> Sensors:
        sensors = replace(sensors, joint_positions=self._counted(sensors.joint_positions))
        if self._feedback:
            return sensors
        velocities, torques = map(
            self._of_others, (sensors.joint_velocities, sensors.joint_torques)
        )
        return replace(sensors, joint_velocities=velocities, joint_torques=torques)

    def command(self, command: JointCommand) -> None:
        others = ~self._joints
        self.plant.command(
            replace(
                command,
                torque=others * command.torque,
                position=self._counted(command.position),
                velocity=others * command.velocity,
                stiffness=others * command.stiffness + self._stiffness,
                damping=others * command.damping + self._damping,
            )
        )

    def _hold_stance(self) -> None:
        self.command(JointCommand.springs(0.0, self.robot.stance, 0.0, 0.0))

    def _counted(self, positions: Array) -> Array:
        return np.where(self._soft, np.rint(positions / self._count) * self._count, positions)

    def _of_others(self, values: Array) -> Array:
        return values * ~self._joints if len(values) and not self._joints.all() else np.zeros(0)
