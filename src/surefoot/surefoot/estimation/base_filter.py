"""A Kalman filter that fuses the accelerometer with leg kinematics."""

import numpy as np

from surefoot.compiled import compiled
from surefoot.config import EstimatorConfig
from surefoot.signals import Array, Contact

_AIRBORNE = 1e8  # factor on the variances of a foot in the air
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

    The IMU supplies its own orientation, which makes the filter linear. Noise is the same along
    x, y and z, so the `state` is a 4 × 3 matrix whose columns share one 4 × 4 covariance.
    """

    def __init__(self, config: EstimatorConfig, position: Array, soles: Array) -> None:
        self.state = np.vstack([position, np.zeros(3), soles])
        self._covariance = np.diag([0.0, config.velocity_noise**2, 0.0, 0.0])
        contacts = [(left, right) for left in (False, True) for right in (False, True)]
        self._noises = {contact: _noises(config, contact) for contact in contacts}

    def update(self, acceleration: Array, soles: Array, contact: Contact, dt: float) -> None:
        """Integrate the IMU's acceleration, gravity removed, and correct by the legs.

        `soles` holds the four observations as rows, along odometry axes.
        """
        _update(self.state, self._covariance, acceleration, soles, *self._noises[contact], dt)


def _noises(config: EstimatorConfig, contact: Contact) -> tuple[Array, Array]:
    """Return the variances of the process per second, and of the observations."""
    doubt = np.where(contact, 1.0, _AIRBORNE)
    process = [0.0, config.acceleration_noise**2, *doubt * config.slip_noise**2]
    observation = [config.position_noise**2] * 2 + [*doubt * config.velocity_noise**2]
    return np.array(process), np.array(observation)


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
            surprise = observed[k, axis] - _weighted(h, x[:, axis])
            for i in range(4):
                x[i, axis] += spread[i] / variance * surprise
        for i in range(4):
            for j in range(i + 1):
                P[i, j] = P[j, i] = P[i, j] - spread[i] * spread[j] / variance


@compiled
def _weighted(h: Array, values: Array) -> float:
    return h[0] * values[0] + h[1] * values[1] + h[2] * values[2] + h[3] * values[3]
