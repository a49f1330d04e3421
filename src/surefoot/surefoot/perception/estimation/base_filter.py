"""Leg odometry: a linear Kalman filter that fuses the accelerometer with leg kinematics."""

import math

import numpy as np

from surefoot.core.compiled import compiled, dot
from surefoot.core.signals import GAP, GRAVITY, Array, Contact
from surefoot.robot.sections import EstimatorConfig

_AIRBORNE = 1e8  # factor on the variances of a foot in the air
_LONGEST_SKID = 0.3  # [s] after this, it is rather the filter that is wrong
_SKIDDING = 2.0  # standard deviations of a foot's speed
_OWN_DOUBT = 10.0  # factor on the filter's own variance in that, since its errors are not white
_ALIASING = 0.3  # share of the change between two readings that their integral may be off by
_RATTLE_TIME = 0.006  # [s] over which a foot's jitter is averaged
_UNSEEN = 0.3 * GRAVITY  # the doubt in the acceleration during a gap in the samples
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
    The IMU supplies its own orientation, which makes the filter linear. The `state` is a 4 × 3
    matrix. Its x and y share one covariance; z has its own, since a foot skids only level.

    Each sensor is doubted by how much it jumps from sample to sample: the accelerometer, since it
    misses or doubles an impact, and a leg, since its gears rattle. `correction` is what the legs
    last added to the velocity.
    """

    def __init__(self, config: EstimatorConfig, position: Array, soles: Array) -> None:
        self.state = np.vstack([position, np.zeros(3), soles])
        self.footprints, self.correction = self.state[2:], np.zeros(3)
        self._covariances = np.array([np.diag([0.0, config.velocity_noise**2, 0.0, 0.0])] * 2)
        process = 0.0, config.accelerometer_noise, *[config.slip_noise] * 2
        observation = np.repeat([config.position_noise, config.velocity_noise], 2)
        self._variances = np.array([process, observation]) ** 2
        self._last = np.zeros((3, 3))  # the acceleration, and both soles' velocities
        self._feet = np.zeros((2, 2))  # for each: its jitter [m²/s²], and how long it skids [s]

    def update(self, acceleration: Array, soles: Array, contact: Contact, dt: float) -> None:
        """Integrate the IMU's acceleration, gravity removed, and correct by the legs.

        `soles` holds the four observations as rows, along odometry axes.
        """
        memory = self._last, self._feet, self.correction
        _step(
            self.state,
            self._covariances,
            self._variances,
            *memory,
            acceleration,
            soles,
            contact,
            dt,
        )


@compiled
def _step(
    x: Array,
    covariances: Array,
    variances: Array,
    last: Array,
    feet: Array,
    correction: Array,
    acceleration: Array,
    soles: Array,
    contact: Contact,
    dt: float,
) -> None:
    Q, R = _doubts(variances, last, feet[:, 0], acceleration, soles, contact, dt)
    for axis in range(3):
        x[1, axis] += dt * acceleration[axis] * (dt <= GAP)
        x[0, axis] += dt * x[1, axis]
    correction[:] = -x[1]
    _correct(x[:, 2:], covariances[1], soles[:, 2:], Q, R, dt)
    for side in range(2):  # a hurried foot may skid as it lands
        speed = math.hypot(x[1, 0] + soles[2 + side, 0], x[1, 1] + soles[2 + side, 1])
        slip = (speed / _SKIDDING) ** 2 / (R[2 + side] + _OWN_DOUBT * covariances[0, 1, 1])
        feet[side, 1] = feet[side, 1] + dt if contact[side] and slip > 1 else 0.0
        if 0 < feet[side, 1] < _LONGEST_SKID:
            Q[2 + side] *= min(1 + slip**2, _AIRBORNE)
            R[2 + side] *= min(1 + slip**2, _AIRBORNE)
    _correct(x[:, :2], covariances[0], soles[:, :2], Q, R, dt)
    correction += x[1]
    correction *= dt <= GAP


@compiled
def _doubts(
    variances: Array,
    last: Array,
    jitters: Array,
    acceleration: Array,
    soles: Array,
    contact: Contact,
    dt: float,
) -> tuple[Array, Array]:
    """Return the variances of the process, for each second, and those of the observations."""
    Q, R, jolt = variances[0].copy(), variances[1].copy(), acceleration - last[0]
    Q[1] += dt * (_ALIASING**2 * dot(jolt, jolt) if dt <= GAP else _UNSEEN**2)
    last[0] = acceleration
    for side in range(2):
        jump = (soles[2 + side] - last[1 + side] + dt * acceleration) * (dt <= GAP)
        jitters[side] -= math.expm1(-dt / _RATTLE_TIME) * (dot(jump, jump) - jitters[side])
        last[1 + side] = soles[2 + side]
        R[2 + side] += jitters[side]
        if not contact[side]:
            Q[2 + side] *= _AIRBORNE
            R[2 + side] *= _AIRBORNE
    return Q, R


@compiled
def _correct(x: Array, P: Array, observed: Array, Q: Array, R: Array, dt: float) -> None:
    """Move the covariance on, and correct the axes that share it."""
    for j in range(4):
        P[0, j] += dt * P[1, j]
    for i in range(4):
        P[i, 0] += dt * P[i, 1]
    for i in range(4):
        P[i, i] += dt * Q[i]
    # The observations are independent, so they can be taken one at a time.
    for k in range(4):
        h = _OBSERVATION[k]
        spread = _weighted(h, P[0]), _weighted(h, P[1]), _weighted(h, P[2]), _weighted(h, P[3])
        variance = _weighted(h, spread) + R[k]
        for axis in range(x.shape[1]):
            innovation = observed[k, axis] - _weighted(h, x[:, axis])
            for i in range(4):
                x[i, axis] += spread[i] / variance * innovation
        for i in range(4):
            for j in range(i + 1):
                P[i, j] = P[j, i] = P[i, j] - spread[i] * spread[j] / variance


@compiled
def _weighted(h: Array, values: Array | tuple[float, ...]) -> float:
    return h[0] * values[0] + h[1] * values[1] + h[2] * values[2] + h[3] * values[3]
