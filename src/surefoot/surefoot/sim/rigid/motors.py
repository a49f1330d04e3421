"""Motors whose springs and dampers are computed explicitly, as a drive's firmware does."""

import math

import numpy as np

from surefoot.core.signals import Array, JointCommand
from surefoot.robot.model.gains import least_inertias
from surefoot.robot.model.robot import Robot
from surefoot.sim.config import SimConfig


class Motors:
    """They start limp. The lag acts on a command's torque alone, not on its spring and damper.

    A light link with no rotor could not bear a servo's damper. An engine that `damps` takes that
    implicitly, and a servo's torque here leaves it out. For any other, the gains are cut to what is
    stable.
    """

    def __init__(self, robot: Robot, config: SimConfig, step: float, damps: bool) -> None:
        rate = math.tau * config.torque_bandwidth
        self._lag = math.exp(-rate * step) if rate else 0.0
        self._limits = robot.torque_limits
        self._droop = config.torque_droop * self._limits / robot.model.velocityLimit[6:]
        self._droop = np.maximum(self._droop, robot.servos.droop)
        self.implicit, self._step = damps * robot.servos.damping, step
        self._servos = robot.servos.joints
        cut = self._servos & (not damps)
        self._most = np.where(cut, least_inertias(robot, 0.0) / step, np.inf)
        self._wanted = self._lagging = self._set_point = np.zeros(len(self._limits))
        self._stiffness = self._damping = np.zeros(len(self._limits))
        self._held, self._steps = max(round(config.servo_period / step), 1), 0

    def take(self, command: JointCommand) -> None:
        self._wanted = np.array(command.torque)
        self._stiffness = np.minimum(command.stiffness, self._most / self._step)
        self._damping = np.minimum(command.damping - self.implicit, self._most)
        self._set_point = self._stiffness * command.position + self._damping * command.velocity

    def drive(self, positions: Array, velocities: Array) -> Array:
        """Return torque + kp·(q* − q) + kd·(v* − v) for one physics step, within the limits."""
        springs = self._set_point - self._stiffness * positions - self._damping * velocities
        if not self._steps % self._held:
            self._latched, self._springs = self._wanted, springs
        self._springs[self._servos] = springs[self._servos]
        self._steps += 1
        self._lagging = self._latched + self._lag * (self._lagging - self._latched)
        lost = self._droop * velocities
        most = np.maximum(self._limits - np.maximum(lost, 0.0), 0.0)
        least = np.minimum(np.maximum(-lost, 0.0) - self._limits, 0.0)
        left = self.implicit * velocities
        return np.minimum(np.maximum(self._lagging + self._springs, least + left), most + left)
