"""The search for how a robot braces, from the very states in which its controller gives up."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from cmaes import CMA

from surefoot.core.parameters import bounds
from surefoot.core.signals import Array
from surefoot.planning.recovery.defaults import usual_brace
from surefoot.planning.recovery.file import Brace
from surefoot.robot.model.anatomy import floor_limits
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine
from surefoot.robot.model.symmetry import Symmetry
from surefoot.tools.recovery.faller import Faller
from surefoot.tools.recovery.felling import Start
from surefoot.tools.recovery.sketch import Freedom

_MODELS = 4
_LANDING = 5.0  # [1/ω], so long that a roll onto the head shows
_POPULATION, _STEP = 16, 0.45  # of the search; the last in radians, at first
_TRIALS = 3, 8  # of each member, at first and at last
_SURVEYS = 8  # generations between two looks at the sides on which the falls land
_SCALARS = "foresight", "hunch", "strength"
_HANDS, _LIMBS = 0.25, 0.04  # costs for each weight of their greatest force; the trunk's is 1
_TOUCH, _UNREADY, _ODDNESS = 5.0, 1.5, 0.02  # other costs
_TRAPPED = 0.3  # [rad] that a limb lags behind


_Cost: TypeAlias = Callable[[Faller, Brace, Start], float]


class _Block(NamedTuple):
    """Some of a brace's numbers, which matter in the falls that land on its `sides`."""

    optimiser: CMA
    vary: Callable[[Brace, Array], Brace]
    sides: list[int]


class Falls:
    """Whole models under the preset `field`, which fall from the `starts`.

    Each side's poses have a CMA-ES of their own, which is judged by the falls onto that side.
    They take turns, since a robot rolls from one side onto another.
    """

    def __init__(
        self, robot: Robot, mirror: Symmetry, rest: Array, starts: list[Start], seed: int
    ) -> None:
        self._robot, self._mirror, self._rest, self._starts = robot, mirror, rest, starts
        self._fallers = [Faller(robot, seed + k) for k in range(_MODELS)]
        self._rng = np.random.default_rng(seed)

    def search(self, generations: int) -> Brace:
        """Find the landing, and then the easing from where that has left the robot."""
        brace = usual_brace(self._robot)
        blocks = [*self._pose_blocks(brace, ("toppling", "landing")), self._scalar_block(brace)]
        brace = self._minimise(brace, blocks, self._landing_cost, self._starts, 2 * generations)
        landed = []
        for case, start in enumerate(self._starts):
            self._landing_cost(faller := self._fallers[case % _MODELS], brace, start)
            landed.append(faller.state)
        ends = np.array([self._rest, self._robot.crouch.joints, self._rest, self._rest])
        easing, neck = (brace.landing + ends) / 2, spine(self._robot).neck
        easing[:, neck] = np.array(brace.landing)[:, neck]
        brace = brace.model_copy(update={"easing": _rows(easing)})
        blocks = self._pose_blocks(brace, ("easing",))
        return self._minimise(brace, blocks, self._easing_cost, landed, generations // 2)

    def _minimise(
        self,
        brace: Brace,
        blocks: list[_Block],
        cost: _Cost,
        starts: list[Start],
        generations: int,
    ) -> Brace:
        for generation in range(generations):
            if generation % _SURVEYS == 0:
                weights = self._survey(brace, cost, starts)
            trials = round(np.interp(generation, (0, generations), _TRIALS))
            for optimiser, vary, sides in blocks:
                odds = weights[:, sides].sum(axis=1)
                cases = [
                    (self._fallers[self._rng.integers(_MODELS)], starts[k])
                    for k in self._rng.choice(len(starts), trials, p=odds / odds.sum())
                ]
                judged = []
                for member in (optimiser.ask() for _ in range(optimiser.population_size)):
                    varied = vary(brace, member)
                    costs = [cost(faller, varied, start) for faller, start in cases]
                    judged.append((member, np.mean(costs) + _ODDNESS * member @ member))
                optimiser.tell(judged)
                brace = vary(brace, optimiser.mean)
        return brace

    def _survey(self, brace: Brace, cost: _Cost, starts: list[Start]) -> Array:
        """Return how much each fall counts for each side. One that goes badly counts for more."""
        faller = self._fallers[self._rng.integers(_MODELS)]
        rows = [(cost(faller, brace, start), *faller.shares) for start in starts]
        costs, shares = np.hsplit(np.array(rows), [1])
        return (costs + costs.mean()) * (shares + 1e-3)

    def _pose_blocks(self, first: Brace, keys: Sequence[str]) -> list[_Block]:
        robot, mirror = self._robot, self._mirror

        def block(sides: list[int]) -> _Block:
            freedom = Freedom(robot, None if sides[1:] else mirror, splay=True, neck=True)

            def vary(brace: Brace, member: Array) -> Brace:
                changes, turns = {}, member.reshape(len(keys), -1)[::-1].cumsum(axis=0)[::-1]
                for key, turn in zip(keys, turns, strict=True):
                    poses = np.array(getattr(brace, key))
                    poses[sides[0]] = getattr(first, key)[sides[0]] + turn @ freedom.motions
                    poses[3] = robot.crouch.joints + mirror.reflect(poses[2] - robot.crouch.joints)
                    changes[key] = _rows(poses.clip(*floor_limits(robot)))
                return brace.model_copy(update=changes)

            size = len(keys) * len(freedom.joints)
            return _Block(self._optimiser(size, _STEP, _POPULATION), vary, sides)

        return [block([0]), block([1]), block([2, 3])]

    def _scalar_block(self, first: Brace) -> _Block:
        def vary(brace: Brace, member: Array) -> Brace:
            changes = {}
            for name, exponent in zip(_SCALARS, member.tolist(), strict=True):
                least, most = bounds(Brace.model_fields[name])
                value = getattr(first, name) * math.exp(exponent)
                changes[name] = round(min(max(value, least), most), 3)
            return brace.model_copy(update=changes)

        return _Block(self._optimiser(len(_SCALARS), _STEP / 2, 6), vary, [0, 1, 2, 3])

    def _optimiser(self, size: int, step: float, population: int) -> CMA:
        seed = int(self._rng.integers(2**31))
        return CMA(np.zeros(size), step, seed=seed, population_size=population)

    def _landing_cost(self, faller: Faller, brace: Brace, start: Start) -> float:
        faller.place(start, brace, self._rest)
        faller.land(_LANDING)
        upside_down = max(-faller.data.xmat[1, 8] - 0.3, 0.0)
        return _blows(faller) + _TOUCH * upside_down

    def _easing_cost(self, faller: Faller, brace: Brace, start: Start) -> float:
        faller.place(start, brace, self._rest)
        faller.ease()
        unready = 1 - abs(faller.data.xmat[1, 6])  # unless it lies on its back or its front
        unready += max(faller.errors.max() - _TRAPPED, 0.0)
        return _blows(faller) + _UNREADY * unready


def _blows(faller: Faller) -> float:
    head, trunk, hands, limbs = faller.peaks.tolist()
    return head + trunk + _HANDS * hands + _LIMBS * limbs + _TOUCH * math.tanh(10 * head)


def _rows(poses: Array) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, poses.round(4).tolist()))
