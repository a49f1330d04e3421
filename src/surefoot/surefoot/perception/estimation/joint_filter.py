"""The joints' velocities, filtered only as much as their noise calls for."""

import numpy as np

from surefoot.core.compiled import Matrix, Struct, Tensor, compiled
from surefoot.core.signals import GAP, Array

_JERK = 1e4  # [rad²/s⁵] spectral density
_FINEST = 1e-4, 0.005  # [rad, rad/s] the least noise of a position and of a velocity
_MEMORY = 0.5  # [s] of the estimate of the noise
_OUTLIER = 3.0  # standard deviations; what is more is taken for an impact
_FIRST_DOUBT = 300.0  # [rad/s²] of the acceleration
# What is kept of each joint's readings.
_POSITION, _VELOCITY, _CHANGE, _VARIANCE, _COUNT, _STEP = range(6)


class JointFilter(Struct):
    """A Kalman filter on each joint's position, velocity and acceleration.

    It measures the noise itself: from the velocities' second differences, and from the least steps
    that the readings take. Clean velocities pass almost as they are. Those that are differenced
    from coarse encoders give way to the positions, with no lag at a constant acceleration.
    """

    velocities: Array
    _states: Matrix
    _covariances: Tensor
    _readings: Matrix
    _age: float
    _gap: float

    def __init__(self, joints: int, gap: float = GAP) -> None:
        self._gap = gap
        self._states, self._covariances = np.zeros((joints, 3)), np.zeros((joints, 3, 3))
        self._readings, self.velocities = np.zeros((joints, 6)), np.zeros(joints)

    @compiled
    def update(self, positions: Array, velocities: Array, dt: float) -> None:
        """After a gap in the samples it forgets the motion, but not the noise."""
        self._age = min(self._age + dt, _MEMORY) if dt <= self._gap else self._age
        for joint in range(len(positions)):
            x, P, kept = self._states[joint], self._covariances[joint], self._readings[joint]
            q, v = positions[joint], velocities[joint]
            if dt > self._gap:
                x[0], x[1], x[2] = kept[_POSITION], kept[_VELOCITY], kept[_CHANGE] = q, v, 0.0
                for i, doubt in enumerate((_FINEST[0], 1.0, _FIRST_DOUBT)):
                    for j in range(3):
                        P[i, j] = (i == j) * doubt**2
            else:
                _filter(x, P, (q, v), _measure_noise(kept, q, v, dt / self._age), dt)
            self.velocities[joint] = x[1]


@compiled
def _filter(
    x: Array, P: Array, readings: tuple[float, float], variances: tuple[float, float], dt: float
) -> None:
    P[2, 2] += _JERK * dt
    x[0], x[1] = _predicted(x[0], x[1], x[2], dt)
    for i in range(3):
        P[i, 0], P[i, 1] = _predicted(P[i, 0], P[i, 1], P[i, 2], dt)
    for i in range(3):
        P[0, i], P[1, i] = _predicted(P[0, i], P[1, i], P[2, i], dt)
    for k in range(2):
        spread, error = (P[0, k], P[1, k], P[2, k]), readings[k] - x[k]
        weight = 1 / (P[k, k] + variances[k])
        for i in range(3):
            x[i] += spread[i] * weight * error
            for j in range(3):
                P[i, j] -= spread[i] * spread[j] * weight


@compiled
def _predicted(q: float, v: float, a: float, dt: float) -> tuple[float, float]:
    return q + dt * (v + dt / 2 * a), v + dt * a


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
