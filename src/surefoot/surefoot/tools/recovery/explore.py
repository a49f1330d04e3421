"""Finding some way up, however rough, by Go-Explore.

An archive keeps the cheapest way to each kind of pose. One of them is taken, rare and promising
ones more often, and gets a further keyframe or a change to its last. From any pose that is about
balanced on the soles, the robot tries to rise to its stance.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surefoot.core.signals import Array
from surefoot.tools.recovery.crouches import Crouches
from surefoot.tools.recovery.reach import Reach
from surefoot.tools.recovery.rig import PERIOD, Gauges, Rig, Snapshot
from surefoot.tools.recovery.sketch import Sketch

_MOST_KEYFRAMES = 6
_CELL = 0.3, 0.07, 0.1, 0.5  # of the pitch, the height, the lead and the soles' tilt
_PROP_CELL, _FAR = 0.2, 9.0  # [leg lengths] of a hand's place on the floor
_GREED, _SOFTENING = 3.0, 0.2  # a pose's chance falls with this power of its gap plus that
_THRIFT = 2.0  # the cost over which it falls by e
_SOMERSAULT = 2.1  # [rad] of pitch
_ROUGH = 2.0  # the strain of one keyframe
_FAST, _OVERSPEED = 0.8, 2.0  # share of a speed limit, and the cost of any more
_LOFTINESS = 3.0  # e-folds of that chance, for the whole height
_KEYFRAME, _CHANCE = 0.2, 0.2  # the cost of each, and of each cell between the rigs
BATCH = 100  # tries between two weighings of the archive
_BALANCED = 0.1  # [leg lengths] of gap
_AIMED, _REACHING = 0.25, 0.25  # shares of the keyframes: a balanced crouch; straight arms
_RISE, _HOLD = (2.0, 4.0), 3.0  # [1/ω]
_TIMES = 1.5, 3.5  # [1/ω] of a keyframe


@dataclass
class _Way:
    sketch: Sketch
    states: list[Snapshot]  # one for each rig
    cost: float = 0.0
    gap: float = _BALANCED
    height: float = 0.0
    parent: "_Way | None" = None
    visits: int = 0

    @property
    def odds(self) -> float:
        promise = math.exp(_LOFTINESS * min(self.height, 0.6)) / (self.gap + _SOFTENING) ** _GREED
        return promise * math.exp(-self.cost / _THRIFT) / (1 + self.visits)

    @property
    def rank(self) -> float:
        return self.cost + 3 * self.gap


def stands(gauges: Gauges) -> bool:
    return gauges.height > 0.9 and gauges.gap < 0.03


def strain(gauges: Gauges, omega: float) -> float:
    """Return what a motion costs the motors and the body."""
    wear = omega * (0.05 * gauges.effort + 3.0 * gauges.haste + 0.3 * gauges.blows)
    return wear + _OVERSPEED * max(gauges.top_speed - _FAST, 0.0)


class Explorer:
    """A way is tried on two rigs, and costs more the more that they differ in where it leads."""

    def __init__(
        self,
        reach: Reach,
        crouches: Crouches,
        rigs: Sequence[Rig],
        pose: Array,
        pitch: float,
        seed: int,
    ) -> None:
        freedom = reach.freedom
        starts = [rig.settle(pose, pitch) for rig in rigs]
        blank = freedom.sketch_of(np.array([pose]), np.zeros(0))
        self._freedom, self._rigs, self._omega = freedom, rigs, freedom.robot.omega
        self._archive: dict[tuple[int, ...], _Way] = {(): _Way(blank, starts)}
        self._reach = reach
        self._rng = np.random.default_rng(seed)
        self._crouches = crouches
        self.found: list[Sketch] = []  # that end in a stand

    def advance(self) -> None:
        """Make a `BATCH` of tries."""
        ways, rng = list(self._archive.values()), self._rng
        odds = np.array([way.odds for way in ways])
        for index in rng.choice(len(ways), BATCH, p=odds / odds.sum()):
            ways[index].visits += 1
            way = self._try(*self._vary(ways[index]))
            if way and way.gap < _BALANCED:
                self._rise(way)

    def _try(self, parent: _Way, sketch: Sketch) -> _Way | None:
        """Return the new way, if it is the best to its kind of pose."""
        way, places = _Way(sketch, [], parent.cost + _KEYFRAME, 0.0, parent=parent), []
        for rig, start in zip(self._rigs, parent.states, strict=True):
            done = len(parent.sketch.durations)
            rig.play(start, self._freedom.load(sketch, rig.set_points.keyframes, done))
            gauges, state = rig.gauges, rig.snapshot()
            if gauges.most_pitch > _SOMERSAULT or strain(gauges, self._omega) > _ROUGH:
                return None
            places.append(
                np.array([rig.pitch, gauges.height, gauges.lead, gauges.sole_tilt]) / _CELL
            )
            way.states.append(state)
            if len(places) == 1:
                haste = abs(state.velocities[2]) / self._omega + abs(gauges.lead_rate)
                way.cost += strain(gauges, self._omega) + 0.5 * haste
                way.gap, way.height = gauges.gap, gauges.height
                prop = round(min(rig.prop, _FAR) / _PROP_CELL)
            way.cost += _CHANCE * float(np.linalg.norm(places[-1] - places[0]))
            known = self._archive.get(cell := (prop, *places[0].round().astype(int).tolist()))
            if known and known.rank <= way.rank:
                return way if way.gap < _BALANCED else None
        way.visits = known.visits // 2 if known else 0
        self._archive[cell] = way
        return way

    def _rise(self, way: _Way) -> None:
        angles, rng = way.sketch.angles[-1], self._rng
        time = rng.uniform(*_RISE) / self._omega
        halfway = self._crouches.balanced(angles * rng.uniform(0.4, 1.0, len(angles)))
        sketch = way.sketch.then(halfway, time, 1.0).then(0 * angles, time, 1.0)
        done, rig = len(way.sketch.durations), self._rigs[0]
        time = self._freedom.load(sketch, rig.set_points.keyframes, done)
        rig.play(way.states[0], time + _HOLD / self._omega)
        if stands(rig.gauges):
            self.found.append(sketch)

    def _vary(self, way: _Way) -> tuple[_Way, Sketch]:
        """Return a way to go on from, and its sketch with one keyframe more."""
        freedom, rng, deep = self._freedom, self._rng, self._crouches.deep
        angles, span = way.sketch.end, freedom.upper - freedom.lower
        duration = rng.uniform(*_TIMES) / self._omega
        if way.parent and (len(way.sketch.durations) == _MOST_KEYFRAMES or rng.random() < 0.4):
            angles = angles + rng.choice((0.05, 0.15)) * span * rng.normal(size=len(span))
            way, duration = way.parent, way.sketch.durations[-1] * rng.uniform(0.8, 1.25)
        elif len(deep) and rng.random() < _AIMED:
            angles = rng.choice(deep)
        else:  # a joint is often at its limit on the way up
            drawn = freedom.lower + span * rng.uniform(-0.25, 1.25, len(span))
            angles = np.where(rng.random(len(span)) < rng.uniform(0.2, 0.9), drawn, angles)
        if rng.random() < _REACHING:
            angles = self._reach.toward(rng.uniform(-math.pi, math.pi), angles)
        angles = angles.clip(freedom.lower, freedom.upper)
        angles[freedom.wrists] = self._reach.folded
        duration = max(duration, float(freedom.least_time(angles - way.sketch.end)))
        return way, way.sketch.then(angles, math.ceil(duration / PERIOD) * PERIOD)
