"""The events that only the simulator knows for certain: pushes, collisions and falls."""

import math
from collections.abc import Callable

from surefoot.core.signals import Event, EventKind, GroundTruth
from surefoot.sim.plant import Plant

ON_PURPOSE = "lying_down", "passive", "getting_up"  # modes in which lying is no fall
_APART = 0.5  # [s] that two parts have to be, for their next touch to be another event

_SAME_FALL = 2.0  # [s] for which a robot may seem upright as it rolls, or is hoisted


class Witness:
    """Tells each event once, as it begins. What a fallen robot touches is no news."""

    def __init__(self, sim: Plant, tell: Callable[[Event], None]) -> None:
        self._sim, self._tell = sim, tell
        self._touched_at: dict[tuple[str, str], float] = {}
        self._fallen, self._down_at = False, -math.inf

    def push(self, forward: float, leftward: float) -> None:
        self._sim.push(forward, leftward)
        self._tell(Event.push(self._sim.time, forward, leftward))

    def watch_contacts(self) -> None:
        """Call after each step."""
        now = self._sim.time
        for pair in sorted(self._sim.collisions):
            if not self._fallen and abs(now - self._touched_at.get(pair, math.inf)) > _APART:
                kind = EventKind.SELF_CONTACT if pair[1] else EventKind.BUMP
                self._tell(Event(now, kind, f"{pair[0]} touched {pair[1] or 'the scene'}"))
            self._touched_at[pair] = now

    def watch_posture(self, truth: GroundTruth, on_purpose: bool = False) -> None:
        """A robot that lies down `on_purpose` has not fallen, and may touch what it likes."""
        is_anew = not 0 <= truth.time - self._down_at < _SAME_FALL
        if truth.fallen and is_anew and not (self._fallen or on_purpose):
            self._tell(Event.fall(truth.time))
        self._fallen = truth.fallen or on_purpose
        self._down_at = truth.time if truth.fallen and not on_purpose else self._down_at
