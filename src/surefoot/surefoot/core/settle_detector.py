"""Whether a robot has stopped swaying."""

from surefoot.core.compiled import Struct, entry

_TIME = 0.3  # [s]
_CREEP_TIME = 1.0  # [s] in which the spot follows a settled point
SETTLED = 0.0025  # [leg lengths] the radius for a gait's status
AT_REST = 0.005  # [leg lengths] and for judging a run by the true CoM


class SettleDetector(Struct):
    """A point is `settled` once it has stayed within a radius of one spot for a while.

    From then on the spot follows it slowly, so that an estimate that creeps is not taken for sway.
    """

    settled: bool
    _radius: float
    _spot: complex
    _moved_at: float
    _time: float

    def __init__(self, radius: float, point: complex, time: float) -> None:
        self._radius, self._spot = radius, point
        self._moved_at = self._time = time
        self.settled = False

    @entry
    def update(self, point: complex, time: float) -> bool:
        """Return whether a point that was settled has just begun to move."""
        dt, self._time = time - self._time, time
        if abs(point - self._spot) > self._radius:
            self._spot, self._moved_at = point, time
        elif self.settled:
            self._spot += min(dt / _CREEP_TIME, 1.0) * (point - self._spot)
        was_settled, self.settled = self.settled, time > self._moved_at + _TIME
        return was_settled and not self.settled
