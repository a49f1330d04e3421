"""Commands that come late, and samples that come late or never."""

from collections import deque
from dataclasses import replace

import numpy as np

from surefoot.core.errors import InputError
from surefoot.core.signals import JointCommand, Sensors
from surefoot.sim.plant import Plant
from surefoot.sim.wrapper import Wrapper


class Delay(Wrapper):
    """A command comes `delay` late, and evenly up to `jitter` later still [s].

    Both are rounded to physics steps. A command that a later one has overtaken is dropped.
    """

    def __init__(self, plant: Plant, delay: float, jitter: float, seed: int) -> None:
        super().__init__(plant)
        self._delay = round(delay / self.physics_step)
        self._jitter = jitter / self.physics_step
        self._seed = seed
        self._restart()

    def _restart(self) -> None:
        self._rng = np.random.default_rng([self._seed, 3])
        self._under_way: list[tuple[int, JointCommand]] = []  # with the step at which each comes
        self._steps = 0

    def reset(self) -> None:
        self.plant.reset()
        self._restart()

    def command(self, command: JointCommand) -> None:
        if not isinstance(command, JointCommand):  # or it would fail only when it arrives
            raise InputError(f"command: should be a JointCommand, not {type(command).__name__}")
        due = self._steps + self._delay
        if self._jitter:
            due += round(self._jitter * self._rng.random())
        while self._under_way and self._under_way[-1][0] >= due:
            self._under_way.pop()
        self._under_way.append((due, command))

    def step(self, duration: float) -> None:
        """Stop the plant wherever a command arrives."""
        under_way, end = self._under_way, self._steps + round(duration / self.physics_step)
        while self._steps < end:
            if under_way and under_way[0][0] <= self._steps:
                self.plant.command(under_way.pop(0)[1])
            until = min(under_way[0][0], end) if under_way else end
            self.plant.step((until - self._steps) * self.physics_step)
            self._steps = until


class LostSamples(Wrapper):
    """Each sample but the first is lost with the probability `rate`."""

    def __init__(self, plant: Plant, rate: float, rng: np.random.Generator) -> None:
        super().__init__(plant)
        self._rate = rate
        self._rng = rng

    def distort(self, sensors: Sensors) -> Sensors | None:
        return None if sensors.time and self._rng.random() < self._rate else sensors


class Stalls(Wrapper):
    """The computer stalls for `length`, and takes no sample. The motors keep their last command.

    From the start of one stall to that of the next, a time is drawn evenly among `intervals` [s].
    """

    def __init__(
        self, plant: Plant, length: float, intervals: tuple[float, float], seed: int
    ) -> None:
        super().__init__(plant)
        self._length = length
        self._intervals = intervals
        self._seed = seed
        self._restart()

    def _restart(self) -> None:
        self._rng = np.random.default_rng([self._seed, 6])
        self._start = self._rng.uniform(*self._intervals)

    def reset(self) -> None:
        self.plant.reset()
        self._restart()

    def distort(self, sensors: Sensors) -> Sensors | None:
        now = sensors.time + self.physics_step / 100  # so that rounding moves no end by a tick
        while now >= self._start + self._length:
            self._start += self._rng.uniform(*self._intervals)
        return None if now >= self._start else sensors


class ImuDelay(Wrapper):
    """The IMU's readings are `delay` older than the encoders' [s], rounded to physics steps."""

    def __init__(self, plant: Plant, delay: float) -> None:
        super().__init__(plant)
        self._delay = round(delay / self.physics_step)
        self._tick = round(self.period / self.physics_step)
        self._restart()

    def _restart(self) -> None:
        self._taken: deque[tuple[int, Sensors]] = deque()  # with the step at which each is due
        self._steps = 0

    def reset(self) -> None:
        self.plant.reset()
        self._restart()

    def step(self, duration: float) -> None:
        """Stop the plant wherever the IMU takes the reading for a later tick."""
        taken, end = self._taken, self._steps + round(duration / self.physics_step)
        while self._steps < end:
            past = (due := self._steps + self._delay) % self._tick
            if not (past and taken) and (sensors := self.plant.sense()):
                taken.append((due, sensors))
            until = min(self._steps + self._tick - past, end)
            self.plant.step((until - self._steps) * self.physics_step)
            self._steps = until
        while len(taken) > 1 and taken[1][0] <= end:
            taken.popleft()

    def distort(self, sensors: Sensors) -> Sensors:
        old = self._taken[0][1] if self._taken and self._delay else sensors
        return replace(
            sensors,
            imu_orientation=old.imu_orientation,
            imu_angular_velocity=old.imu_angular_velocity,
            imu_linear_acceleration=old.imu_linear_acceleration,
        )
