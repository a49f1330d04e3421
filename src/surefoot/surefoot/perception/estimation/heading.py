"""The heading, which the feet hold against the drift of an IMU's yaw."""

import math

import numpy as np

from surefoot.core.compiled import Struct, compiled
from surefoot.core.poses import wrap
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot

_LOADED = 0.2  # [weight] from which a foot does not turn
_AT_REST = 0.5  # [s] on both feet, after which the robot stands
_STANDING = 1.5  # [rad/s] the bandwidth of the correction
_WALKING, _AVERAGING = 0.15, 0.2  # [1/s] and a share, for each step
_TWIST = 0.005  # [rad] by which feet may really turn in the mean, as they are walked over
_SLIPPED = 0.03  # [rad] a foot that has turned further has really done so
_MOST_DRIFT = 0.1  # [rad/s]
# On servos.
_SETTLING, _SLOWLY = 2.0, 0.2  # [s] of calm on both feet, and the share that is then learnt
_CALM = 0.002  # [rad] of error; more comes of a rope that twists, which stiff servos cannot feel


class HeadingHold(Struct):
    """A foot that bears weight keeps its yaw, so any turn that it seems to make is drift.

    Standing, a PI law brings the feet back to the yaws at which they were set down. Walking, the
    IMU is trusted for each step, and its `drift` [rad/s] is learnt only where it stands out.
    A drift turns both feet alike in every step, while their own twists scatter.

    Under position servos a step twists a foot, and turns its gears through their play, by far more
    than any drift. So there it is learnt only in a long stand, and slowly.
    """

    drift: float
    _least_force: float
    _on_servos: bool
    _anchors: Array  # each foot's yaw as it was set down, or NaN
    _turns: Array  # of each foot, since then
    _twist: float  # the mean of that over the last few steps
    _scatter: float  # and how far a step lies from that mean
    _on_both: float
    _calm: float  # [s]

    def __init__(self, robot: Robot) -> None:
        self._least_force = _LOADED * robot.weight
        self._on_servos = robot.walks_on_servos
        self._anchors, self._turns = np.full(2, math.nan), np.zeros(2)

    @compiled
    def update(self, yaws: tuple[float, float], forces: tuple[float, float], dt: float) -> float:
        """Return the angle to add to the IMU's yaw."""
        for side, anchor in enumerate(self._anchors):
            turn = wrap(yaws[side] - anchor)
            if forces[side] < self._least_force:
                if not (math.isnan(anchor) or self._on_servos):
                    self._count_step(self._turns[side])
                self._anchors[side], self._turns[side], self._on_both = math.nan, 0.0, 0.0
            elif abs(turn) <= _SLIPPED:
                self._turns[side] = turn
            else:
                self._anchors[side], self._turns[side] = yaws[side], 0.0
        self._on_both += dt
        error = (self._turns[0] + self._turns[1]) / 2 * (self._on_both > _AT_REST)
        self._calm = min(self._calm + dt, self._on_both) * (abs(error) < _CALM)
        share = _SLOWLY * (self._calm > _SETTLING) if self._on_servos else 1.0
        self._learn(share * _STANDING**2 * error * dt)
        return -(self.drift + 2 * _STANDING * error) * dt

    @compiled
    def _count_step(self, turn: float) -> None:
        self._scatter += _AVERAGING * (abs(turn - self._twist) - self._scatter)
        self._twist += _AVERAGING * (turn - self._twist)
        own = _TWIST + self._scatter
        self._learn(_WALKING * (self._twist - min(max(self._twist, -own), own)))

    @compiled
    def _learn(self, change: float) -> None:
        self.drift = min(max(self.drift + change, -_MOST_DRIFT), _MOST_DRIFT)
