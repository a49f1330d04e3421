"""A target that may come once, or at any rate."""

import math

from surefoot.core.compiled import Struct, compiled
from surefoot.robot.model.vectors import Vector, along, capped, inner, minus, norm, plus, scaled

_SLOWEST = 0.26  # [s] between two targets, beyond which they are no stream
_PATIENCE = 1.5  # intervals for which a stream is taken to go on
_AVERAGING = 0.3  # share of each interval in their mean, which evens out a network's jitter
_SMOOTHING = 0.015  # [s] of the velocity


class Stream(Struct):
    """Moves the last target on at the stream's velocity, so that a hand does not lag behind a path.

    The velocity counts only as far as two moves in a row agree on it. So a jump has none, and a
    stream that stops comes back to its last target, from no more than `farthest` beyond it.
    """

    target: Vector
    velocity: Vector
    _move: Vector  # the last, as a velocity
    _age: float
    _interval: float
    _fastest: float
    _farthest: float

    def __init__(self, fastest: float, farthest: float) -> None:
        self._fastest, self._farthest = fastest, farthest

    @compiled
    def restart(self, target: Vector) -> None:
        self.target, self._age, self._interval = target, 0.0, 0.0
        self.velocity = self._move = 0.0, 0.0, 0.0

    @compiled
    def take(self, target: Vector) -> None:
        if target == self.target:  # a slow source, repeated on every tick
            return
        if self._age > _SLOWEST:
            self.restart(target)
            return
        if self._age:
            self._interval += (_AVERAGING if self._interval else 1.0) * (self._age - self._interval)
            move = scaled(1 / self._interval, minus(target, self.target))
            agreed = capped(move, min(2 * norm(self._move), self._fastest))
            agreed = scaled(1.0 * (inner(move, self._move) > 0), agreed)
            gain = -math.expm1(-self._interval / _SMOOTHING)
            self.velocity = along(self.velocity, gain, minus(agreed, self.velocity))
            self._move = move
        self.target, self._age = target, 0.0

    @compiled
    def advance(self, dt: float) -> Vector:
        """Return where the target is taken to be now."""
        if self._age > _PATIENCE * self._interval + dt:
            self.velocity = 0.0, 0.0, 0.0
        now = plus(self.target, capped(scaled(self._age, self.velocity), self._farthest))
        self._age += dt
        return now
