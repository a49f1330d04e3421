"""Telling a new sample from one that is out of order, and both from a clock that was reset."""

import math
from enum import Enum, auto

from surefoot.core.signals import STATUS_PERIOD

_LONGEST_TICK = 0.01  # [s]
_LATEST_START = 1.0  # [s] after zero, at which a simulator's first sample may come
_PROOF = 10  # samples in a row that have to carry on from an earlier time


def counted(gap: float, period: float) -> float:
    """Return the time for which one sample counts, however long the gap before it."""
    return min(max(gap, 0.0), max(period, _LONGEST_TICK))


class Arrival(Enum):
    NEW = auto()
    OLD = auto()  # a repeat, or out of order
    RESET = auto()


class SampleClock:
    """A clock was reset if it is back at its start, or if it runs on from an earlier one.

    A step back of less than the time between two gait statuses is only waited out. So every node,
    however slow, sees its own time go back in a reset, and none does otherwise.
    """

    def __init__(self, period: float) -> None:
        self._period, self._least_reset = period, STATUS_PERIOD + period
        self.interval = period  # [s] between new samples, low-passed
        self.restart()

    def restart(self) -> None:
        """Take the next sample as the first."""
        self.time: float | None = None  # of the newest sample
        self.before = math.inf  # the time of the one before that
        self.gap = 0.0  # [s] that the last sample came after the newest one before it
        self._first, self._old = math.nan, 0
        self._earlier: list[float] = []

    def take(self, time: float, moved_on: bool = False) -> Arrival:
        """A robot that has `moved_on` from its last sample is not back at its start."""
        if self.time is None:
            self.time = self._first = time
            return Arrival.NEW
        if time > self.time:
            self.before = self.time
            self.gap, self.time, self._old, self._earlier = time - self.time, time, 0, []
            self.interval += 0.02 * (min(self.gap, 3 * self.interval) - self.interval)
            return Arrival.NEW
        if time >= self.time - self._least_reset:
            self._earlier = []
        elif self._runs_on(time) or (self.is_start(time) and not moved_on):
            self.time, self.gap, self._old, self._earlier = time, 0.0, 0, []
            return Arrival.RESET
        self._old += 1
        self.gap = self._old * self._period
        return Arrival.OLD

    def is_start(self, time: float) -> bool:
        earliest = 0.0 if 0 < self._first < _LATEST_START else self._first - self._period / 2
        return earliest <= time < self._first + self._period / 2

    def _runs_on(self, time: float) -> bool:
        follows = self._earlier and time > self._earlier[-1]
        self._earlier = [*self._earlier, time] if follows else [time]
        return len(self._earlier) == _PROOF
