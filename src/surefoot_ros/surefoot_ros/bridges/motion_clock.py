"""The time of a simulator that stamps nothing, read from the motion of its joints."""

import math
import statistics
from collections import deque

import numpy as np

from surefoot.core.signals import Array

_USUAL_STEP = 0.005  # [s] of Unitree's Python simulator
_STEPS = np.arange(1, 51)[:, None]  # that may lie between two states
_STILL = 1e-3  # [rad/s] below this, single precision hides how far a joint has moved
_EXACT = 0.02  # the share of the motion that one step may leave unexplained
_MEMORY = 25  # single steps, of which the median is their length


class MotionClock:
    """Unitree's Python simulator falls behind the wall clock, and sends its state by a timer. So it
    repeats some steps, skips others, and may even send half of each of two.

    A step h moves each joint by exactly h·v, with v its new velocity. That gives h. Over n steps
    of even acceleration it moves by h·(n·(v₀ + v) + v − v₀)/2, and the best fit gives n.
    """

    def __init__(self) -> None:
        self._time, self._steps = 0.0, deque([_USUAL_STEP], maxlen=_MEMORY)
        self._last: tuple[Array, Array] | None = None

    def time_of(self, positions: Array, velocities: Array) -> float | None:
        """Return None for a state that is only half new."""
        if self._last is not None:
            moved, before = positions - self._last[0], self._last[1]
            old = (moved == 0) & (velocities == before)
            if old.all():
                return self._time
            if (abs(before[old]) > _STILL).any():
                return None
            self._time += self._elapsed(moved, before, velocities)
        self._last = positions, velocities
        return self._time

    def _elapsed(self, moved: Array, before: Array, now: Array) -> float:
        step = statistics.median_low(self._steps)
        if not abs(now).max() > _STILL:
            return step
        ratio = float(moved @ now / (now @ now))
        exact = math.dist(moved, ratio * now) < _EXACT * math.hypot(*moved)
        if exact and 1e-4 < ratio < 1.5 * step:
            self._steps.append(round(ratio, 4))
            return self._steps[-1]
        misfits = moved - step * (_STEPS * (before + now) + now - before) / 2
        return step * (1 + int(np.square(misfits).sum(axis=1).argmin()))
