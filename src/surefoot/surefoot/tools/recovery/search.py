"""The whole search: its tasks, spread over processes, and the choice among their results."""

import functools
import math
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple, TypeVar

from surefoot.core.errors import InputError
from surefoot.planning.recovery.file import Brace, Motion, MotionFile
from surefoot.robot.model.robot import Robot, load_quietly
from surefoot.robot.model.symmetry import Symmetry, symmetry
from surefoot.tools.recovery.bracing import Falls, Start, record_falls
from surefoot.tools.recovery.rising import Candidate, Floor
from surefoot.tools.recovery.rolling import Rolls

T = TypeVar("T")
SIDES = "back", "front"
_FINALISTS = 2  # motions from each side, which the tries take in turn
_RIVALS = 3  # rough ways up that a round starts to refine
_WORTH_KEEPING, _SURE = 0.5, 0.75  # shares of the rigs on which one works
_WAVES = 3  # of rounds, for a side that has no sure motion yet; the last has the legs splay
_RECORDERS = 8


class Effort(NamedTuple):
    """How much to search. A round explores for so many `batches`, and refines what it found."""

    rounds: int = 3
    batches: int = 100
    generations: int = 45
    falls: int = 12  # for each recorder

    def times(self, factor: float) -> "Effort":
        return Effort(*(math.ceil(value * math.sqrt(factor)) for value in self))

    @property
    def tasks(self) -> int:
        return len(SIDES) * (self.rounds + _FINALISTS + 1) + _RECORDERS + 2


class WayUp(NamedTuple):
    cost: float
    success: float
    motion: Motion


class Found(NamedTuple):
    """`success` has, for each side, the share of the rigs on which its best motion worked."""

    file: MotionFile
    success: dict[str, float]


class Search:
    """`progress` is told of each task that is done, and `more` of any beyond `effort.tasks`."""

    def __init__(
        self,
        source: str,
        effort: Effort,
        seed: int,
        pool: Executor,
        progress: Callable[[], object] = lambda: None,
        more: Callable[[int], object] = lambda _: None,
    ) -> None:
        self._source, self._effort, self._seed, self._pool = source, effort, 1000 * seed, pool
        self._robot, self._mirror = _load(source)
        self._progress, self._more = progress, more

    def run(self) -> Found:
        brace = self.brace()
        rolls = {side: self._submit(_roll, side) for side in SIDES}
        ways_up = self.ways_up()
        found: dict[str, Any] = {f"from_{s}": tuple(it.motion for it in ways_up[s]) for s in SIDES}
        down = self._submit(_lie_down, [*found["from_back"], *found["from_front"]])
        sides = sorted(filter(ways_up.get, SIDES), key=lambda side: ways_up[side][0].cost)
        for index, key in enumerate(("from_left", "from_right")):
            found[key] = tuple(rolls[side].result()[index] for side in sides)
        found |= {"lie_down": down.result(), "brace": brace.result()}
        success = {side: max((it.success for it in ways_up[side]), default=0.0) for side in SIDES}
        return Found(MotionFile.blank(self._robot).model_copy(update=found), success)

    def ways_up(self) -> dict[str, list[WayUp]]:
        """Return those from each side, the best first."""
        found: dict[str, list[Candidate]] = {side: [] for side in SIDES}
        rounds = range(self._effort.rounds)
        for wave in range(_WAVES):
            unsure = [side for side in SIDES if not any(c.success >= _SURE for c in found[side])]
            self._more(bool(wave) * len(unsure) * len(rounds))
            splay = wave == _WAVES - 1
            tasks = [(side, self._submit(_round, side, splay)) for _ in rounds for side in unsure]
            for side, task in tasks:
                found[side] += filter(None, [task.result()])
        found = {side: [it for it in found[side] if it.success] for side in SIDES}
        finals = {
            side: [self._submit(_polish, side, it) for it in _cheapest(found[side])]
            for side in SIDES
        }
        self._more(sum(len(tasks) - _FINALISTS for tasks in finals.values()))
        polished = {side: filter(None, map(Future.result, finals[side])) for side in SIDES}
        return {side: sorted(ways, key=lambda way: way.cost) for side, ways in polished.items()}

    def brace(self) -> "Future[Brace]":
        recorders = [self._submit(_record) for _ in range(_RECORDERS)]
        return self._submit(_brace, [start for task in recorders for start in task.result()])

    def _submit(self, task: Callable[..., T], *arguments: Any) -> "Future[T]":
        self._seed += 1
        future = self._pool.submit(task, self._source, self._effort, self._seed, *arguments)
        future.add_done_callback(lambda _: self._progress())
        return future


@functools.cache
def _load(source: str) -> tuple[Robot, Symmetry]:
    robot = load_quietly(source)
    if not (mirror := symmetry(robot)):
        raise InputError(f"{robot.path}: getting up needs limbs that mirror each other")
    return robot, mirror


def _cheapest(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.cost)[:_FINALISTS]


def _round(source: str, effort: Effort, seed: int, side: str, splay: bool) -> Candidate | None:

    floor = Floor(*_load(source), side, splay, seed)
    sketches = floor.explore(effort.batches)[:_RIVALS]
    rivals = _cheapest(floor.refine(sketch, effort.generations // 3) for sketch in sketches)
    return floor.refine(rivals[0].sketch, effort.generations) if rivals else None


def _polish(source: str, effort: Effort, seed: int, side: str, rough: Candidate) -> WayUp | None:
    floor = Floor(*_load(source), side, rough.splay, seed)
    best = floor.refine(rough.sketch, effort.generations, fine=True)
    if best.success < _WORTH_KEEPING:
        return None
    return WayUp(best.cost, best.success, floor.motion(best.sketch))


def _lie_down(source: str, effort: Effort, seed: int, ways_up: list[Motion]) -> Motion | None:
    floor = Floor(*_load(source), "stance", False, seed)
    best = floor.refine(floor.way_down(ways_up), effort.generations)
    return floor.motion(best.sketch) if best.success >= _SURE else None


def _record(source: str, effort: Effort, seed: int) -> list[Start]:
    return record_falls(_load(source)[0], effort.falls, seed)


def _brace(source: str, effort: Effort, seed: int, starts: list[Start]) -> Brace:
    return Falls(*_load(source), starts, seed).search(effort.generations)


def _roll(source: str, effort: Effort, seed: int, side: str) -> tuple[Motion, Motion]:
    return Rolls(*_load(source), seed).search(side, effort.generations // 2)
