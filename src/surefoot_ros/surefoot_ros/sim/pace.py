"""When the simulated robot's time may move on."""

import math
import time
from collections.abc import Callable

from surefoot.signals import FootstepPlan, GaitStatus, Pattern
from surefoot.sim.config import PaceConfig

_RESEND_TIME = 0.05  # [s]
_CATCH_UP = 0.05  # [s] of lost wall time that lockstep makes up for
_PLANNING_TIME = 0.01  # [s] of the robot's time


class Pace:
    """Free-running, each tick comes at its time on the wall clock, ready or not.

    In lockstep, time waits for each command and for each overdue pattern, so a busy machine slows
    the walk without spoiling it. But a node that outlasts the patience is taken for dead. Time
    then follows the wall clock, and the watchdog acts as it would on a robot.
    """

    def __init__(self, config: PaceConfig, period: float, spin: Callable[[float], None]) -> None:
        self._config, self._period, self._spin = config, period, spin
        self.restart()

    def restart(self) -> None:
        self._origin = -math.inf  # the wall time of the robot's time zero
        self.outdated = False  # free-running, the next sample is due already
        self._time, self._step_count = 0.0, 0
        self._called_at = self._planned_at = -1.0  # a pattern was last called for, and last began
        self._controller_lives = self._planner_lives = True

    def heard_command(self) -> None:
        self._controller_lives = True

    def heard(self, signal: GaitStatus | FootstepPlan | Pattern) -> None:
        if (signal if isinstance(signal, GaitStatus) else signal.origin).time > self._time:
            return  # from before a reset, or on another clock
        if isinstance(signal, Pattern):
            self._planned_at, self._planner_lives = signal.origin.time, True
        elif isinstance(signal, FootstepPlan):
            self._called_at = max(self._called_at, signal.origin.time)
        elif signal.step_count > self._step_count:
            self._called_at = signal.time
        if isinstance(signal, GaitStatus):
            self._step_count = signal.step_count

    def until_due(self, robot_time: float) -> float:
        """Wait until a sample is to be taken, and return that time of `time.perf_counter`."""
        self._time, config = robot_time, self._config
        if not config.lockstep:
            return self._keep_up(robot_time)
        if self._planner_lives:
            deadline = time.perf_counter() + config.patience
            self._planner_lives = self._until(self._is_planned, deadline)
        if config.real_time or not self._controller_lives:
            self._origin = max(self._origin, time.perf_counter() - robot_time - _CATCH_UP)
            self._spin(0.0)  # however late it is, services must be heard
            self._until(lambda: False, self._origin + robot_time)
        return time.perf_counter()

    def was_in_time(self, came_at: float, taken_at: float) -> bool:
        """Whether a command came by the time of a sample. Only that one can act in its tick."""
        return self._config.lockstep or came_at <= taken_at

    def wait(self, answered: Callable[[], bool], repeat: Callable[[], None]) -> None:
        """Wait for the controller, for as long as this pace allows."""
        if not self._config.lockstep:
            if not self.outdated:
                self._until(answered, time.perf_counter() + self._period)
        elif self._controller_lives:
            deadline = time.perf_counter() + self._config.patience
            self._controller_lives = self._insist(answered, repeat, deadline)

    def linger(self, answered: Callable[[], bool]) -> None:
        """Wait a moment for a bridge whose controller is dead, lest its samples pile up."""
        self._until(answered, time.perf_counter() + 2 * _RESEND_TIME)

    def hold(self, ready: Callable[[], bool], repeat: Callable[[], None]) -> None:
        """Stop time until the other nodes are there, however late they start."""
        self._insist(ready, repeat, math.inf)
        self._origin = time.perf_counter() - self._time

    def _is_planned(self) -> bool:
        return not self._planned_at < self._called_at < self._time - _PLANNING_TIME

    def _keep_up(self, robot_time: float) -> float:
        if self._origin == -math.inf:
            self._origin = time.perf_counter() - robot_time
        self._until(lambda: False, due := self._origin + robot_time)
        self.outdated = time.perf_counter() > due + self._period
        if self.outdated:
            self._spin(0.0)
        return due

    def _insist(
        self, done: Callable[[], bool], repeat: Callable[[], None], deadline: float
    ) -> bool:
        while not self._until(done, time.perf_counter() + _RESEND_TIME):
            if time.perf_counter() > deadline:
                return False
            repeat()
        return True

    def _until(self, done: Callable[[], bool], deadline: float) -> bool:
        while not done():
            if (left := deadline - time.perf_counter()) <= 0:
                return False
            self._spin(min(left, _RESEND_TIME))
        return True
