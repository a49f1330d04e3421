"""Finding some way up, however rough, by Go-Explore (Ecoffet et al., 2021).

An archive keeps the cheapest way to each kind of pose. One of them is taken, rare and promising
ones more often, and gets a further keyframe or a change to its last. From any pose that is about
balanced on the soles, the robot tries to rise to its stance.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surefoot.core.signals import Array
from surefoot.tools.recovery.rig import PERIOD, Gauges, Rig, Snapshot
from surefoot.tools.recovery.sketch import Freedom, Sketch

_MOST_KEYFRAMES = 6
_CELL = 0.3, 0.06, 0.08, 0.4  # of the pitch, the height, the lead and the soles' tilt
_GREED = 0.12  # [leg lengths] of gap, over which a pose's chance falls by e
_CURIOSITY, _THRIFT = 0.02, 1.5  # the least of that chance; the cost over which it falls by e
_SOMERSAULT = 2.1  # [rad] of pitch
_ROUGH = 2.0  # the strain of one keyframe
_LOFTINESS = 3.0  # e-folds of that chance, for the whole height
_KEYFRAME, _CHANCE = 0.2, 0.2  # the cost of each, and of each cell between the rigs
BATCH = 100  # tries between two weighings of the archive
_BALANCED = 0.1  # [leg lengths] of gap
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
        promise = math.exp(_LOFTINESS * min(self.height, 0.6) - self.gap / _GREED) + _CURIOSITY
        return promise * math.exp(-self.cost / _THRIFT) / (1 + self.visits)

    @property
    def rank(self) -> float:
        return self.cost + 3 * self.gap


def stands(gauges: Gauges) -> bool:
    return gauges.height > 0.9 and gauges.gap < 0.03


def strain(gauges: Gauges, omega: float) -> float:
    """Return what a motion costs the motors and the body."""
    return omega * (0.05 * gauges.effort + 1.0 * gauges.haste + 0.3 * gauges.blows)


class Explorer:
    """A way is tried on two rigs, and costs more the more that they differ in where it leads."""

    def __init__(
        self, freedom: Freedom, rigs: Sequence[Rig], starts: list[Snapshot], seed: int
    ) -> None:
        self._freedom, self._rigs, self._omega = freedom, rigs, freedom.robot.omega
        self._archive: dict[tuple[int, ...], _Way] = {(): _Way(freedom.blank, starts)}
        self._rng = np.random.default_rng(seed)
        self.found: list[Sketch] = []  # that end in a stand

    def advance(self) -> None:
        """Make a `BATCH` of tries."""
        ways, rng = list(self._archive.values()), self._rng
        odds = np.array([way.odds for way in ways])
        for index in rng.choice(len(ways), BATCH, p=odds / odds.sum()):
            ways[index].visits += 1
            way = self._try(*_vary(ways[index], self._freedom, rng))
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
            way.cost += _CHANCE * float(np.linalg.norm(places[-1] - places[0]))
            known = self._archive.get(cell := tuple(places[0].round().astype(int).tolist()))
            if known and known.rank <= way.rank:
                return way if way.gap < _BALANCED else None
        way.visits = known.visits // 2 if known else 0
        self._archive[cell] = way
        return way

    def _rise(self, way: _Way) -> None:
        angles, rng = way.sketch.angles[-1], self._rng
        time = rng.uniform(*_RISE) / self._omega
        halfway = angles * rng.uniform(0.4, 1.0, len(angles))
        sketch = way.sketch.then(halfway, time, 1.0).then(0 * angles, time, 1.0)
        done, rig = len(way.sketch.durations), self._rigs[0]
        time = self._freedom.load(sketch, rig.set_points.keyframes, done)
        rig.play(way.states[0], time + _HOLD / self._omega)
        if stands(rig.gauges):
            self.found.append(sketch)


def _vary(way: _Way, freedom: Freedom, rng: np.random.Generator) -> tuple[_Way, Sketch]:
    """Return a way to go on from, and its sketch with one keyframe more."""
    lower, upper, count = freedom.lower, freedom.upper, len(way.sketch.durations)
    angles, span = _last(way.sketch), upper - lower
    duration = rng.uniform(*_TIMES) / freedom.robot.omega
    if way.parent and (count == _MOST_KEYFRAMES or rng.random() < 0.5):
        angles = angles + rng.choice((0.05, 0.15)) * span * rng.normal(size=len(span))
        way, duration = way.parent, way.sketch.durations[-1] * rng.uniform(0.8, 1.25)
    else:  # a joint is often at its limit on the way up
        drawn = lower + span * rng.uniform(-0.25, 1.25, len(span))
        angles = np.where(rng.random(len(span)) < rng.uniform(0.2, 0.9), drawn, angles)
    angles = angles.clip(lower, upper)
    duration = max(duration, float(freedom.least_time(angles - _last(way.sketch))))
    duration = math.ceil(duration / PERIOD) * PERIOD
    return way, way.sketch.then(angles, duration)


def _last(sketch: Sketch) -> Array:
    return sketch.angles[-1] if len(sketch.angles) else np.zeros(sketch.angles.shape[1])
