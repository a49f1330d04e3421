"""Refusing a malformed signal before it can spoil the estimate or reach the motors."""

import math
from operator import attrgetter

import numpy as np

from surefoot.core.buffers import Readings
from surefoot.core.errors import InputError
from surefoot.core.signals import Array, JointCommand, MotionTarget, Sensors, State
from surefoot.robot.model.robot import Robot

_LARGEST = 1e9  # no reading or command comes near, and products of such still fit a float
_OPTIONAL = "joint_velocities", "joint_torques"
_FIELDS = (
    "joint_positions",
    *_OPTIONAL,
    "imu_orientation",
    "imu_angular_velocity",
    "imu_linear_acceleration",
)
_form, _WRENCHES = attrgetter("shape", "dtype"), ((2, 6), np.dtype(float))
_forms = attrgetter(*(f"{name}.{part}" for part in ("shape", "dtype") for name in _FIELDS))


class ValuesError(InputError):
    """A signal has the right form, but holds values that cannot be."""


class SignalCheck:
    """Each method raises an `InputError` that names the field."""

    def __init__(self, robot: Robot) -> None:
        self._joints, self._nq, self._nv = len(robot.joint_names), robot.model.nq, robot.model.nv
        joints = (self._joints,)
        self._shapes = joints, joints, joints, (4,), (3,), (3,)
        self._forms = (*self._shapes, *[np.dtype(float)] * len(_FIELDS))
        self._readings = Readings(self._joints)

    def read(self, sensors: Sensors) -> Readings:
        """Absent velocities or efforts are zeros. The next call reuses what this returns."""
        if not self._is_in_form(sensors):
            sensors = self._in_form(sensors)
        size, quaternion = self._readings.take(sensors).sizes()
        if not size < _LARGEST:
            for name in (*_FIELDS, "foot_wrenches"):
                if (array := getattr(sensors, name)) is not None:
                    _checked("sensors", name, array, array.shape)
        if not math.isfinite(sensors.time):
            raise ValuesError(f"sensors.time: should be finite, not {sensors.time}")
        if not 0.5 < quaternion < 2:
            raise ValuesError("sensors.imu_orientation: should be a unit quaternion")
        return self._readings

    def _is_in_form(self, sensors: Sensors) -> bool:
        try:
            wrenches = sensors.foot_wrenches
            forms = _forms(sensors)
            return forms == self._forms and (wrenches is None or _form(wrenches) == _WRENCHES)
        except AttributeError:
            return False

    def _in_form(self, sensors: Sensors) -> Sensors:
        arrays = {}
        for name, shape in zip(_FIELDS, self._shapes, strict=True):
            values = getattr(sensors, name)
            if name in _OPTIONAL and (values is None or not np.size(values)):
                values = np.zeros(shape)
            arrays[name] = _shaped("sensors", name, np.asarray(values, float), shape)
        if (wrenches := sensors.foot_wrenches) is not None:
            arrays["foot_wrenches"] = _shaped(
                "sensors", "foot_wrenches", np.asarray(wrenches, float), (2, 6)
            )
        return Sensors(time=sensors.time, **arrays)

    def any(self, signal: object) -> None:
        """Check a stage's input."""
        if isinstance(signal, Sensors):
            self.read(signal)
        elif isinstance(signal, State | MotionTarget):
            _checked("state", "configuration", signal.configuration, (self._nq,))
            _checked("state", "velocity", signal.velocity, (self._nv,))

    def command(self, command: JointCommand) -> None:
        for name in command.ARRAYS:
            _checked("command", name, getattr(command, name), (self._joints,))


def _checked(signal: str, name: str, array: Array, shape: tuple[int, ...]) -> None:
    if not np.vdot(_shaped(signal, name, array, shape), array) < _LARGEST**2:
        raise ValuesError(f"{signal}.{name}: should be finite, and below {_LARGEST:g}")


def _shaped(signal: str, name: str, array: Array, shape: tuple[int, ...]) -> Array:
    if array.shape != shape:
        raise InputError(f"{signal}.{name}: needs shape {shape}, not {array.shape}")
    return array
