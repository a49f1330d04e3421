"""The whole search: its tasks, spread over processes, and the choice among their results."""

import functools
import logging
import math
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple, TypeVar

import mujoco

from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.planning.recovery.file import Brace, Motion, MotionFile
from surefoot.robot.model.robot import Robot, load_quietly
from surefoot.robot.model.symmetry import Symmetry, symmetry
from surefoot.tools.recovery.audition import Verdict, audition
from surefoot.tools.recovery.bracing import Falls
from surefoot.tools.recovery.felling import Start, record_falls
from surefoot.tools.recovery.floor import PITCHES
from surefoot.tools.recovery.lying import LyingDown, Propping
from surefoot.tools.recovery.resting import Rests
from surefoot.tools.recovery.rising import Rising
from surefoot.tools.recovery.rolling import Rolls
from surefoot.tools.recovery.sketch import Freedom

T = TypeVar("T")
SIDES = "back", "front"
_KEPT = 3  # motions from each side, which the tries take in turn
_WORTH_KEEPING, _SURE = 0.4, 0.85  # shares of the trials
_WAVES = 3  # of rounds, for a side that has no sure motion yet; the last has the legs splay
_RECORDERS = 8
_HASTE = 0.01  # of merit, for each unit of a motion's cost


class Effort(NamedTuple):
    """How much to search. A round explores for so many `batches`, and refines what it found."""

    rounds: int = 2
    batches: int = 100
    generations: int = 45
    falls: int = 16  # for each recorder, and for each motion that is auditioned

    def times(self, factor: float) -> "Effort":
        return Effort(*(math.ceil(value * math.sqrt(factor)) for value in self))

    @property
    def tasks(self) -> int:
        return len(SIDES) * (self.rounds + 1) + _RECORDERS + 4


class WayUp(NamedTuple):
    motion: Motion
    verdict: Verdict
    cost: float


class Found(NamedTuple):
    """`success` has, for each side, the share of the trials in which its best motion worked."""

    file: MotionFile
    success: dict[str, float]


class _Task(NamedTuple):
    """What a worker process is told."""

    source: str
    effort: Effort
    seed: int

    @property
    def robot(self) -> Robot:
        return _load(self.source)[0]

    @property
    def mirror(self) -> Symmetry:
        return _load(self.source)[1]

    def rest(self) -> Array:
        return Rests(self.robot, self.mirror, self.seed).search(self.effort.generations)

    def record(self) -> list[Start]:
        return record_falls(self.robot, self.effort.falls, self.seed)

    def brace(self, rest: Array, starts: list[Start]) -> Brace:
        falls = Falls(self.robot, self.mirror, rest, starts, self.seed)
        return falls.search(self.effort.generations)

    def roll(self, rest: Array, side: str) -> tuple[Motion, Motion]:
        rolls = Rolls(self.robot, self.mirror, rest, self.seed)
        return rolls.search(side, self.effort.generations // 2)

    def to_rest(self, rest: Array) -> Motion | None:
        if not self.robot.arms:
            return None
        freedom = Freedom(self.robot, self.mirror)
        floor = Propping(
            freedom, self.mirror, self.robot.crouch.joints, PITCHES["front"], self.seed
        )
        return floor.search(rest, self.effort.generations)

    def way_up(self, rest: Array, side: str, splay: bool) -> WayUp | None:
        robot, effort, file = self.robot, self.effort, MotionFile.blank(self.robot, rest)
        freedom = Freedom(robot, self.mirror, splay)
        floor = Rising(freedom, self.mirror, file.pose_on(side), PITCHES[side], self.seed)
        best = floor.search(effort.batches, effort.generations)
        if not best or best.success < _WORTH_KEEPING:
            return None
        motion = floor.motion(best.sketch)
        file = file.model_copy(update={f"from_{side}": (motion,)})
        return WayUp(motion, audition(robot, file, side, range(effort.falls)), best.cost)

    def lie_down(self, file: MotionFile) -> Motion | None:
        freedom = Freedom(self.robot, self.mirror)
        floor = LyingDown(freedom, self.mirror, self.robot.crouch.joints, 0.0, self.seed)
        return floor.search(file, self.effort.generations)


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
        self._task, self._pool = _Task(source, effort, 1000 * seed), pool
        self._robot, self._progress, self._more = self._task.robot, progress, more

    def run(self) -> Found:
        resting = self._submit(_Task.rest)
        recorders = [self._submit(_Task.record) for _ in range(_RECORDERS)]
        rest, starts = resting.result(), [start for task in recorders for start in task.result()]
        brace = self._submit(_Task.brace, rest, starts)
        to_rest = self._submit(_Task.to_rest, rest)
        rolls = {side: self._submit(_Task.roll, rest, side) for side in SIDES}
        ways_up = self._ways_up(rest)
        found: dict[str, Any] = {f"from_{s}": tuple(it.motion for it in ways_up[s]) for s in SIDES}
        blank = MotionFile.blank(self._robot, rest)
        down = self._submit(_Task.lie_down, blank.model_copy(update=found))
        sides = sorted(filter(ways_up.get, SIDES), key=lambda side: -_merit(ways_up[side][0]))
        for index, key in enumerate(("from_left", "from_right")):
            found[key] = tuple(rolls[side].result()[index] for side in sides)
        found |= {"to_rest": to_rest.result(), "lie_down": down.result(), "brace": brace.result()}
        success = {s: ways_up[s][0].verdict.success if ways_up[s] else 0.0 for s in SIDES}
        return Found(blank.model_copy(update=found), success)

    def _ways_up(self, rest: Array) -> dict[str, list[WayUp]]:
        """Return those from each side, the best first."""
        found: dict[str, list[WayUp]] = {side: [] for side in SIDES}
        for wave in range(_WAVES):
            unsure = [s for s in SIDES if not any(it.verdict.merit >= _SURE for it in found[s])]
            sides, splay = unsure * self._task.effort.rounds, wave == _WAVES - 1
            self._more(bool(wave) * len(sides))
            tasks = [self._submit(_Task.way_up, rest, side, splay) for side in sides]
            for side, way in zip(sides, map(Future.result, tasks), strict=True):
                if way and way.verdict.success >= _WORTH_KEEPING:
                    found[side].append(way)
        return {s: sorted(ways, key=_merit, reverse=True)[:_KEPT] for s, ways in found.items()}

    def _submit(self, method: Callable[..., T], *arguments: Any) -> "Future[T]":
        self._task = self._task._replace(seed=self._task.seed + 1)
        future = self._pool.submit(method, self._task, *arguments)
        future.add_done_callback(lambda _: self._progress())
        return future


def _merit(way: WayUp) -> float:
    return way.verdict.merit - _HASTE * way.cost


@functools.cache
def _load(source: str) -> tuple[Robot, Symmetry]:
    # Wild trials draw warnings, which MuJoCo would print, and write to a file of its own.
    mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)
    robot = load_quietly(source)
    if not (mirror := symmetry(robot)):
        raise InputError(f"{robot.path}: getting up needs limbs that mirror each other")
    return robot, mirror
