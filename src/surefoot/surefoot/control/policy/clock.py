"""When a policy is to lift which foot."""

import math

from surefoot.core.signals import Side

DOUBLE_SUPPORT = 0.2  # share of a step
LEAD_IN = 0.8  # [steps] to shift the weight before the first one
_TO_SETTLE = 2  # steps after a command or a stumble, the one under way included


class PolicyClock:
    """Runs under a command, and for a few steps after a standing robot is thrown off balance.

    `phase` counts steps. The left foot swings in the even ones, and below 0 the weight shifts.
    """

    def __init__(self, steps_per_tick: float) -> None:
        self._increment, self._to_go = steps_per_tick, 0
        self.running, self.phase = False, 0.0
        self.commanded = False

    @property
    def side(self) -> Side:
        return Side(int(self.phase) % 2)

    @property
    def swing(self) -> float:
        """How far the swing is, from 0 to 1. Outside that, both feet are down."""
        if not self.running or self.phase < 0:
            return -1.0
        return (self.phase % 1 - DOUBLE_SUPPORT / 2) / (1 - DOUBLE_SUPPORT)

    @property
    def reading(self) -> tuple[float, float, float]:
        """A point that circles once in a stride, out from the centre at a start; and `running`."""
        if not self.running:
            return 0.0, 0.0, 0.0
        radius, angle = min(1 + self.phase / LEAD_IN, 1.0), math.pi * self.phase
        return radius * math.sin(angle), radius * math.cos(angle), 1.0

    def advance(self, commanded: bool, imbalance: complex, pace: float = 1.0) -> None:
        """`imbalance` is the capture point, ahead and left, on a scale where 1 calls for a step."""
        self.commanded = commanded
        falling = abs(imbalance) > 1
        if commanded or (falling and not self.running):
            self._to_go = _TO_SETTLE
        if self.running:
            before, self.phase = self.phase, self.phase + pace * self._increment
            if int(self.phase) > int(before):
                self._to_go -= 1
                self.running = commanded or falling or self._to_go > 0
        elif falling:  # it can only stand on the foot that it falls toward
            self.running, self.phase = True, float(imbalance.imag > 0)
        elif commanded:
            self.running, self.phase = True, -LEAD_IN
