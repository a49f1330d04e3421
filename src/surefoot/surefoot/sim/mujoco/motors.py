"""The way from a command to the torque at a motor."""

import math

import mujoco
import numpy as np
from numpy.typing import NDArray

from surefoot.core.compiled import Flags, compiled
from surefoot.core.signals import Array, JointCommand
from surefoot.robot.model.robot import Robot
from surefoot.sim.mujoco.gap import Gap
from surefoot.sim.mujoco.layout import Layout

# The rows of the motors' state: torques, but for the command's two gains.
_WANTED, _LAGGING, _SET_POINT, _SPRINGS, _STIFFNESS, _DAMPING, _LATCHED = range(7)


class Motors:
    """They start limp. The lag acts on a command's torque alone, not on its spring and damper.

    With a `servo_period`, they take up the command and compute its springs only so often.
    Otherwise MuJoCo integrates the springs, implicitly. It always does so with a servo's damper,
    which is the motor's back-EMF, or a loop that is far quicker.
    """

    def __init__(self, robot: Robot, gap: Gap, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, layout = gap.config, Layout(robot, model)
        limits, rate = gap.torque_limits, math.tau * config.torque_bandwidth
        droop = config.torque_droop * limits / robot.model.velocityLimit[6:]
        droop = np.maximum(droop, robot.servos.droop * limits / robot.torque_limits)
        self._gains, ranges = model.actuator_biasprm, model.actuator_forcerange
        self._gains[:], self._state = 0.0, np.zeros((7, len(limits)))
        _take(self._state, *np.zeros((5, len(limits))))  # so that it is loaded by now
        self._held = config.servo_period and max(round(config.servo_period / model.opt.timestep), 1)
        servos, self._steps = robot.servos.joints, 0
        self._held = self._held or int(servos.any())
        # The kernels' arguments, since looking up one of MuJoCo's arrays takes as long as they run.
        lag = math.exp(-rate * model.opt.timestep) if rate else 0.0
        velocities = data.actuator_velocity
        ratings = np.array([limits, droop, servos])
        self._to_drive = data.ctrl, ranges, self._state, ratings, velocities, lag
        self._to_latch = (
            self._state,
            self._gains,
            data.actuator_length,
            velocities,
            bool(self._held),
            servos,
        )
        self._fresh = False  # whether a command waits to be taken up
        _latch(*self._to_latch)  # likewise
        dofs = layout.velocities
        self._to_count = data.qvel, dofs, data.actuator_force, velocities, self._gains, ranges

    def take(self, command: JointCommand) -> None:
        springs = command.position, command.velocity, command.stiffness, command.damping
        _take(self._state, command.torque, *springs)
        self._fresh = True

    def drive(self) -> None:
        """Set the actuators for one physics step."""
        if not self._steps % self._held if self._held else self._fresh:
            _latch(*self._to_latch)
            self._fresh = False
        self._steps += 1
        _drive(*self._to_drive)

    def count(self, mean: Array, steps: int) -> None:
        """Add the last step's torques to a mean over so many steps."""
        _add_torques(mean, 1 / steps, *self._to_count)


@compiled
def _take(
    state: Array,
    torque: Array,
    position: Array,
    velocity: Array,
    stiffness: Array,
    damping: Array,
) -> None:
    for motor in range(len(torque)):
        state[_STIFFNESS, motor], state[_DAMPING, motor] = stiffness[motor], damping[motor]
        state[_WANTED, motor] = torque[motor]
        state[_SET_POINT, motor] = (
            stiffness[motor] * position[motor] + damping[motor] * velocity[motor]
        )


@compiled
def _latch(state: Array, gains: Array, q: Array, v: Array, explicit: bool, servos: Flags) -> None:
    for motor in range(len(q)):
        stiffness, damping = state[_STIFFNESS, motor], state[_DAMPING, motor]
        state[_LATCHED, motor] = state[_WANTED, motor]
        state[_SPRINGS, motor] = state[_SET_POINT, motor]
        if explicit and servos[motor]:
            state[_SPRINGS, motor] -= stiffness * q[motor]
            gains[motor, 2] = -damping
        elif explicit:
            state[_SPRINGS, motor] -= stiffness * q[motor] + damping * v[motor]
        else:
            gains[motor, 1], gains[motor, 2] = -stiffness, -damping


@compiled
def _drive(
    controls: Array, ranges: Array, state: Array, ratings: Array, velocities: Array, lag: float
) -> None:
    """The rows of `ratings` are torque limits, the torque lost for each unit of speed, and servos.

    MuJoCo takes a damper explicitly at a limit, where a servo's would chatter. So that is cut here.
    """
    for motor in range(len(controls)):
        wanted = state[_LATCHED, motor]
        state[_LAGGING, motor] = wanted + lag * (state[_LAGGING, motor] - wanted)
        controls[motor] = state[_LAGGING, motor] + state[_SPRINGS, motor]
        limit, lost = ratings[0, motor], ratings[1, motor] * velocities[motor]
        ranges[motor, 0] = min(max(-lost, 0.0) - limit, 0.0)
        ranges[motor, 1] = max(limit - max(lost, 0.0), 0.0)
        if ratings[2, motor]:
            damper = state[_DAMPING, motor] * velocities[motor]
            torque = min(max(controls[motor] - damper, ranges[motor, 0]), ranges[motor, 1])
            controls[motor] = torque + damper
            ranges[motor, 0], ranges[motor, 1] = -2 * limit, 2 * limit


@compiled
def _add_torques(
    mean: Array,
    share: float,
    after: Array,
    dofs: NDArray[np.intp],
    forces: Array,
    before: Array,
    gains: Array,
    limits: Array,
) -> None:
    for motor, dof in enumerate(dofs):
        mean[motor] += share * applied(motor, forces, after[dof] - before[motor], gains, limits)


@compiled
def applied(motor: int, forces: Array, change: float, gains: Array, limits: Array) -> float:
    """Return a torque. Unless it is at a limit, its damper acts on the velocity after the step."""
    free = limits[motor, 0] < forces[motor] < limits[motor, 1]
    return forces[motor] + free * gains[motor, 2] * change
