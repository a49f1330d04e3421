"""A disturbance observer on the DCM, which notices a push while it lasts."""

import math

from surefoot.core.signals import GRAVITY, State

_FILTER = 0.015  # [s]
_UNMODELLED = 0.14  # [weight] the force that ordinary walking leaves unexplained
_STANDS_OUT = 4.5  # factor on the mean of that force, where noise or rattling gears make it more
_USUAL_FILTER = 1.0  # [s]


class PushObserver:
    """Low-passes w in ξ̇ = ω(ξ − z) + w. A horizontal force F on the mass m gives w = F/(m·ω).

    One that `habituates` takes the usual size of w for noise. That does not suit feet which cannot
    hold the ZMP where it is asked for: their w is real, and every step has to answer it.
    """

    def __init__(self, omega: float, habituates: bool = True) -> None:
        self._stands_out = _STANDS_OUT * habituates
        self._omega, self._least = omega, _UNMODELLED * GRAVITY / omega
        self._drift, self._usual = 0j, 0.0
        self._last: tuple[State, complex] | None = None

    @property
    def drift(self) -> complex:
        """The part of w that stands out from ordinary walking [m/s]."""
        return self._drift * (1 - self._dead_zone / max(abs(self._drift), self._dead_zone))

    @property
    def _dead_zone(self) -> float:
        return max(self._least, self._stands_out * self._usual)

    def update(self, state: State, zmp: complex) -> None:
        """Take this tick's state, and the ZMP that is asked for until the next."""
        if self._last:
            before, last_zmp = self._last
            dt = state.time - before.time
            drift = (state.dcm - before.dcm) / dt - self._omega * (before.dcm - last_zmp)
            self._drift += -math.expm1(-dt / _FILTER) * (drift - self._drift)
            ordinary = min(abs(self._drift), self._dead_zone)
            self._usual += -math.expm1(-dt / _USUAL_FILTER) * (ordinary - self._usual)
        self._last = state, zmp
