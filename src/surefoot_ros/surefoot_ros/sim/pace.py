"""When the simulated robot's time may move on. Wall times are those of `time.perf_counter`."""

import math
import time
from collections.abc import Callable

from surefoot.core.signals import FootstepPlan, GaitStatus, Pattern
from surefoot.sim.config import PaceConfig

Condition = Callable[[], bool]
_RESEND_TIME = 0.05  # [s]
_LINGERING = 0.25  # [s]
_CATCH_UP = 0.05  # [s] of lost wall time that lockstep makes up for
_DEAFEST = 0.009  # [s] of the robot's time; even a look for messages takes half a tick
_PLANNING_TIME = 0.01  # [s] of the robot's time


class Pace:
    outdated = False  # whether the next sample is due already

    def __init__(self, spin: Callable[[float], None]) -> None:
        self._spin = spin
        self.restart()

    def restart(self) -> None:
        self._time, self._origin = 0.0, -math.inf  # the robot's time, and the wall time of its zero
        self._listened_at = -math.inf

    def until_due(self, robot_time: float) -> float:
        """Wait until a sample is to be taken, and return that wall time."""
        raise NotImplementedError

    def wait(self, answered: Condition, repeat: Callable[[], None]) -> None:
        """Wait for the controller, for as long as this pace allows."""
        raise NotImplementedError

    def was_in_time(self, came_at: float, taken_at: float) -> bool:
        """Whether a command came by the time of a sample. Only then can it act in that tick."""
        return True

    def heard_command(self) -> None:
        """Note that the controller lives."""

    def hold(self, ready: Condition, repeat: Callable[[], None]) -> None:
        """Stop time until the other nodes are there, however late they start."""
        self._insist(ready, repeat, math.inf)
        self._origin = time.perf_counter() - self._time

    def linger(self, answered: Condition) -> None:
        """Wait a moment for a bridge whose controller is dead, lest its samples pile up."""
        self._until(answered, time.perf_counter() + _LINGERING)

    def _listen(self, deafest: float) -> None:
        """However late it is, and however quickly composed nodes answer, others must be heard."""
        if self._time > self._listened_at + deafest:
            self._spin(0.0)
            self._listened_at = self._time

    def _insist(self, done: Condition, repeat: Callable[[], None], deadline: float) -> bool:
        while not self._until(done, time.perf_counter() + _RESEND_TIME):
            if time.perf_counter() > deadline:
                return False
            repeat()
        return True

    def _until(self, done: Condition, deadline: float) -> bool:
        while not done():
            if (left := deadline - time.perf_counter()) <= 0:
                return False
            self._spin(min(left, _RESEND_TIME))
            self._listened_at = self._time
        return True


class FreeRunning(Pace):
    """Each tick comes at its time on the wall clock, ready or not."""

    def __init__(self, spin: Callable[[float], None], period: float) -> None:
        super().__init__(spin)
        self._period = period

    def until_due(self, robot_time: float) -> float:
        self._time = robot_time
        if self._origin == -math.inf:
            self._origin = time.perf_counter() - robot_time
        self._until(lambda: False, due := self._origin + robot_time)
        self.outdated = time.perf_counter() > due + self._period
        self._listen(0.0)
        return due

    def wait(self, answered: Condition, repeat: Callable[[], None]) -> None:
        """A real robot does not."""

    def was_in_time(self, came_at: float, taken_at: float) -> bool:
        return came_at <= taken_at


class Lockstep(Pace):
    """Time waits for each command, and for each overdue pattern.

    So a busy machine slows the walk without spoiling it. But a node that outlasts the patience is
    taken for dead. Time then follows the wall clock, and the watchdog acts as it would on a robot.
    """

    def __init__(self, spin: Callable[[float], None], config: PaceConfig) -> None:
        super().__init__(spin)
        self._config = config

    def restart(self) -> None:
        super().restart()
        self._called_at = self._planned_at = -1.0  # a pattern was last called for, and last began
        self._controller_lives = self._planner_lives = True
        self._step_count = 0

    def heard_command(self) -> None:
        self._controller_lives = True

    def heard_status(self, status: GaitStatus) -> None:
        if self._is_ours(status):
            if status.step_count > self._step_count:
                self._called_at = status.time
            self._step_count = status.step_count

    def heard_plan(self, plan: FootstepPlan) -> None:
        if self._is_ours(plan.origin):
            self._called_at = max(self._called_at, plan.origin.time)
            if plan.origin.learned:  # a policy takes the plan itself, and no pattern follows
                self._planned_at, self._planner_lives = plan.origin.time, True

    def heard_pattern(self, pattern: Pattern) -> None:
        if self._is_ours(pattern.origin):
            self._planned_at, self._planner_lives = pattern.origin.time, True

    def until_due(self, robot_time: float) -> float:
        self._time, config = robot_time, self._config
        if self._planner_lives:
            deadline = time.perf_counter() + config.patience
            self._planner_lives = self._until(self._is_planned, deadline)
        self._listen(_DEAFEST)
        if config.real_time or not self._controller_lives:
            self._origin = max(self._origin, time.perf_counter() - robot_time - _CATCH_UP)
            self._until(lambda: False, self._origin + robot_time)
        return time.perf_counter()

    def wait(self, answered: Condition, repeat: Callable[[], None]) -> None:
        if self._controller_lives:
            deadline = time.perf_counter() + self._config.patience
            self._controller_lives = self._insist(answered, repeat, deadline)

    def _is_ours(self, status: GaitStatus) -> bool:
        """One from before a reset, or on an emulated robot's own clock, lies in the future."""
        return status.time <= self._time

    def _is_planned(self) -> bool:
        return not self._planned_at < self._called_at < self._time - _PLANNING_TIME
