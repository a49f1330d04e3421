"""The way from a command to the torque at a motor."""

import math

import mujoco
import numpy as np

from surefoot.compiled import compiled
from surefoot.model.robot import Robot
from surefoot.signals import Array, JointCommand
from surefoot.sim.config import PHYSICS_STEP, SimConfig


class Motors:
    """They start limp. A command that a later one has overtaken is dropped.

    The lag acts on a command's torque alone. Its spring and damper act at every physics step.
    """

    def __init__(
        self, robot: Robot, config: SimConfig, substeps: int, model: mujoco.MjModel, seed: int
    ) -> None:
        self._model, self._rng = model, np.random.default_rng([seed, 3])
        self._delay, self._jitter = config.delay * substeps, config.jitter / PHYSICS_STEP
        self._dofs = model.jnt_dofadr[model.actuator_trnid[:, 0]]
        self._limits = robot.torque_limits
        self._droop = config.torque_droop * self._limits / robot.model.velocityLimit[6:]
        self._droops = bool(config.torque_droop)
        rate = math.tau * config.torque_bandwidth
        self._lag = math.exp(-rate * PHYSICS_STEP) if rate else 0.0
        self._under_way: list[tuple[int, JointCommand]] = []  # with the step at which each comes
        self._wanted = self._torque = self._set_points = np.zeros(len(self._limits))
        model.actuator_biasprm = 0.0

    def send(self, command: JointCommand, step: int) -> None:
        due = step + self._delay
        if self._jitter:
            due += round(self._rng.uniform(0, self._jitter))
        self._under_way = [each for each in self._under_way if each[0] < due]
        self._under_way.append((due, command))

    def drive(self, data: mujoco.MjData, step: int) -> None:
        """Set the actuators for one physics step."""
        if arrived := bool(self._under_way) and self._under_way[0][0] <= step:
            command, bias = self._under_way.pop(0)[1], self._model.actuator_biasprm
            bias[:, 1], bias[:, 2] = -command.stiffness, -command.damping
            self._wanted = command.torque
            self._set_points = (
                command.stiffness * command.position + command.damping * command.velocity
            )
        if self._lag:
            self._torque = self._wanted + self._lag * (self._torque - self._wanted)
            data.ctrl = self._torque + self._set_points
        elif arrived:
            data.ctrl = self._wanted + self._set_points
        if self._droops:
            lost, forces = self._droop * data.actuator_velocity, self._model.actuator_forcerange
            forces[:, 0] = np.minimum(np.maximum(-lost, 0.0) - self._limits, 0.0)
            forces[:, 1] = np.maximum(self._limits - np.maximum(lost, 0.0), 0.0)

    def count(self, data: mujoco.MjData, mean: Array, steps: int) -> None:
        """Add the last step's torques to a mean over so many steps."""
        gains, limits = self._model.actuator_biasprm, self._model.actuator_forcerange
        forces = data.actuator_force, data.actuator_velocity, gains, limits
        _add_torques(mean, 1 / steps, data.qvel[self._dofs], *forces)


@compiled
def _add_torques(
    mean: Array,
    share: float,
    after: Array,
    forces: Array,
    before: Array,
    gains: Array,
    limits: Array,
) -> None:
    for motor in range(len(mean)):
        mean[motor] += share * applied(motor, forces, after[motor] - before[motor], gains, limits)


@compiled
def applied(motor: int, forces: Array, change: float, gains: Array, limits: Array) -> float:
    """Return a torque. Unless it is at a limit, its damper acts on the velocity after the step."""
    free = limits[motor, 0] < forces[motor] < limits[motor, 1]
    return forces[motor] + free * gains[motor, 2] * change
