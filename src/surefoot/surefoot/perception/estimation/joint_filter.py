"""The joints' velocities, filtered only as much as their noise calls for."""

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.signals import GAP, Array

_JERK = 1e4  # [rad²/s⁵] spectral density
_FINEST = 1e-4, 0.005  # [rad, rad/s] the least noise of a position and of a velocity
_MEMORY = 0.5  # [s] of the estimate of the noise
_OUTLIER = 3.0  # standard deviations; what is more is taken for an impact
_FIRST_DOUBT = 300.0  # [rad/s²] of the acceleration
# What is kept of each joint's readings.
_POSITION, _VELOCITY, _CHANGE, _VARIANCE, _COUNT, _STEP = range(6)


class JointFilter:
    """A Kalman filter on each joint's position, velocity and acceleration.

    It measures the noise itself: from the velocities' second differences, and from the least steps
    that the readings take. Clean velocities pass almost as they are. Those that are differenced
    from coarse encoders give way to the positions, with no lag at a constant acceleration.
    """

    def __init__(self, joints: int) -> None:
        self._states, self._covariances = np.zeros((joints, 3)), np.zeros((joints, 3, 3))
        self._readings, self._age = np.zeros((joints, 6)), 0.0

    def restart(self, positions: Array, velocities: Array) -> None:
        """Forget the motion, as after a gap in the samples, but not the noise."""
        self._states[:] = self._readings[:, :3] = np.c_[positions, velocities, 0 * positions]
        self._covariances[:] = np.diag([_FINEST[0] ** 2, 1.0, _FIRST_DOUBT**2])

    def update(self, positions: Array, velocities: Array, dt: float) -> Array:
        if dt > GAP:
            self.restart(positions, velocities)
        else:
            self._age = min(self._age + dt, _MEMORY)
            state = self._states, self._covariances, self._readings
            _update(*state, positions, velocities, dt / self._age, dt)
        return self._states[:, 1].copy()


@compiled
def _update(
    states: Array, covariances: Array, readings: Array, q: Array, v: Array, gain: float, dt: float
) -> None:
    for joint in range(len(q)):
        x, P = states[joint], covariances[joint]
        variances = _measure_noise(readings[joint], q[joint], v[joint], gain)
        P[2, 2] += _JERK * dt
        _predict(x, dt)
        for i in range(3):
            _predict(P[i], dt)
        for i in range(3):
            _predict(P[:, i], dt)
        for k, reading in enumerate((q[joint], v[joint])):
            spread, error = (P[0, k], P[1, k], P[2, k]), reading - x[k]
            variance = spread[k] + variances[k]
            for i in range(3):
                x[i] += spread[i] * error / variance
                for j in range(3):
                    P[i, j] -= spread[i] * spread[j] / variance


@compiled
def _predict(x: Array, dt: float) -> None:
    x[0] += dt * (x[1] + dt / 2 * x[2])
    x[1] += dt * x[2]


@compiled
def _measure_noise(kept: Array, q: float, v: float, gain: float) -> tuple[float, float]:
    """Return the variances of a position and of a velocity."""
    change = v - kept[_VELOCITY]
    for index, step in ((_COUNT, abs(q - kept[_POSITION])), (_STEP, abs(change))):
        if step > 1e-9 and not 0 < kept[index] < step:
            kept[index] = step
    variance = max(kept[_VARIANCE], _FINEST[1] ** 2, kept[_STEP] ** 2 / 6)
    sample = min((change - kept[_CHANGE]) ** 2 / 6, _OUTLIER**2 * variance)
    kept[_VARIANCE] += gain * (sample - kept[_VARIANCE])
    kept[_POSITION], kept[_VELOCITY], kept[_CHANGE] = q, v, change
    return _FINEST[0] ** 2 + kept[_COUNT] ** 2 / 12, variance
