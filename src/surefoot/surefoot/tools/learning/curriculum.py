"""The curriculum: what an episode asks of the robot, and how that grows as it succeeds."""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from surefoot.control.policy.interface import Interface
from surefoot.core.signals import Array
from surefoot.sim.plant import Plant
from surefoot.tools.learning.config import EnvironmentConfig

LEVELS = 10
_RECENT = 75_000  # steps
_STANDING, _IN_PLACE = 0.15, 0.08  # shares of the commands
_AXIS_USED = 0.75, 0.5, 0.5
_COMMAND_TIMES, _PUSH_TIMES = (1.5, 5.0), (2.0, 6.0)  # [s] between two
_FIRST_COMMAND = 0.5  # [s] at the latest
_RECOVERY = 2  # [steps] after a push


class Difficulty(NamedTuple):
    """Shares of the top speeds, the hardest push, the widest gap and the roughest ground."""

    speed: float
    push: float
    gap: float
    roughness: float

    @classmethod
    def at(cls, level: int) -> "Difficulty":
        """Speed and the gap grow first, pushes throughout, and rough ground last."""
        share = level / LEVELS
        early = min(0.4 + 1.2 * share, 1.0)
        return cls(early, 0.2 + 0.8 * share, early, max(2 * share - 1, 0.0))

    def commands_of(self, interface: Interface) -> Interface:
        """Return the interface with just the speeds that are asked for here, ramped as fast."""
        narrowed = {
            "lowest": tuple(self.speed * each for each in interface.lowest),
            "highest": tuple(self.speed * each for each in interface.highest),
            "ramp_time": self.speed * interface.ramp_time,
        }
        return interface.model_copy(update=narrowed)


class Curriculum:
    """The level rises by one whenever enough of its latest time went into successful episodes.

    A count of episodes would be that of the hardest worlds, where they are many and short.
    """

    def __init__(self, promotion: float, level: int = 0) -> None:
        self._promotion, self.level = promotion, level
        self._successes: deque[bool] = deque(maxlen=_RECENT)

    def record(self, level: int, length: int, success: bool) -> None:
        if level == self.level < LEVELS:
            self._successes.extend([success] * length)
        if len(self._successes) == _RECENT and sum(self._successes) >= self._promotion * _RECENT:
            self.level += 1
            self._successes.clear()


class Script:
    """An episode's random commands and pushes."""

    def __init__(
        self,
        interface: Interface,
        config: EnvironmentConfig,
        difficulty: Difficulty,
        rng: np.random.Generator,
    ) -> None:
        self._limits, self._rng = (interface.lowest, interface.highest), rng
        self._speed, self._push = difficulty.speed, difficulty.push * config.push
        self._wanted: Array | None = None
        self._next_command = rng.uniform(0, _FIRST_COMMAND)
        self._next_push = rng.uniform(*_PUSH_TIMES)
        self._recovery, self.recovered_at = _RECOVERY * interface.step_time, 0.0

    def play(self, sim: Plant) -> Array | None:
        """Give any push that is due. Return the commanded velocity, or None to stand."""
        rng = self._rng
        if sim.time >= self._next_command:
            self._wanted = self._draw_command()
            self._next_command += rng.uniform(*_COMMAND_TIMES)
        if sim.time >= self._next_push:
            push = cmath.rect(rng.uniform(0, self._push), rng.uniform(0, math.tau))
            sim.push(push.real, push.imag)
            self.recovered_at = sim.time + self._recovery
            self._next_push += rng.uniform(*_PUSH_TIMES)
        return self._wanted

    def _draw_command(self) -> Array | None:
        """It lies within the ellipsoid of the top speeds."""
        if (kind := self._rng.random()) < _STANDING + _IN_PLACE:
            return None if kind < _STANDING else np.zeros(3)
        command = self._rng.uniform(*self._limits) * (self._rng.random(3) < _AXIS_USED)
        excess = math.hypot(*command / np.where(command < 0, *self._limits))
        return self._speed * command / max(excess, 1.0)
