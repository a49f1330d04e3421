"""Improving a sketch with CMA-ES, over the robots that the conditions draw."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from cmaes import CMA

from surefoot.core.signals import Array
from surefoot.tools.recovery.sketch import Freedom, Sketch

Cost: TypeAlias = Callable[[Sketch, int], float]  # of a sketch, in the case of that number

_CHECKS = 4  # generations between two trials of the mean in all cases
# What the search takes as one unit: of an angle [rad], a logarithm, a share of feedback, a gain.
_ANGLE, _LOGARITHM, _FEEDBACK, _GAIN = 0.08, 0.08, 0.07, 0.15


class Refiner:
    """Each generation is tried in the next few cases. The sketch's last pose stays.

    `best` has the least `cost` over the first `cases`, of the means that were tried so.
    """

    def __init__(
        self,
        freedom: Freedom,
        sketch: Sketch,
        cost: Cost,
        cases: int,
        seed: int,
        step: float = 1,
        population: int = 14,
    ) -> None:
        self._freedom, self._first, self._cost, self._cases = freedom, sketch, cost, cases
        count = len(sketch.durations)
        size = sketch.angles[:-1].size + 2 * count - 1 + sketch.gains.size
        self._optimiser = CMA(np.zeros(size), step, seed=seed, population_size=population)
        self._turn = 0
        self.best, self.cost = sketch, self._mean_cost(sketch, range(cases))

    def run(self, generations: int, trials: int) -> None:
        """Each member of a generation has so many trials."""
        for left in reversed(range(generations)):
            self._advance(trials, check=left % _CHECKS == 0)

    def _advance(self, trials: int, check: bool) -> None:
        optimiser, cases = self._optimiser, range(self._turn, self._turn + trials)
        self._turn += trials
        judged = []
        for member in (optimiser.ask() for _ in range(optimiser.population_size)):
            sketch, excess = self._decode(member)
            judged.append((member, self._mean_cost(sketch, cases) + 0.1 * excess))
        optimiser.tell(judged)
        if check:
            for member in (optimiser.mean, min(judged, key=lambda pair: pair[1])[0]):
                sketch, _ = self._decode(member)
                if (cost := self._mean_cost(sketch, range(self._cases))) < self.cost:
                    self.best, self.cost = sketch, cost

    def _mean_cost(self, sketch: Sketch, cases: range) -> float:
        return float(np.mean([self._cost(sketch, case) for case in cases]))

    def _decode(self, member: Array) -> tuple[Sketch, float]:
        """Also return how far the member lies beyond the bounds, which it is brought within."""
        first, freedom, count = self._first, self._freedom, len(self._first.durations)
        turns, times, others = np.split(member, np.cumsum([first.angles[:-1].size, count]))
        wanted = first.angles[:-1] + _ANGLE * turns.reshape(count - 1, -1)
        angles = np.vstack([wanted.clip(freedom.lower, freedom.upper), first.angles[-1]])
        durations = first.durations * np.exp(_LOGARITHM * times)
        feedback = first.feedback + _FEEDBACK * np.append(others[: count - 1], 0.0)
        gains = first.gains + _GAIN * others[count - 1 :].reshape(first.gains.shape)
        gains[1] *= freedom.damped
        sketch = freedom.timed(Sketch(first.start, angles, durations, feedback.clip(0, 1), gains))
        return sketch, float(np.square(wanted - angles[:-1]).sum())
