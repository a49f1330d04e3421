"""A Kalman filter that fuses the accelerometer with leg kinematics."""

import numpy as np
from scipy.linalg.lapack import dposv

from surefoot.config import EstimatorConfig
from surefoot.signals import Array, Flags

_AIRBORNE = 1e8  # factor on the variances of a foot in the air
_OBSERVATION = np.array(
    [
        [-1.0, 0.0, 1.0, 0.0],  # left sole − IMU
        [-1.0, 0.0, 0.0, 1.0],  # right sole − IMU
        [0.0, 1.0, 0.0, 0.0],  # the IMU's velocity if the left sole is at rest
        [0.0, 1.0, 0.0, 0.0],  # and if the right one is
    ]
)


class BaseFilter:
    """Tracks four points in the odometry frame: the IMU's position and velocity, and both soles.

    The IMU supplies its own orientation, which makes the filter linear. Noise is the same along
    x, y and z, so the state is a 4 × 3 matrix whose columns share one 4 × 4 covariance.
    """

    def __init__(self, config: EstimatorConfig, position: Array, soles: Array) -> None:
        self._config = config
        self._state = np.vstack([position, np.zeros(3), soles])
        self._covariance = np.diag([0.0, config.velocity_noise**2, 0.0, 0.0])
        self._transition = np.eye(4)

    @property
    def position(self) -> Array:
        return self._state[0]

    @property
    def velocity(self) -> Array:
        return self._state[1]

    def predict(self, acceleration: Array, contact: Flags, dt: float) -> None:
        """Integrate the IMU's acceleration, gravity removed. Feet in contact stay put."""
        F = self._transition
        F[0, 1] = dt
        self._state[1] += acceleration * dt
        self._state = F @ self._state
        P = F @ self._covariance @ F.T
        P[1, 1] += self._config.acceleration_noise**2 * dt
        for row, touching in enumerate(contact, start=2):
            P[row, row] += self._config.slip_noise**2 * dt * (1.0 if touching else _AIRBORNE)
        self._covariance = P

    def correct(self, soles: Array, sole_velocities: Array, contact: Flags) -> None:
        """Take the soles' positions and velocities relative to the IMU, along odometry axes."""
        H = _OBSERVATION
        HP = H @ self._covariance
        S = HP @ H.T
        for side, touching in enumerate(contact):
            S[side, side] += self._config.position_noise**2
            S[2 + side, 2 + side] += self._config.velocity_noise**2 * (1 if touching else _AIRBORNE)
        gain = dposv(S, HP)[1].T
        self._state += gain @ (np.concatenate([soles, -sole_velocities]) - H @ self._state)
        P = self._covariance - gain @ HP
        self._covariance = (P + P.T) / 2
