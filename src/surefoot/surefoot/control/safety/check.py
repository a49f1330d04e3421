"""Refusing a malformed signal before it can spoil the estimate or reach the motors."""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg.blas import dasum

from surefoot.core.errors import InputError
from surefoot.core.signals import Array, JointCommand, MotionTarget, Sensors, State
from surefoot.robot.model.robot import Robot

_LARGEST = 1e9  # no reading or command comes near, and products of such still fit a float


class ValuesError(InputError):
    """A signal has the right form, but holds values that cannot be."""


class SignalCheck:
    """Each method raises an `InputError` that names the field."""

    def __init__(self, robot: Robot) -> None:
        self._joints, self._nq, self._nv = len(robot.joint_names), robot.model.nq, robot.model.nv
        self._readings: dict[str, tuple[int, ...]] = {
            "joint_positions": (self._joints,),
            "joint_velocities": (self._joints,),
            "joint_torques": (self._joints,),
            "imu_orientation": (4,),
            "imu_angular_velocity": (3,),
            "imu_linear_acceleration": (3,),
            "foot_wrenches": (2, 6),
        }

    def sensors(self, sensors: Sensors) -> Sensors:
        """Return the sample in float arrays, with zeros for absent velocities or efforts."""
        for name in ("joint_velocities", "joint_torques"):
            if (values := getattr(sensors, name)) is None or not np.size(values):
                sensors = replace(sensors, **{name: np.zeros(self._joints)})  # type: ignore[arg-type]
        arrays, size = {}, 0.0
        for name, shape in self._readings.items():
            if (values := getattr(sensors, name)) is None and name == "foot_wrenches":
                continue
            array = arrays[name] = np.asarray(values, float)
            size += dasum(array if array.shape == shape else _shaped("sensors", name, array, shape))
        if not size < _LARGEST:
            for name, array in arrays.items():
                _checked("sensors", name, array, array.shape)
        if not math.isfinite(sensors.time):
            raise ValuesError(f"sensors.time: should be finite, not {sensors.time}")
        if not 0.5 < math.hypot(*arrays["imu_orientation"].tolist()) < 2:
            raise ValuesError("sensors.imu_orientation: should be a unit quaternion")
        return Sensors(time=sensors.time, **arrays)

    def any(self, signal: object) -> None:
        """Check a stage's input."""
        if isinstance(signal, Sensors):
            self.sensors(signal)
        elif isinstance(signal, State | MotionTarget):
            _checked("state", "configuration", signal.configuration, (self._nq,))
            _checked("state", "velocity", signal.velocity, (self._nv,))

    def command(self, command: JointCommand) -> None:
        for name in command.ARRAYS:
            _checked("command", name, getattr(command, name), (self._joints,))


def _checked(signal: str, name: str, array: Array, shape: tuple[int, ...]) -> None:
    if not dasum(_shaped(signal, name, array, shape)) < _LARGEST:
        raise ValuesError(f"{signal}.{name}: should be finite, and below {_LARGEST:g}")


def _shaped(signal: str, name: str, array: Array, shape: tuple[int, ...]) -> Array:
    if array.shape != shape:
        raise InputError(f"{signal}.{name}: needs shape {shape}, not {array.shape}")
    return array
