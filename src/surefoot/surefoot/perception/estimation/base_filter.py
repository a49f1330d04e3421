"""Leg odometry: a linear Kalman filter that fuses the accelerometer with leg kinematics."""

import math

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.signals import GAP, GRAVITY, Array, Contact
from surefoot.robot.config import EstimatorConfig

_AIRBORNE = 1e8  # factor on the variances of a foot in the air
_LONGEST_SKID = 0.3  # [s] after this, it is rather the filter that is wrong
_OBSERVATION = np.array(
    [
        [-1.0, 0.0, 1.0, 0.0],  # the left sole's position relative to the IMU
        [-1.0, 0.0, 0.0, 1.0],  # the right sole's
        [0.0, -1.0, 0.0, 0.0],  # the left sole's relative velocity, if it is at rest
        [0.0, -1.0, 0.0, 0.0],  # the right sole's
    ]
)


class BaseFilter:
    """Tracks the IMU's position and velocity, and both soles, in the odometry frame.

    It is the filter of MIT's Cheetah Software, less its assumption that the ground is at z = 0,
    and with a foot trusted by its contact and its slip rather than by the phase of its stance.
    The IMU supplies its own orientation, which makes the filter linear. Noise is the same along
    x, y and z, so the `state` is a 4 × 3 matrix whose columns share one 4 × 4 covariance.
    """

    def __init__(self, config: EstimatorConfig, position: Array, soles: Array) -> None:
        self.state = np.vstack([position, np.zeros(3), soles])
        self.footprints = self.state[2:]
        self._covariance = np.diag([0.0, config.velocity_noise**2, 0.0, 0.0])
        self._process = np.array([0.0, config.accelerometer_noise, *[config.slip_noise] * 2]) ** 2
        self._observation = np.repeat([config.position_noise, config.velocity_noise], 2) ** 2
        self._skidding = np.zeros(2)  # [s] for each foot
        self._acceleration = np.zeros(3)

    def update(self, acceleration: Array, soles: Array, contact: Contact, dt: float) -> None:
        """Integrate the IMU's acceleration, gravity removed, and correct by the legs.

        `soles` holds the four observations as rows, along odometry axes.
        """
        Q, R = self._process.copy(), self._observation.copy()
        # Between two samples, an impact may have been anything like their difference.
        jolt, self._acceleration = math.dist(acceleration, self._acceleration), acceleration
        Q[1] += dt * (1.0 * jolt) ** 2
        if dt > GAP:
            Q[1], acceleration = dt * GRAVITY**2, np.zeros(3)
        _inflate(Q, R, self._skidding, self.state, soles, *contact, dt)
        _update(self.state, self._covariance, acceleration, soles, Q, R, dt)


@compiled
def _inflate(
    Q: Array, R: Array, skidding: Array, x: Array, soles: Array, left: bool, right: bool, dt: float
) -> None:
    """Raise the variances of a foot in the air, and of one that skids, as a hurried one does."""
    for side, touching in enumerate((left, right)):
        slip = 0.0  # the square of its speed, over two standard deviations
        for axis in range(3):
            slip += (x[1, axis] + soles[2 + side, axis]) ** 2 / (4 * R[2 + side])
        skidding[side] = skidding[side] + dt if touching and slip > 1 else 0.0
        inflation = 1 + slip**2 if 0 < skidding[side] < _LONGEST_SKID else 1.0
        inflation = min(inflation, _AIRBORNE) if touching else _AIRBORNE
        Q[2 + side] *= inflation
        R[2 + side] *= inflation


@compiled
def _update(
    x: Array, P: Array, acceleration: Array, observed: Array, Q: Array, R: Array, dt: float
) -> None:
    for axis in range(3):
        x[1, axis] += dt * acceleration[axis]
        x[0, axis] += dt * x[1, axis]
    for j in range(4):
        P[0, j] += dt * P[1, j]
    for i in range(4):
        P[i, 0] += dt * P[i, 1]
    for i in range(4):
        P[i, i] += dt * Q[i]
    # The observations are independent, so they can be taken one at a time.
    for k in range(4):
        h = _OBSERVATION[k]
        spread = np.array([_weighted(h, P[i]) for i in range(4)])
        variance = _weighted(h, spread) + R[k]
        for axis in range(3):
            innovation = observed[k, axis] - _weighted(h, x[:, axis])
            for i in range(4):
                x[i, axis] += spread[i] / variance * innovation
        for i in range(4):
            for j in range(i + 1):
                P[i, j] = P[j, i] = P[i, j] - spread[i] * spread[j] / variance


@compiled
def _weighted(h: Array, values: Array) -> float:
    return h[0] * values[0] + h[1] * values[1] + h[2] * values[2] + h[3] * values[3]
