"""The gait and balance, which correct each other on every tick and so share a process."""

from surefoot.balance.controller import BalanceController
from surefoot.config import Config
from surefoot.model.robot import Robot
from surefoot.patterns.gait import Gait
from surefoot.signals import GaitStatus, MotionTarget, Pattern, State


class Stabilizer:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config = robot, config
        self._balance = BalanceController(robot, config)
        self._gait: Gait | None = None

    def follow(self, pattern: Pattern) -> None:
        if self._gait is not None:
            self._gait.follow(pattern)

    def update(self, state: State) -> MotionTarget:
        if self._gait is None:
            self._gait = Gait(self._robot, self._config, state)
        reference = self._gait.update(state)
        if adjustment := self._balance.adjust_step(state, reference):
            self._gait.adjust(adjustment)
        elif self._balance.needs_step(state, reference):
            self._gait.rush()
        return self._balance.correct(state, reference)

    def report(self) -> GaitStatus | None:
        """Return the gait's status, when the planner is due one."""
        return self._gait.report() if self._gait else None
