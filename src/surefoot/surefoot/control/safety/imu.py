"""Checking an IMU's three readings against gravity, and against each other."""

import math

import numpy as np

from surefoot.core.buffers import Readings
from surefoot.core.compiled import Matrix, Struct, assign, compiled, entry
from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.model.vectors import (
    Vector,
    along,
    column,
    cross,
    inner,
    norm,
    plus,
    store_rotation,
    turned,
    unturned,
    vector,
)

_WINDOW, _LEAST_WINDOW = 0.2, 0.02  # [s] over which the accelerometer is averaged
_PLAUSIBLE = 0.4, 2.5  # [g] of that mean, upward, for a robot that hangs or stands
_SHOVE = 1.5  # [g] level, in any sample, which misread gravity does not make but a push does
_ABSURD = 25.0  # [g] of the mean, which no push makes either
_MOST_ANGLE = 0.8  # [rad] between that mean and the vertical, for a robot at rest

_INTERVAL, _MEMORY = 0.02, 2.0  # [s] over which rates are taken, and compared
_STIRRING, _TURNING = 0.02, 0.35  # [rad/s] RMS: clear of a gyroscope's noise, and of its bias
_OPPOSED = -0.7  # correlation
_OUT_OF_SCALE = 10.0  # rates so many times too large are in another unit


class AccelerometerCheck:
    """Turned by the orientation, the mean reading over a time T is g + Δv/T: close to +g, upward.

    `complaint` says what is wrong with the last whole window, or else with the one under way.
    """

    def __init__(self) -> None:
        self._mean: Array | None = None
        self._shoved = False
        self._begin()

    @property
    def done(self) -> bool:
        """Whether a whole window has been seen."""
        return self._mean is not None

    def update(self, force: Vector, dt: float) -> None:
        """Take a reading along the world's axes."""
        if not self.done and math.hypot(force[0], force[1]) > _SHOVE * GRAVITY:
            self._shoved |= not self.complaint(at_rest=False)  # or a misled robot thrashes
        self._sum += np.multiply(dt, force)
        self._span += dt
        if self._span >= _WINDOW:
            self._mean = self._sum / self._span
            self._begin()

    def complaint(self, at_rest: bool) -> str:
        """A robot that is not `at_rest` may have been pushed, so only the vertical counts."""
        span = max(self._span, _LEAST_WINDOW)
        x, y, up = self._sum / span if self._mean is None else self._mean
        size, angle = math.hypot(x, y, up), math.atan2(math.hypot(x, y), up)
        least, most = (GRAVITY * share for share in _PLAUSIBLE)
        starting = not self.done and self._span < _LEAST_WINDOW  # the motors are yet to bear it
        shoved = not at_rest and (self._shoved or math.hypot(x, y) > _SHOVE * GRAVITY)
        if (starting or shoved) and size < _ABSURD * GRAVITY:
            return ""
        if least < up < most and not (at_rest and angle > _MOST_ANGLE):
            return ""
        if least < size < most:
            return (
                f"the IMU's accelerometer and orientation disagree by {math.degrees(angle):.0f}° "
                "on which way is up; it should read +g upward, with gravity left in, "
                "and a quaternion as x, y, z, w"
            )
        in_g = 0.5 < size < 2 and up > 0.9 * size
        hint = "is it in g?" if in_g else "it should be in m/s², with gravity left in"
        return f"the IMU's accelerometer reads {size:.3g} where gravity is {GRAVITY} m/s²; {hint}"

    def _begin(self) -> None:
        self._sum, self._span = np.zeros(3), 0.0


class GyroscopeCheck(Struct):
    """Its rates should be those at which the orientation turns. That shows once the robot stirs."""

    _R_world_imu: Matrix
    _R_world_start: Matrix  # as the interval began
    _started: bool
    _turn: Vector
    _span: float
    # For each axis, the fading sums of ω², ω·r and r², with r the orientation's rate.
    _products: Matrix
    _weight: float

    def __init__(self) -> None:
        self._R_world_imu, self._R_world_start, self._products = np.zeros((3, 3, 3))

    @entry
    def update(self, readings: Readings, dt: float) -> Vector:
        """Return the accelerometer's reading along the world's axes."""
        R = self._R_world_imu
        store_rotation(R, readings.orientation)
        self._turn = along(self._turn, dt, vector(readings.gyroscope, 0))
        self._span += dt
        if not self._started or self._span >= _INTERVAL:
            if self._started and dt <= _INTERVAL:  # what it read in a gap is not known
                self._compare()
            self._started, self._turn, self._span = True, (0.0, 0.0, 0.0), 0.0
            for i in range(3):
                assign(self._R_world_start[i], R[i])
        return turned(R, vector(readings.accelerometer, 0))

    @compiled
    def _compare(self) -> None:
        sines, trace, kept = (0.0, 0.0, 0.0), 0.0, math.exp(-self._span / _MEMORY)
        for j in range(3):
            before, after = column(self._R_world_start, j), column(self._R_world_imu, j)
            sines, trace = plus(sines, cross(before, after)), trace + inner(before, after)
        per_sine = math.atan2(norm(sines), trace - 1) / max(norm(sines), 1e-300) / self._span
        for axis, sine in enumerate(unturned(self._R_world_start, sines)):
            gyro, rate = self._turn[axis] / self._span, per_sine * sine
            for row, product in enumerate((gyro * gyro, gyro * rate, rate * rate)):
                self._products[row, axis] = kept * self._products[row, axis] + product
        self._weight = kept * self._weight + 1

    def complaint(self) -> str:
        gyro, both, rate = self._products / max(self._weight, 1.0)
        if gyro.sum() > max(_TURNING**2, _OUT_OF_SCALE**2 * rate.sum()):
            return "the IMU's gyroscope turns far faster than its orientation; is it in °/s?"
        if not gyro.any() and rate.sum() > _STIRRING**2:
            return "the IMU's gyroscope reads zero while its orientation turns"
        opposed = (np.minimum(gyro, rate) > _STIRRING**2) & (both < _OPPOSED * np.sqrt(gyro * rate))
        if opposed.any():
            axis = "xyz"[opposed.argmax()]
            return f"the IMU's gyroscope turns against its orientation about {axis}; check its sign"
        return ""
