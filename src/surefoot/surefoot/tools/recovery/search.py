"""The whole search: its tasks, spread over processes, and the choice among their results."""

import functools
import math
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple, TypeVar

from surefoot.core.errors import InputError
from surefoot.planning.recovery.file import Motion, MotionFile, Way
from surefoot.robot.model.robot import Robot, load_quietly
from surefoot.robot.model.symmetry import Symmetry, symmetry
from surefoot.tools.recovery.bracing import Falls, Start, mirrored, record_falls
from surefoot.tools.recovery.rising import Candidate, Floor

T = TypeVar("T")
SIDES = "back", "front"
_FINALISTS = 2  # motions from each side, which the tries take in turn
_WORTH_KEEPING, _SURE = 0.5, 0.75  # shares of the rigs on which one works
_WAVES = 3  # of rounds, for a side that has no sure motion yet; the last has the legs splay
_RECORDERS = 8
_SEARCHED_FALLS: tuple[Way, ...] = "left", "back", "front"
_FEWEST_FALLS = 4


class Effort(NamedTuple):
    """How much to search. A round explores for so many `batches`, and then refines what it found."""

    rounds: int = 3
    batches: int = 200
    generations: int = 40
    falls: int = 12  # for each recorder

    def times(self, factor: float) -> "Effort":
        return Effort(*(math.ceil(value * math.sqrt(factor)) for value in self))

    @property
    def tasks(self) -> int:
        return len(SIDES) * (self.rounds + _FINALISTS) + _RECORDERS + len(_SEARCHED_FALLS) + 1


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
        falls = self.falls()
        ways_up = self.ways_up()
        motions = {side: tuple(it for it, _ in ways_up[side]) for side in SIDES}
        down = self._submit(_lie_down, [*motions["back"], *motions["front"]])
        found = {f"from_{side}": motions[side] for side in SIDES}
        found |= {"lie_down": down.result(), "falls": self.both_sides(falls)}
        success = {side: max((share for _, share in ways_up[side]), default=0.0) for side in SIDES}
        return Found(MotionFile.blank(self._robot).model_copy(update=found), success)

    def ways_up(self) -> dict[str, list[tuple[Motion, float]]]:
        found: dict[str, list[Candidate]] = {side: [] for side in SIDES}
        rounds = range(self._effort.rounds)
        for wave in range(_WAVES):
            unsure = [side for side in SIDES if not any(c.success >= _SURE for c in found[side])]
            self._more(bool(wave) * len(unsure) * len(rounds))
            splay = wave == _WAVES - 1
            tasks = [(side, self._submit(_round, side, splay)) for _ in rounds for side in unsure]
            for side, task in tasks:
                found[side] += filter(None, [task.result()])
        finals = {
            side: [self._submit(_polish, side, it) for it in _cheapest(found[side])]
            for side in SIDES
        }
        self._more(sum(len(tasks) - _FINALISTS for tasks in finals.values()))
        polished = {side: filter(None, map(Future.result, finals[side])) for side in SIDES}
        return {
            side: [(motion, it.success) for it, motion in sorted(pairs, key=lambda p: p[0].cost)]
            for side, pairs in polished.items()
        }

    def falls(self) -> dict[Way, "Future[Motion | None]"]:
        recorders = [self._submit(_record) for _ in range(_RECORDERS)]
        starts = [start for task in recorders for start in task.result()]
        starts += [
            mirrored(start, self._mirror, self._robot.stance)
            for start in starts
            if start.way == "right"
        ]
        return {
            way: self._submit(_brace, way, [start for start in starts if start.way == way])
            for way in _SEARCHED_FALLS
        }

    def both_sides(self, tasks: dict[Way, "Future[Motion | None]"]) -> dict[Way, Motion]:
        falls = {way: motion for way, task in tasks.items() if (motion := task.result())}
        if left := falls.get("left"):
            stance = self._robot.stance
            poses = stance + [self._mirror.reflect(pose - stance) for pose in left.poses]
            poses = poses.clip(*self._robot.position_limits)
            falls["right"] = Motion.through(poses, left.durations, left.strength)
        return falls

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
    import time

    t = time.time()
    floor = Floor(*_load(source), side, splay, seed)
    sketch = floor.explore(effort.batches)
    t1 = time.time() - t
    c = floor.refine(sketch, effort.generations, 2) if sketch else None
    print(
        side,
        splay,
        round(t1),
        round(time.time() - t),
        c and (round(c.cost, 2), c.success, c.sketch.durations.round(1)),
        flush=True,
    )
    return c


def _polish(
    source: str, effort: Effort, seed: int, side: str, rough: Candidate
) -> tuple[Candidate, Motion] | None:
    floor = Floor(*_load(source), side, rough.splay, seed)
    c = best = floor.refine(rough.sketch, effort.generations, 4)
    print("polish", side, (round(c.cost, 2), c.success, c.sketch.durations.round(1)), flush=True)
    return (best, floor.motion(best.sketch)) if best.success >= _WORTH_KEEPING else None


def _lie_down(source: str, effort: Effort, seed: int, ways_up: list[Motion]) -> Motion | None:
    floor = Floor(*_load(source), "stance", False, seed)
    c = best = floor.refine(floor.way_down(ways_up), effort.generations, 2)
    print("down", (round(c.cost, 2), c.success, c.sketch.durations.round(1)), flush=True)
    return floor.motion(best.sketch) if best.success >= _SURE else None


def _record(source: str, effort: Effort, seed: int) -> list[Start]:
    return record_falls(_load(source)[0], effort.falls, seed)


def _brace(source: str, effort: Effort, seed: int, way: Way, starts: list[Start]) -> Motion | None:
    if len(starts) < _FEWEST_FALLS:
        return None
    robot, mirror = _load(source)
    falls = Falls(robot, None if way == "left" else mirror, starts, seed)
    return falls.search(way, effort.generations, 4)
