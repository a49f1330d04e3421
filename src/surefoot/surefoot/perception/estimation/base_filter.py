"""Leg odometry: a linear Kalman filter that fuses the accelerometer with leg kinematics."""

import math

import numpy as np

from surefoot.core.compiled import Matrix, Struct, Tensor, assign, compiled
from surefoot.core.signals import GAP, GRAVITY, Array, Contact
from surefoot.robot.model.vectors import Vector, along, inner, minus, scaled, store, vector
from surefoot.robot.sections.loop import EstimatorConfig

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


class BaseFilter(Struct):
    """Tracks the IMU's position and velocity, and both soles, in the odometry frame.

    It is the filter of MIT's Cheetah Software, less its assumption that the ground is at z = 0,
    and with a foot trusted by its contact and its slip rather than by the phase of its stance.
    The IMU supplies its own orientation, which makes the filter linear. The `state` is a 4 × 3
    matrix. Its x and y share one covariance; z has its own, since a foot skids only level.

    Each sensor is doubted by how much it jumps from sample to sample: the accelerometer, since it
    misses or doubles an impact, and a leg, since its gears rattle. `correction` is what the legs
    last added to the velocity.
    """

    state: Matrix
    footprints: Matrix
    correction: Vector
    _covariances: Tensor
    # Rows: the variances of the process, for each second, and those of the observations.
    _usual: Matrix
    _variances: Matrix
    _acceleration: Vector
    # Of each sole.
    _velocities: Matrix
    _jitters: Array  # [m²/s²]
    _skids: Array  # [s]
    _gap: float

    def __init__(self, config: EstimatorConfig, gap: float = GAP) -> None:
        self._gap = gap
        self.state = np.zeros((4, 3))
        self.footprints = self.state[2:]
        self._covariances = np.array([np.diag([0.0, config.velocity_noise**2, 0.0, 0.0])] * 2)
        process = 0.0, config.accelerometer_noise, *[config.slip_noise] * 2
        observation = np.repeat([config.position_noise, config.velocity_noise], 2)
        self._usual, self._variances = np.array([process, observation]) ** 2, np.zeros((2, 4))
        self._velocities, (self._jitters, self._skids) = np.zeros((2, 3)), np.zeros((2, 2))

    @compiled
    def update(self, acceleration: Vector, soles: Array, contact: Contact, dt: float) -> None:
        """Integrate the IMU's acceleration, gravity removed, and correct by the legs.

        `soles` holds the four observations as rows, along odometry axes.
        """
        x, Q, R = self.state, self._variances[0], self._variances[1]
        self._doubt(acceleration, soles, contact, dt)
        velocity = along(vector(x[1], 0), dt * (dt <= self._gap), acceleration)
        store(x[1], velocity, 0)
        store(x[0], along(vector(x[0], 0), dt, velocity), 0)
        _correct(x, range(2, 3), self._covariances[1], soles, Q, R, dt)
        for side in range(2):  # a hurried foot may skid as it lands
            speed = math.hypot(x[1, 0] + soles[2 + side, 0], x[1, 1] + soles[2 + side, 1])
            slip = (speed / _SKIDDING) ** 2 / (
                R[2 + side] + _OWN_DOUBT * self._covariances[0, 1, 1]
            )
            self._skids[side] = self._skids[side] + dt if contact[side] and slip > 1 else 0.0
            if 0 < self._skids[side] < _LONGEST_SKID:
                Q[2 + side] *= min(1 + slip**2, _AIRBORNE)
                R[2 + side] *= min(1 + slip**2, _AIRBORNE)
        _correct(x, range(2), self._covariances[0], soles, Q, R, dt)
        self.correction = scaled(1.0 * (dt <= self._gap), minus(vector(x[1], 0), velocity))

    @compiled
    def _doubt(self, acceleration: Vector, soles: Array, contact: Contact, dt: float) -> None:
        Q, R = self._variances[0], self._variances[1]
        assign(Q, self._usual[0])
        assign(R, self._usual[1])
        jolt, self._acceleration = minus(acceleration, self._acceleration), acceleration
        Q[1] += dt * (_ALIASING**2 * inner(jolt, jolt) if dt <= self._gap else _UNSEEN**2)
        for side in range(2):
            velocity, before = vector(soles[2 + side], 0), vector(self._velocities[side], 0)
            jump = along(minus(velocity, before), dt, acceleration)
            change = (dt <= self._gap) * inner(jump, jump) - self._jitters[side]
            self._jitters[side] -= math.expm1(-dt / _RATTLE_TIME) * change
            store(self._velocities[side], velocity, 0)
            R[2 + side] += self._jitters[side]
            if not contact[side]:
                Q[2 + side] *= _AIRBORNE
                R[2 + side] *= _AIRBORNE


@compiled
def _correct(
    x: Array, axes: range, P: Array, observed: Array, Q: Array, R: Array, dt: float
) -> None:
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
        for axis in axes:
            innovation = observed[k, axis] - _weighted(h, x[:, axis])
            for i in range(4):
                x[i, axis] += spread[i] / variance * innovation
        for i in range(4):
            for j in range(i + 1):
                P[i, j] = P[j, i] = P[i, j] - spread[i] * spread[j] / variance


@compiled
def _weighted(h: Array, values: Array | tuple[float, ...]) -> float:
    return h[0] * values[0] + h[1] * values[1] + h[2] * values[2] + h[3] * values[3]
