"""The hip strategy: the upper body as the flywheel of Pratt et al. (2006)."""

import math

from surefoot.core.compiled import Struct, compiled

_FULL = 0.03  # [leg lengths] by which the ZMP falls short, for the greatest lean
_RETURN = 2.0  # [1/ω] time constant of the way back, which gives the gain away again


class Lean(Struct):
    """With the angular momentum k about the CoM, ξ̇ = ω(ξ − z) − k/(m·h).

    So turning a part of inertia I through an angle θ takes I·θ/(m·h) off the DCM, for as long as
    it stays turned. By the time that it comes back, a step has been taken. The paper turns its
    flywheel at the torque limit; here θ is asked for, in proportion to what the ZMP cannot hold.
    """

    _most: float
    _full: float
    _decay: float
    _lean: complex

    def __init__(self, most: float, leg_length: float, omega: float, period: float) -> None:
        self._most, self._full = most, _FULL * leg_length
        self._decay, self._lean = math.exp(-omega * period / _RETURN), 0j

    @compiled
    def update(self, shortfall: complex) -> complex:
        """Return the lean [rad], given how far outside the support the ZMP would have to be."""
        wanted = self._most * shortfall / max(abs(shortfall), self._full)
        held = self._decay * self._lean
        self._lean = wanted if abs(wanted) > abs(held) else held
        return self._lean
