"""Joint angles that wrap around, as from a driver that reports in [0, 2π) or in [−π, π)."""

import math
from dataclasses import replace

import numpy as np

from surefoot.core.buffers import Readings
from surefoot.core.compiled import Struct, assign, entry
from surefoot.core.signals import Array, JointCommand
from surefoot.robot.model.robot import Robot

_SLACK = 0.01  # [rad] by which a wrapped reading may pass a whole turn


class AngleUnwrapper(Struct):
    """Takes whole turns off each reading, to keep it nearest to the last.

    The first is taken nearest to the stance for an endless joint, and else into the joint's range.
    """

    _positions: Array  # the last ones, or NaN

    def __init__(self, robot: Robot, margin: float) -> None:
        lower, upper = robot.position_limits
        kinds = np.array([robot.urdf.joints[name].kind for name in robot.joint_names])
        self._endless, self._stance = kinds == "continuous", robot.stance
        self._range = lower - margin, upper + margin
        # Any larger reading is in another unit, and must not be wrapped into a plausible one.
        self._largest = np.select(
            [self._endless, kinds == "revolute"], [math.inf, math.tau + _SLACK], 0.0
        )
        self._wraps = np.zeros(len(kinds), bool)  # which have been seen to
        self._any_wraps, self._torque_motors = False, ~robot.servos.joints
        self.restart()

    def restart(self) -> None:
        self._positions = np.full(len(self._stance), math.nan)
        self._offsets = np.zeros(len(self._stance))

    def unwrap(self, readings: Readings, dt: float) -> None:
        if not self._any_wraps and self._follow(readings):
            return
        angles, velocities = readings.positions, readings.velocities
        last = self._nearest_possible(angles) if math.isnan(self._positions[0]) else self._positions
        turns = np.rint((angles - last) / math.tau) * (abs(angles) < self._largest)
        jumps, self._offsets = math.tau * turns - self._offsets, math.tau * turns
        self._wraps |= turns != 0
        angles -= self._offsets
        self._positions[:], self._any_wraps = angles, bool(self._wraps.any())
        differenced = abs(velocities) * dt > math.pi  # from the wrapped readings
        velocities -= differenced * jumps / dt

    @entry
    def _follow(self, readings: Readings) -> bool:
        """Take readings that are all near the last, and return whether they were."""
        change = 0.0
        for joint, angle in enumerate(readings.positions):
            change += abs(angle - self._positions[joint])
        if change < math.pi:
            assign(self._positions, readings.positions)
        return change < math.pi

    def for_motors(self, command: JointCommand) -> JointCommand:
        """A motor's own spring would feel each wrap as a whole turn, so it goes into the torque."""
        if not self._any_wraps or math.isnan(self._positions[0]):
            return command
        sprung = self._wraps & self._torque_motors
        spring = sprung * command.stiffness * (command.position - self._positions)
        return replace(
            command,
            torque=command.torque + spring,
            position=command.position + self._offsets,
            stiffness=command.stiffness * ~sprung,
        )

    def _nearest_possible(self, readings: Array) -> Array:
        lower, upper = self._range
        inside = (lower <= readings) & (readings <= upper)
        return np.select([self._endless, inside], [self._stance, readings], (lower + upper) / 2)
