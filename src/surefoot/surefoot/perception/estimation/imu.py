"""An IMU's readings, less the errors that have been learnt of it."""

import math

import numpy as np

from surefoot.core.buffers import Readings
from surefoot.core.compiled import Struct, compiled
from surefoot.core.signals import GAP, Array
from surefoot.robot.model.vectors import (
    Vector,
    along,
    cross,
    inner,
    minus,
    norm,
    plus,
    scaled,
    store,
    unturned,
    vector,
)

_LEARNING = 2.0  # [s] of both biases
_MOST_BIAS = 1.0  # [m/s²]


class Imu(Struct):
    """Its readings are corrected for the `yaw` of the IMU's world, for its tilt in its mount, and
    for both biases. The gyroscope's bias is by how much it outruns the orientation.
    """

    yaw: float
    orientation: Array
    gyroscope: Vector
    accelerometer: Vector
    _most_tilt: float
    # In the IMU's frame. The tilt is a rotation vector.
    _tilt: Vector
    _gyroscope_bias: Vector
    _accelerometer_bias: Vector
    _last: tuple[Vector, float, Vector]  # orientation and gyroscope, with only the yaw corrected
    _gap: float

    def __init__(self, most_tilt: float, gap: float = GAP) -> None:
        self._gap = gap
        self._most_tilt, self.orientation = most_tilt, np.zeros(4)

    @compiled
    def update(self, readings: Readings, dt: float) -> None:
        """With a `dt` of zero, nothing is learnt from the change since the last sample."""
        axis, w = vector(readings.orientation, 0), readings.orientation[3]
        rate, force = vector(readings.gyroscope, 0), vector(readings.accelerometer, 0)
        size, half = math.sqrt(inner(axis, axis) + w * w), self.yaw / 2
        axis, w = _product((0.0, 0.0, math.sin(half) / size), math.cos(half) / size, axis, w)
        if 0 < dt <= self._gap:
            last_axis, last_w, last_rate = self._last
            change, sign = _product(scaled(-1.0, last_axis), last_w, axis, w)
            excess = along(scaled(dt / 2, plus(rate, last_rate)), -math.copysign(2.0, sign), change)
            bias = self._gyroscope_bias
            self._gyroscope_bias = along(bias, 1 / _LEARNING, along(excess, -dt, bias))
        self._last, tilt = (axis, w, rate), self._tilt
        axis, self.orientation[3] = _product(axis, w, scaled(0.5, tilt), 1.0)
        store(self.orientation, axis, 0)
        self.gyroscope = minus(rate, plus(cross(tilt, rate), self._gyroscope_bias))
        self.accelerometer = minus(force, plus(cross(tilt, force), self._accelerometer_bias))

    @compiled
    def level(self, gradient: complex, R_odom_imu: Array) -> None:
        """Turn the mount so that ground which seemed to have this gradient becomes level."""
        tilt = plus(self._tilt, unturned(R_odom_imu, (-gradient.imag, gradient.real, 0.0)))
        size = norm(tilt)
        self._tilt = scaled(self._most_tilt / size, tilt) if size > self._most_tilt else tilt

    @compiled
    def learn_bias(self, correction: Vector, R_odom_imu: Array) -> None:
        """Take what the legs added to the integral of the accelerometer [m/s]."""
        x, y, z = along(self._accelerometer_bias, -1 / _LEARNING, unturned(R_odom_imu, correction))
        self._accelerometer_bias = (
            min(max(x, -_MOST_BIAS), _MOST_BIAS),
            min(max(y, -_MOST_BIAS), _MOST_BIAS),
            min(max(z, -_MOST_BIAS), _MOST_BIAS),
        )


@compiled
def _product(a: Vector, aw: float, b: Vector, bw: float) -> tuple[Vector, float]:
    """Multiply two quaternions, each as its vector and its scalar."""
    return plus(along(scaled(aw, b), bw, a), cross(a, b)), aw * bw - inner(a, b)
