"""How far leg odometry may be off: the covariances of dead reckoning."""

import math

import numpy as np

from surefoot.core.poses import Pose, midpoint
from surefoot.core.signals import Array, GaitStatus, Phase
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

# Standard deviations under field conditions, of x, y and z in leg lengths, and of yaw.
_AT_START = np.array([0.01, 0.01, 0.004, 0.005])
_EACH_STEP = np.array([0.003, 0.003, 0.001, 0.002])  # drawn anew for each
_EVERY_STEP = np.array([0.002, 0.002, 0.0012, 0.0008])  # the same for all, in the robot's frame
_TILT = 0.007  # [rad]
# Of the linear velocity in leg lengths × ω, and of the angular one in ω.
_STANDING = np.array([0.003, 0.0015, 0.001, 0.0015, 0.003, 0.004])
_WALKING = np.array([0.007, 0.006, 0.005, 0.008, 0.013, 0.02])
_X, _Y, _YAW = 0, 1, 3
_IN_POSE = np.ix_(*[[0, 1, 2, 5]] * 2)


class Uncertainty:
    """Propagates P ← F·P·Fᵀ + Q at each step, for the error in x, y, z and yaw and for its bias.

    The base filter's own covariance takes each error for white noise, and is far too small. What
    counts is that miscalibrated joints misplace every step alike, and that an error in yaw turns
    all the way that follows.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self._factor, self._omega = config.estimator.odometry_error, robot.omega
        self._units = self._factor * np.array([*[robot.leg_length] * 3, 1.0])
        self._status: GaitStatus | None = None
        self._restart()

    def update(self, status: GaitStatus) -> None:
        before, self._status = self._status or status, status
        if status.time < before.time:
            self._restart()
        elif (steps := status.step_count - before.step_count) > 0:
            self._step(steps, midpoint(status.feet))

    @property
    def pose(self) -> Array:
        """The covariance of x, y and z, and of turns about the odometry frame's axes."""
        covariance = (self._factor * _TILT) ** 2 * np.eye(6)
        covariance[_IN_POSE] = self._P[:4, :4]
        return covariance

    @property
    def twist(self) -> Array:
        """The covariance of the linear and the angular velocity, along the base's axes."""
        standing = self._status is None or self._status.phase is Phase.STAND
        units = self._omega * np.repeat(self._units[2:], 3)
        return np.diag(((_STANDING if standing else _WALKING) * units) ** 2)

    def _restart(self) -> None:
        self._P = np.diag(np.r_[_AT_START * self._units, _EVERY_STEP * self._units] ** 2)
        self._place = 0j

    def _step(self, steps: int, here: Pose) -> None:
        way, self._place = here.xy - self._place, here.xy
        cos, sin = math.cos(here.yaw), math.sin(here.yaw)
        F = np.eye(8)
        F[[_X, _Y], _YAW] = -way.imag, way.real
        F[:4, 4:] = steps * np.eye(4)
        F[:2, 4:6] = steps * np.array([[cos, -sin], [sin, cos]])
        self._P = F @ self._P @ F.T
        self._P[:4, :4] += steps * np.diag((_EACH_STEP * self._units) ** 2)
