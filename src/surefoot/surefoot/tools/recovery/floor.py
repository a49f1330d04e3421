"""The search for a symmetric motion on the floor, whatever its aim."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from surefoot.core.signals import Array
from surefoot.planning.recovery.file import Keyframe, Motion
from surefoot.planning.recovery.keyframes import HOLD_TIME
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.symmetry import Symmetry
from surefoot.sim.config import SimConfig
from surefoot.tools.recovery.explore import strain
from surefoot.tools.recovery.refine import Refiner
from surefoot.tools.recovery.rig import PERIOD, Rig
from surefoot.tools.recovery.sketch import Freedom, Sketch

PITCHES = {"back": -1.5, "front": 1.5}  # [rad]
_RIGS = 40
_STRAIN = 6.0  # the most that it costs
_HASTE, _TEDIUM, _PATIENCE = 0.1, 0.4, 15.0  # costs for each 1/ω, and for each beyond so many


class Stride(NamedTuple):
    """The first `step` of a search, its `population`, and the `trials` of each member.

    The best so far is chosen on so many rigs as `checks`.
    """

    step: float
    population: int
    trials: int
    checks: int = 16


BOLD, ROUGH, FINE = Stride(4.0, 14, 1), Stride(1.0, 14, 2), Stride(0.7, 24, 4, _RIGS)


class Candidate(NamedTuple):
    """`success` is the share of the rigs on which it worked."""

    cost: float
    success: float
    sketch: Sketch


class Floor(ABC):
    """Half models under the preset `field`, at rest in the `pose` and the `pitch` of the start."""

    def __init__(
        self, freedom: Freedom, mirror: Symmetry, pose: Array, pitch: float, seed: int
    ) -> None:
        self._freedom, self._mirror, self._pose, self._pitch = freedom, mirror, pose, pitch
        self._robot: Robot = freedom.robot
        self._seed, config = seed, SimConfig(preset="field")
        self._rigs = [Rig(self._robot, mirror, config, _RIGS * seed + k) for k in range(_RIGS)]
        self._starts = [rig.settle(pose, pitch) for rig in self._rigs]

    @abstractmethod
    def _judge(self, rig: Rig, wear: float) -> float:
        """Return the cost of a motion that a rig has played, given that of its strain and time."""

    @abstractmethod
    def _succeeded(self, rig: Rig) -> bool: ...

    def refine(self, sketch: Sketch, generations: int, stride: Stride = ROUGH) -> Candidate:
        step, population, trials, checks = stride
        refiner = Refiner(self._freedom, sketch, self._cost, checks, self._seed, step, population)
        refiner.run(generations, trials)
        successes = [self._succeeded(self._play(refiner.best, k)) for k in range(checks)]
        return Candidate(refiner.cost, float(np.mean(successes)), refiner.best)

    def ranked(self, sketches: list[Sketch]) -> list[Sketch]:
        """Return them by their cost on a few of the rigs."""
        return sorted(sketches, key=lambda it: sum(self._cost(it, k) for k in range(4)))

    def motion(self, sketch: Sketch) -> Motion:
        """Return it with the course that the rigs take, on which it works."""
        freedom, ends = self._freedom, np.rint(sketch.durations.cumsum() / PERIOD).astype(int)
        courses = np.array([it[ends] for k in range(_RIGS) if len(it := self._course(sketch, k))])
        spread = np.array([self._mirror.spread(joint) for joint in self._rigs[0].kept])
        pitches, lags = courses[..., 0], courses[..., 1:].max(axis=0) @ abs(spread)
        bounds = np.array([pitches.min(axis=0), pitches.max(axis=0)]).round(2).T
        frames = (
            Keyframe(
                duration=round(sketch.durations[k], 3),
                positions=pose.round(4).tolist(),
                feedback=round(sketch.feedback[k], 3),
                pitch=bounds[k].tolist(),
                lag=lags[k].round(2).tolist(),
            )
            for k, pose in enumerate(freedom.poses(sketch.angles))
        )
        return Motion(keyframes=tuple(frames), gains=freedom.gains(sketch).round(3).tolist())

    def _course(self, sketch: Sketch, case: int) -> Array:
        """Return a row for each period, of the pitch and each joint's error; none if it fails."""
        rig, rows = self._rigs[case], []
        keyframes = rig.set_points.keyframes

        def note() -> None:
            rows.append([rig.pitch, *abs(keyframes.position[rig.kept] - rig.data.qpos[3:])])

        return np.array(rows if self._succeeded(self._play(sketch, case, note)) else [])

    def _play(self, sketch: Sketch, case: int, watch: Callable[[], None] | None = None) -> Rig:
        rig, start = self._rigs[case % _RIGS], self._starts[case % _RIGS]
        rig.draw(case)
        time = self._freedom.load(sketch, rig.set_points.keyframes)
        rig.play(start, time + HOLD_TIME / self._robot.omega, watch)
        return rig

    def _cost(self, sketch: Sketch, case: int) -> float:
        rig, omega = self._play(sketch, case), self._robot.omega
        wear = _STRAIN * math.tanh(strain(rig.gauges, omega) / _STRAIN)
        time = omega * sketch.durations.sum()
        return self._judge(rig, wear + _HASTE * time + _TEDIUM * max(time - _PATIENCE, 0.0))
