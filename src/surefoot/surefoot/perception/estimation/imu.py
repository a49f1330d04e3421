"""An IMU's readings, less the errors that have been learnt of it."""

import math

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.signals import GAP, Array, Sensors
from surefoot.robot.model.vectors import Vector, along, cross, plus, scaled, vector

ORIENTATION, GYRO, ACCELEROMETER = slice(4), slice(4, 7), slice(7, 10)  # in a `reading`
_TILT, _GYRO_BIAS, _ACCELEROMETER_BIAS = range(3)  # rows of the errors
_LEARNING = 2.0  # [s] of both biases
_MOST_BIAS = 1.0  # [m/s²]


class Imu:
    """`reading` is corrected for the `yaw` of the IMU's world, for its tilt in its mount, and for
    both biases. The gyroscope's bias is by how much it outruns the orientation.
    """

    def __init__(self, most_tilt: float) -> None:
        self.yaw, self._most_tilt = 0.0, most_tilt
        self.reading = np.zeros(10)
        self.errors = np.zeros((3, 3))  # in the IMU's frame; the tilt is a rotation vector
        self._last = np.zeros(7)  # orientation and gyroscope, with only the yaw corrected

    def update(self, sensors: Sensors, dt: float) -> None:
        """With a `dt` of zero, nothing is learnt from the change since the last sample."""
        raw = sensors.imu_orientation, sensors.imu_angular_velocity, sensors.imu_linear_acceleration
        np.concatenate(raw, out=self.reading)
        _correct(self.reading, self._last, self.errors, self.yaw, dt if dt <= GAP else 0.0)

    def level(self, gradient: complex, R_odom_imu: Array) -> None:
        """Turn the mount so that ground which seemed to have this gradient becomes level."""
        tilt = self.errors[_TILT]
        tilt += R_odom_imu[1] * gradient.real - R_odom_imu[0] * gradient.imag
        if (size := math.hypot(*tilt)) > self._most_tilt:
            tilt *= self._most_tilt / size

    def learn_bias(self, correction: Array, R_odom_imu: Array) -> None:
        """Take what the legs added to the integral of the accelerometer [m/s]."""
        _learn_bias(self.errors[_ACCELEROMETER_BIAS], correction, R_odom_imu)


@compiled
def _correct(reading: Array, last: Array, errors: Array, yaw: float, dt: float) -> None:
    size = math.sqrt(reading[0] ** 2 + reading[1] ** 2 + reading[2] ** 2 + reading[3] ** 2)
    turn = (0.0, 0.0, math.sin(yaw / 2) / size), math.cos(yaw / 2) / size
    axis, w = _product(*turn, vector(reading, 0), reading[3])
    change, sign = _product(scaled(-1.0, vector(last, 0)), last[3], axis, w)
    for i in range(3):
        if dt:
            excess = dt * (reading[4 + i] + last[4 + i]) / 2 - math.copysign(2.0, sign) * change[i]
            errors[_GYRO_BIAS, i] += (excess - dt * errors[_GYRO_BIAS, i]) / _LEARNING
        last[i], last[4 + i] = axis[i], reading[4 + i]
    last[3], tilt = w, vector(errors[_TILT], 0)
    axis, reading[3] = _product(axis, w, scaled(0.5, tilt), 1.0)
    for i in range(3):
        reading[i] = axis[i]
    for first, row in ((4, _GYRO_BIAS), (7, _ACCELEROMETER_BIAS)):
        twist = cross(tilt, vector(reading, first))
        for i in range(3):
            reading[first + i] -= twist[i] + errors[row, i]


@compiled
def _learn_bias(bias: Array, correction: Array, R: Array) -> None:
    for i in range(3):
        excess = -(R[0, i] * correction[0] + R[1, i] * correction[1] + R[2, i] * correction[2])
        bias[i] = min(max(bias[i] + excess / _LEARNING, -_MOST_BIAS), _MOST_BIAS)


@compiled
def _product(a: Vector, aw: float, b: Vector, bw: float) -> tuple[Vector, float]:
    """Multiply two quaternions, each as its vector and its scalar."""
    dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return plus(along(scaled(aw, b), bw, a), cross(a, b)), aw * bw - dot
