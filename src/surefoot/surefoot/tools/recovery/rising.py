"""The search for a way up from the back or the front."""

import numpy as np

from surefoot.sim.config import SimConfig
from surefoot.tools.recovery.crouches import Crouches
from surefoot.tools.recovery.explore import Explorer, stands
from surefoot.tools.recovery.floor import FINE, ROUGH, Candidate, Floor, Stride
from surefoot.tools.recovery.reach import Reach
from surefoot.tools.recovery.rig import Rig
from surefoot.tools.recovery.sketch import Sketch
from surefoot.tools.recovery.templates import template

_FRICTIONS = 0.65, 1.0  # of the two rigs that explore
_ENOUGH, _COMPARED = 300, 60  # rough ways up: found, and played on more rigs
_RIVALS = 3, 2, 1  # of each kind, in each heat
_BOLDLY, _WIDELY = Stride(2.5, 20, 1), Stride(1.5, 20, 2)
_FAILURE, _PROGRESS, _WOBBLE, _IN_VAIN = 8.0, 4.0, 3.0, 0.1  # costs


class Rising(Floor):
    """The rough ways come from the templates and from exploring, which each fail some robots."""

    def search(self, batches: int, generations: int) -> Candidate | None:
        """Each kind has heats of its own, since a template is slow to show its worth."""
        reach = Reach(self._freedom, self._seed)
        crouches = Crouches(self._freedom, np.random.default_rng(self._seed))
        kinds = (
            (self._templates(reach, crouches), _BOLDLY),
            (self._explore(reach, crouches, batches), ROUGH),
        )
        finalists = []
        for sketches, first in kinds:
            for count, stride in zip(_RIVALS, (first, _WIDELY, ROUGH), strict=True):
                rivals = [
                    self.refine(each, 2 * generations // 5, stride) for each in sketches[:count]
                ]
                rivals.sort(key=lambda rival: rival.cost)
                sketches = [it.sketch for it in rivals if it.success or stride is first]
                finalists += rivals[:1]
        best = min(finalists, key=lambda finalist: finalist.cost)
        return self.refine(best.sketch, 2 * generations // 3, FINE) if best.success else None

    def _templates(self, reach: Reach, crouches: Crouches) -> list[Sketch]:
        rng, side = np.random.default_rng(self._seed), "front" if self._pitch > 0 else "back"
        return self.ranked(
            [template(reach, crouches, self._pose, side, rng) for _ in range(_COMPARED)]
        )

    def _explore(self, reach: Reach, crouches: Crouches, batches: int) -> list[Sketch]:
        """Return the rough ways up that so many batches find, best first. No two start alike."""
        configs = (SimConfig(preset="field", stall=0, friction=each) for each in _FRICTIONS)
        rigs = [Rig(self._robot, self._mirror, each, seed) for seed, each in enumerate(configs)]
        explorer = Explorer(reach, crouches, rigs, self._pose, self._pitch, self._seed)
        for _ in range(batches):
            if len(explorer.found) < _ENOUGH:
                explorer.advance()
        kinds: dict[bytes, Sketch] = {}
        for sketch in self.ranked(explorer.found[:: len(explorer.found) // _COMPARED + 1]):
            kinds.setdefault(sketch.angles[: max(len(sketch.angles) - 3, 1)].tobytes(), sketch)
        return list(kinds.values())

    def _succeeded(self, rig: Rig) -> bool:
        return stands(rig.gauges)

    def _judge(self, rig: Rig, wear: float) -> float:
        """The wear of a failure hardly counts, or the search would learn to give up early."""
        gauges = rig.gauges
        wear += _WOBBLE * gauges.wobble
        shortfall = _PROGRESS * (2 - gauges.progress - gauges.poise)
        return shortfall + (wear if stands(gauges) else _FAILURE + _IN_VAIN * wear)
