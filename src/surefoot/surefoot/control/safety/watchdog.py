"""Whether the stages answer each sample, and in time."""

import math

_MOST_LAG = 0.03  # [s] of commands: more may follow a stall, but no robot walks with it for long


class Watchdog:
    """All times are those of the robot's clock, and `now` is that of its latest sample."""

    def __init__(self, period: float, timeout: float) -> None:
        self._period, self._timeout = period, timeout
        self.restart()

    def restart(self) -> None:
        self._unanswered_since = self._late_since = math.inf
        self._lag = 0.0

    def asked(self, now: float) -> None:
        self._unanswered_since = min(self._unanswered_since, now)

    def answered(self, time: float, now: float, caught_up: bool) -> None:
        self._unanswered_since = math.inf if caught_up else time + self._period
        self._lag = now - time
        self._late_since = min(self._late_since, now) if self.lateness else math.inf

    def is_overdue(self, now: float) -> bool:
        return now - self._unanswered_since > self._timeout

    def stays_late(self, now: float) -> bool:
        return now - self._late_since > 2 * self._timeout

    @property
    def lateness(self) -> str:
        """How late the last answer was, if that is too late."""
        return (
            f"the controller answers {1000 * self._lag:.0f} ms late"
            if self._lag > _MOST_LAG
            else ""
        )
