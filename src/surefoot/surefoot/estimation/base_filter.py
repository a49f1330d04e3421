"""A Kalman filter that fuses the accelerometer with leg kinematics."""

import functools

import numpy as np
from scipy.linalg.lapack import dposv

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
        self._transition = np.eye(4)
        self._noises = functools.cache(functools.partial(_noises, config))

    def update(self, acceleration: Array, soles: Array, contact: Contact, dt: float) -> None:
        """Integrate the IMU's acceleration, gravity removed, and correct by the legs.

        `soles` holds the four observations as rows, along odometry axes.
        """
        F, H, x = self._transition, _OBSERVATION, self.state
        Q, R = self._noises(contact)
        F[0, 1] = dt
        x[1] += acceleration * dt
        x = F.dot(x)
        P = F.dot(self._covariance).dot(F.T) + Q * dt

        HP = H.dot(P)
        gain = dposv(HP.dot(H.T) + R, HP)[1].T
        self.state = x + gain.dot(soles - H.dot(x))
        P -= gain.dot(HP)
        self._covariance = (P + P.T) / 2


def _noises(config: EstimatorConfig, contact: Contact) -> tuple[Array, Array]:
    """Return the covariances of the process per second, and of the observations."""
    doubt = np.where(contact, 1.0, _AIRBORNE)
    process = [0.0, config.acceleration_noise**2, *doubt * config.slip_noise**2]
    observation = [config.position_noise**2] * 2 + [*doubt * config.velocity_noise**2]
    return np.diag(process), np.diag(observation)
