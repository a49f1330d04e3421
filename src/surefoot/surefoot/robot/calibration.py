"""Between a real robot's own readings and the angles of its description."""

import math
from dataclasses import replace

import numpy as np

from surefoot.core.signals import Array, JointCommand, Sensors
from surefoot.robot.description.robot_file import CalibrationEntry
from surefoot.robot.model.robot import Robot, expect_robot


class Calibration:
    """Applies the robot file's `calibration`, for a driver of your own. The bridges have theirs.

    A joint reads zero + angle, or zero − angle if it is reversed, give or take whole turns. A
    target is given on the same turn as the last reading. An `ideal` robot, such as a
    simulated one, needs no calibration, whatever its file says.
    """

    _PUBLIC = "read", "write"

    def __init__(self, robot: Robot, *, ideal: bool = False) -> None:
        given = {} if ideal else expect_robot(robot).given.calibration
        entries = [given.get(name, CalibrationEntry()) for name in robot.joint_names]
        self._zeros = np.array([entry.zero for entry in entries], float)
        self._turns, self._middles = np.zeros(len(entries)), robot.stops.mean(axis=0)
        self.signs = np.array([-1.0 if entry.reversed else 1.0 for entry in entries])
        self._needed = bool(given)

    def read(self, sensors: Sensors) -> Sensors:
        """Return a sample of the robot's as the controller needs it."""
        if not self._needed:
            return sensors
        angles = self.signs * (sensors.joint_positions - self._zeros)
        nearest = self._middles + wrapped(angles - self._middles)
        self._turns = np.where(np.isfinite(angles), angles - nearest, self._turns)
        return replace(
            sensors,
            joint_positions=nearest,
            joint_velocities=self._signed(sensors.joint_velocities),
            joint_torques=self._signed(sensors.joint_torques),
        )

    def write(self, command: JointCommand) -> JointCommand:
        """Return a command of the controller's as the robot needs it."""
        if not self._needed:
            return command
        return replace(
            command,
            torque=self.signs * command.torque,
            position=self._zeros + self.signs * (command.position + self._turns),
            velocity=self.signs * command.velocity,
        )

    def _signed(self, values: Array) -> Array:
        return values if values is None or not len(values) else self.signs * values


def wrapped(angles: Array) -> Array:
    """Return the same directions within ±π."""
    return angles - math.tau * np.rint(angles / math.tau)
