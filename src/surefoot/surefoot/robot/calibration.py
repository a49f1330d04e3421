"""Between a real robot's own readings and the angles of its description."""

from dataclasses import replace

import numpy as np

from surefoot.core.signals import Array, JointCommand, Sensors
from surefoot.robot.description.robot_file import CalibrationEntry
from surefoot.robot.model.robot import Robot, expect_robot


class Calibration:
    """Applies the robot file's `calibration`, for a driver of your own. The bridges have theirs.

    A joint reads zero + angle, or zero − angle if it is reversed. An `ideal` robot, such as a
    simulated one, needs no calibration, whatever its file says.
    """

    def __init__(self, robot: Robot, *, ideal: bool = False) -> None:
        given = {} if ideal else expect_robot(robot).given.calibration
        entries = [given.get(name, CalibrationEntry()) for name in robot.joint_names]
        self._zeros = np.array([entry.zero for entry in entries], float)
        self._signs = np.array([-1.0 if entry.reversed else 1.0 for entry in entries])
        self._needed = bool(given)

    def read(self, sensors: Sensors) -> Sensors:
        """Return a sample of the robot's as the controller needs it."""
        if not self._needed:
            return sensors
        return replace(
            sensors,
            joint_positions=self._signs * (sensors.joint_positions - self._zeros),
            joint_velocities=self._signed(sensors.joint_velocities),
            joint_torques=self._signed(sensors.joint_torques),
        )

    def write(self, command: JointCommand) -> JointCommand:
        """Return a command of the controller's as the robot needs it."""
        if not self._needed:
            return command
        return replace(
            command,
            torque=self._signs * command.torque,
            position=self._zeros + self._signs * command.position,
            velocity=self._signs * command.velocity,
        )

    def _signed(self, values: Array) -> Array:
        return values if values is None or not len(values) else self._signs * values
