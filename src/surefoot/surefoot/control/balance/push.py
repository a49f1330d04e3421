"""A disturbance observer on the DCM, which notices a push while it lasts."""

import math

from surefoot.core.compiled import Struct, compiled
from surefoot.core.signals import GRAVITY

_FILTER = 0.015  # [s]
_LONGEST = 0.3  # [s] between two samples; after a run, the last one tells nothing
_UNMODELLED = 0.14  # [weight] the force that ordinary walking leaves unexplained
_STANDS_OUT = 4.5  # factor on the mean of that force, where noise or rattling gears make it more
_USUAL_FILTER = 1.0  # [s]


class PushObserver(Struct):
    """Low-passes w in ξ̇ = ω(ξ − z) + w. A horizontal force F on the mass m gives w = F/(m·ω).

    One that `habituates` takes the usual size of w for noise. That does not suit feet which cannot
    hold the ZMP where it is asked for: their w is real, and every step has to answer it.
    """

    _stands_out: float
    _omega: float
    _least: float
    _drift: complex
    _usual: float
    _last: tuple[float, complex, complex]  # time, DCM and ZMP

    def __init__(self, omega: float, habituates: bool = True) -> None:
        self._stands_out = _STANDS_OUT * habituates
        self._omega, self._least = omega, _UNMODELLED * GRAVITY / omega
        self._last = math.inf, 0j, 0j

    @compiled
    def drift(self) -> complex:
        """Return the part of w that stands out from ordinary walking [m/s]."""
        return self._drift * (1 - self._dead_zone() / max(abs(self._drift), self._dead_zone()))

    @compiled
    def update(self, time: float, dcm: complex, zmp: complex) -> None:
        """Take this tick's DCM, and the ZMP that is asked for until the next."""
        (before, last_dcm, last_zmp), self._last = self._last, (time, dcm, zmp)
        dt = time - before
        if dt > _LONGEST:
            self._drift = 0j
        elif dt > 0:
            drift = (dcm - last_dcm) / dt - self._omega * (last_dcm - last_zmp)
            self._drift += -math.expm1(-dt / _FILTER) * (drift - self._drift)
            ordinary = min(abs(self._drift), self._dead_zone())
            self._usual += -math.expm1(-dt / _USUAL_FILTER) * (ordinary - self._usual)

    @compiled
    def _dead_zone(self) -> float:
        return max(self._least, self._stands_out * self._usual)
