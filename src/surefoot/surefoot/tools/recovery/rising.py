"""The search for the symmetric motions: up from the back or the front, and down to the floor."""

import math
from typing import NamedTuple

import numpy as np

from surefoot.planning.recovery.defaults import usual_brace
from surefoot.planning.recovery.file import Keyframe, Motion
from surefoot.planning.recovery.keyframes import HOLD_TIME
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.symmetry import Symmetry
from surefoot.sim.config import SimConfig
from surefoot.tools.recovery.explore import Explorer, stands, strain
from surefoot.tools.recovery.refine import Refiner
from surefoot.tools.recovery.rig import PERIOD, Rig
from surefoot.tools.recovery.sketch import Freedom, Sketch

PITCHES = {"back": -1.5, "front": 1.5, "stance": 0.0}  # [rad] at the start
_RIGS = 16
_FRICTIONS = 0.65, 0.95  # of the two rigs that explore
_ENOUGH, _COMPARED = 300, 60  # rough ways up
_FAILURE, _PROGRESS, _STRAIN, _HASTE = 3.0, 4.0, 6.0, 0.16  # costs; the last is for each 1/ω
_WOBBLE = 3.0
_ROUGH, _FINE = (1.0, 14, 2), (0.6, 28, 3)  # the first step, the population, each one's trials
_FLAT = 1.1  # [rad] of pitch, from which a robot lies
_GENTLE = 3.0  # [weights] on the trunk
_SLOWER = 1.5  # the way down, than the way up


class Candidate(NamedTuple):
    """`success` is the share of the rigs on which it worked."""

    cost: float
    success: float
    sketch: Sketch
    splay: bool


class Floor:
    """Half models under the preset `field`, each at rest in the place where a motion starts."""

    def __init__(self, robot: Robot, mirror: Symmetry, start: str, splay: bool, seed: int) -> None:
        self._robot, self._mirror, self._splay, self._seed = robot, mirror, splay, seed
        self._freedom, self._pitch = Freedom(robot, mirror, splay), PITCHES[start]
        config = SimConfig(preset="field")
        self._rigs = [Rig(robot, mirror, config, _RIGS * seed + k) for k in range(_RIGS)]
        self._starts = [rig.settle(self._pitch) for rig in self._rigs]

    def explore(self, batches: int) -> list[Sketch]:
        """Return the rough ways up that so many batches find, best first. No two start alike."""
        configs = (SimConfig(preset="field", stall=0, friction=each) for each in _FRICTIONS)
        rigs = [Rig(self._robot, self._mirror, each, seed) for seed, each in enumerate(configs)]
        starts = [rig.settle(self._pitch) for rig in rigs]
        explorer = Explorer(self._freedom, rigs, starts, self._seed)
        for _ in range(batches):
            if len(explorer.found) < _ENOUGH:
                explorer.advance()
        found = explorer.found[:: len(explorer.found) // _COMPARED + 1]
        found.sort(key=lambda sketch: sum(self._up(sketch, k) for k in range(4)))
        kinds: dict[bytes, Sketch] = {}
        for sketch in found:
            kinds.setdefault(sketch.angles[: max(len(sketch.angles) - 3, 1)].tobytes(), sketch)
        return list(kinds.values())

    def refine(self, sketch: Sketch, generations: int, fine: bool = False) -> Candidate:
        """A `fine` search takes smaller steps, and is less swayed by luck."""
        step, population, trials = _FINE if fine else _ROUGH
        cost = self._up if self._pitch else self._down
        refiner = Refiner(self._freedom, sketch, cost, _RIGS, self._seed, step, population)
        for _ in range(generations):
            refiner.advance(trials)
        successes = [self._succeeds(refiner.best, k) for k in range(_RIGS)]
        return Candidate(refiner.cost, float(np.mean(successes)), refiner.best, self._splay)

    def way_down(self, ways_up: list[Motion]) -> Sketch:
        """Return the gentlest of each way up in reverse, and of sitting or kneeling down."""
        robot, sketches = self._robot, []
        for up in ways_up:
            poses = np.vstack([up.poses[-2::-1], robot.stance])
            sketches.append(self._freedom.sketch_of(poses, _SLOWER * up.durations[::-1]))
        brace = usual_brace(robot)
        for landing, easing in zip(brace.landing[:2], brace.easing[:2], strict=True):
            poses = np.array([landing, landing, easing, robot.stance])
            sketches.append(self._freedom.sketch_of(poses, np.full(4, 5 / robot.omega)))
        sketches = [each._replace(feedback=np.full(len(each.durations), 0.1)) for each in sketches]
        return min(sketches, key=lambda it: sum(self._down(it, k) for k in range(4)))

    def motion(self, sketch: Sketch) -> Motion:
        """Return it with the course that the rigs take, on which it works."""
        freedom, ends = self._freedom, sketch.durations.cumsum()
        poses, pitches, lags = freedom.poses(sketch.angles), [], []
        for k in range(_RIGS):
            course = self._course(sketch, k)
            if self._succeeds(sketch, k):
                rows = course[np.rint(ends / PERIOD).astype(int)]
                pitches.append(rows[:, 0])
                lags.append(rows[:, 1:] @ abs(self._spread))
        bounds = np.array([np.min(pitches, axis=0), np.max(pitches, axis=0)]).round(2).T
        frames = (
            Keyframe(
                duration=round(sketch.durations[k], 3),
                positions=poses[k].round(4).tolist(),
                feedback=round(sketch.feedback[k], 3),
                pitch=bounds[k].tolist(),
                lag=np.max(lags, axis=0)[k].round(2).tolist(),
            )
            for k in range(len(ends))
        )
        return Motion(keyframes=tuple(frames), gains=freedom.gains(sketch).round(3).tolist())

    @property
    def _spread(self) -> np.ndarray:
        return np.array([self._mirror.spread(joint) for joint in self._rigs[0].kept])

    def _course(self, sketch: Sketch, k: int) -> np.ndarray:
        """Return a row for each period: the pitch, and each joint's error."""
        rig, rows = self._rigs[k], []
        keyframes = rig.set_points.keyframes

        def note() -> None:
            rows.append([rig.pitch, *abs(keyframes.position[rig.kept] - rig.data.qpos[3:])])

        rig.play(self._starts[k], self._freedom.load(sketch, keyframes) + 3 * PERIOD, note)
        return np.array(rows)

    def _play(self, sketch: Sketch, k: int) -> Rig:
        rig = self._rigs[k]
        time = self._freedom.load(sketch, rig.set_points.keyframes)
        rig.play(self._starts[k], time + HOLD_TIME / self._robot.omega)
        return rig

    def _succeeds(self, sketch: Sketch, k: int) -> bool:
        rig = self._play(sketch, k)
        lies = abs(rig.pitch) > _FLAT and rig.gauges.jolt < _GENTLE
        return stands(rig.gauges) if self._pitch else lies

    def _up(self, sketch: Sketch, k: int) -> float:
        gauges = self._play(sketch, k).gauges
        shortfall = _FAILURE * (not stands(gauges)) + _PROGRESS * (
            2 - gauges.progress - gauges.poise
        )
        return shortfall + _WOBBLE * gauges.wobble + self._wear(sketch, k)

    def _down(self, sketch: Sketch, k: int) -> float:
        rig = self._play(sketch, k)
        return (
            _FAILURE * 3 * max(_FLAT - abs(rig.pitch), 0) + rig.gauges.jolt + self._wear(sketch, k)
        )

    def _wear(self, sketch: Sketch, k: int) -> float:
        """It is bounded, lest the blows of a failure hide how near that came to success."""
        omega = self._robot.omega
        wear = _STRAIN * math.tanh(strain(self._rigs[k].gauges, omega) / _STRAIN)
        return wear + _HASTE * omega * sketch.durations.sum()
