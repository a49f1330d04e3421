"""What the model has wrong of each drive in the legs, learnt while a leg swings."""

import math

import numpy as np

from surefoot.core.compiled import Indices, Matrix, Struct, Tensor, compiled, dot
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


class DriveObserver(Struct):
    """On a leg in the air no force acts. So what the model leaves unexplained of a torque is

        θ·φ,    φ = (acceleration, sign of the velocity, velocity, 1),

    where θ are the errors in rotor inertia, dry and viscous friction, and the torque's offset.
    A Kalman filter for each joint learns θ, which would otherwise pass for the ground's force:
    behind a knee that is nearly straight, a wrong rotor inertia looks like most of the weight.
    `doubts` are the standard deviations of what then remains [N·m].
    """

    errors: Matrix
    doubts: Array
    _prior: Matrix
    _covariances: Tensor
    _filtered: Tensor
    _sides: Indices
    _noise: float
    _force_filter: float

    def __init__(self, robot: Robot, force_filter: float) -> None:
        limits, described = robot.torque_limits, Friction(robot)
        self._prior = np.square(
            np.c_[
                _ROTOR * robot.armature,
                _DRY * limits + described.dry,
                _VISCOUS * limits / robot.model.velocityLimit[6:] + described.viscous,
                _OFFSET * limits,
            ],
            order="C",
        )
        self._prior[robot.servos.joints] = 0.0  # their efforts are most often only the planned ones
        self.errors = np.zeros_like(self._prior)
        self._covariances = self._prior[:, :, None] * np.eye(4)
        self._sides = robot.leg_sides
        # Rows: as for the forces, and twice smoothed. Each has φ, the torque and the unexplained.
        self._filtered = np.zeros((len(limits), 3, 6))
        self._noise, self._force_filter = _NOISE * robot.weight * robot.leg_length, force_filter
        self.doubts = np.zeros(len(limits))

    @compiled
    def explain(
        self,
        unexplained: Array,
        motion: tuple[Array, Array, Array],
        swinging: tuple[bool, bool],
        dt: float,
    ) -> None:
        """Take θ·φ off `unexplained`. `motion` has the accelerations, velocities and torques."""
        quick, slow = -math.expm1(-dt / self._force_filter), -math.expm1(-dt / _SMOOTHING)
        for joint, side in enumerate(self._sides):
            if side < 0:
                continue
            a, v, torque = motion[0][joint], motion[1][joint], motion[2][joint]
            now = a, math.tanh(v / SLIDING), v, 1.0, torque, unexplained[joint]
            rows, P, free = self._filtered[joint], self._covariances[joint], swinging[side]
            recent, once, twice = rows[0], rows[1], rows[2]
            for i in range(6):
                recent[i] += quick * (now[i] - recent[i])
                once[i] = free * (once[i] + slow * (now[i] - once[i]))
                twice[i] = free * (twice[i] + slow * (once[i] - twice[i]))
            if free:
                _learn(self.errors[joint], P, self._prior[joint], twice, self._noise, dt)
            variance = (_GAIN_ERROR * recent[4]) ** 2
            for i in range(4):
                unexplained[joint] -= self.errors[joint, i] * now[i]
                variance += recent[i] * dot(P[i], recent)
            self.doubts[joint] = math.sqrt(variance)


@compiled
def _learn(theta: Array, P: Array, prior: Array, sample: Array, noise: float, dt: float) -> None:
    spread = dot(P[0], sample), dot(P[1], sample), dot(P[2], sample), dot(P[3], sample)
    error, doubt = sample[5] - dot(theta, sample), 0.0
    for i in range(4):
        doubt += spread[i] * sample[i]
    scatter = noise**2 + (_GAIN_ERROR * sample[4]) ** 2
    scatter *= max(error**2 / (_OUTLIER**2 * (doubt + scatter)), 1.0) ** 2
    weight = 1 / (doubt + scatter * _CORRELATION / dt)
    for i in range(4):
        theta[i] += spread[i] * error * weight
        for j in range(4):
            P[i, j] -= spread[i] * spread[j] * weight
        P[i, i] += (prior[i] - P[i, i]) * dt / _FORGETTING
