"""What the model has wrong of each drive in the legs, learnt while a leg swings."""

import math

import numpy as np
from numpy.typing import NDArray

from surefoot.core.compiled import compiled, dot
from surefoot.core.signals import Array
from surefoot.robot.model.drives import SLIDING, Friction
from surefoot.robot.model.robot import Robot

# The first doubts: in the rotor's inertia as its share, and else as shares of the torque limit.
_ROTOR, _DRY, _VISCOUS, _OFFSET = 0.7, 0.005, 0.005, 0.005
_FORGETTING = 60.0  # [s] in which those doubts come back
_SMOOTHING = 0.015  # [s] twice over, since the accelerations are mostly noise
_GAIN_ERROR = 0.08  # share of a torque, which no parameter explains
_NOISE = 0.002  # [weight × leg length] of what else is unexplained
_CORRELATION = 0.05  # [s] for which such errors stay the same
_OUTLIER = 3.0  # standard deviations


class DriveObserver:
    """On a leg in the air no force acts. So what the model leaves unexplained of a torque is

        θ·φ,    φ = (acceleration, sign of the velocity, velocity, 1),

    where θ are the errors in rotor inertia, dry and viscous friction, and the torque's offset.
    A Kalman filter for each joint learns θ, which would otherwise pass for the ground's force:
    behind a knee that is nearly straight, a wrong rotor inertia looks like most of the weight.
    `doubts` are the standard deviations of what then remains [N·m].
    """

    def __init__(self, robot: Robot, force_filter: float) -> None:
        limits, described = robot.torque_limits, Friction(robot)
        self._prior = np.square(
            np.c_[
                _ROTOR * robot.armature,
                _DRY * limits + described.dry,
                _VISCOUS * limits / robot.model.velocityLimit[6:] + described.viscous,
                _OFFSET * limits,
            ]
        )
        self.errors = np.zeros_like(self._prior)
        self._covariances = self._prior[:, :, None] * np.eye(4)
        self._sides = robot.leg_sides
        # Rows: as for the forces, and twice smoothed. Each has φ, the torque and the unexplained.
        self._filtered = np.zeros((len(limits), 3, 6))
        self._noise, self._force_filter = _NOISE * robot.weight * robot.leg_length, force_filter
        self.doubts = np.zeros(len(limits))

    def explain(
        self, unexplained: Array, motion: Array, swinging: tuple[bool, bool], dt: float
    ) -> None:
        """Take θ·φ off `unexplained`. `motion` has rows of accelerations, velocities, torques."""
        state = self.errors, self._covariances, self._filtered, self._prior, self._sides
        _explain(
            unexplained, self.doubts, *state, motion, swinging, self._noise, self._force_filter, dt
        )


@compiled
def _explain(
    unexplained: Array,
    doubts: Array,
    errors: Array,
    covariances: Array,
    filtered: Array,
    prior: Array,
    sides: NDArray[np.int64],
    motion: Array,
    swinging: tuple[bool, bool],
    noise: float,
    force_filter: float,
    dt: float,
) -> None:
    quick, slow = -math.expm1(-dt / force_filter), -math.expm1(-dt / _SMOOTHING)
    for joint in np.flatnonzero(sides >= 0):
        a, v, torque = motion[:, joint]
        now = a, math.tanh(v / SLIDING), v, 1.0, torque, unexplained[joint]
        (recent, once, twice), P, theta = filtered[joint], covariances[joint], errors[joint]
        free = swinging[sides[joint]]
        for i in range(6):
            recent[i] += quick * (now[i] - recent[i])
            once[i] = free * (once[i] + slow * (now[i] - once[i]))
            twice[i] = free * (twice[i] + slow * (once[i] - twice[i]))
        if free:
            _learn(theta, P, prior[joint], twice, noise, dt)
        variance = (_GAIN_ERROR * recent[4]) ** 2
        for i in range(4):
            unexplained[joint] -= theta[i] * now[i]
            variance += recent[i] * dot(P[i], recent)
        doubts[joint] = math.sqrt(variance)


@compiled
def _learn(theta: Array, P: Array, prior: Array, sample: Array, noise: float, dt: float) -> None:
    spread = np.array([dot(row, sample) for row in P])
    error, doubt = sample[5] - dot(theta, sample), dot(spread, sample)
    scatter = noise**2 + (_GAIN_ERROR * sample[4]) ** 2
    scatter *= max(error**2 / (_OUTLIER**2 * (doubt + scatter)), 1.0) ** 2
    variance = doubt + scatter * _CORRELATION / dt
    for i in range(4):
        theta[i] += spread[i] * error / variance
        for j in range(4):
            P[i, j] -= spread[i] * spread[j] / variance
        P[i, i] += (prior[i] - P[i, i]) * dt / _FORGETTING
