"""The CoM's path by the divergent component of motion (DCM)."""

import math

import numpy as np
from scipy.signal import lfilter

from surefoot.signals import GaitStatus, Phase, Points, Span


def lag(signal: Points, start: complex, rate: float, period: float) -> Points:
    """Solve ẏ = rate·(signal − y) from y = start, exactly for a signal linear between samples."""
    decay = math.exp(-rate * period)
    mean_decay = (1 - decay) / (rate * period)
    b, a = (1 - mean_decay, mean_decay - decay), (1, -decay)
    return lfilter(b, a, signal, zi=[start - b[0] * signal[0]])[0]


class DcmPlanner:
    """Splits the pendulum into ξ̇ = ω(ξ − z), stable backward in time, and ċ = ω(ξ − c).

    ξ is integrated back from rest at the end of the horizon, which need not bring it to the
    present DCM. A smooth bump on the ZMP, over before the next lift-off, closes the gap. That bump
    is also what sets a standing robot in motion.
    """

    def __init__(self, omega: float, period: float) -> None:
        self._omega, self._period = omega, period

    def solve(
        self, zmp: Points, origin: GaitStatus, spans: tuple[Span, ...]
    ) -> tuple[Points, Points, Points]:
        """Return samples of the CoM, the DCM and the ZMP that realises them."""
        lift_off = next(span.end for span in spans if span.phase is not Phase.SINGLE_SUPPORT)
        progress = np.minimum(np.arange(len(zmp)) * self._period / lift_off, 1.0)
        bump = 4 * progress * (1 - progress)
        dcm, dcm_per_bump = self._backward(zmp), self._backward(bump)
        size = (origin.dcm - dcm[0]) / dcm_per_bump[0]
        dcm, zmp = dcm + size * dcm_per_bump, zmp + size * bump
        return lag(dcm, origin.com, self._omega, self._period), dcm, zmp

    def follow(self, zmp: Points, com: complex) -> tuple[Points, Points]:
        """Return the CoM and the DCM that come to rest under this ZMP, wherever the DCM starts."""
        dcm = self._backward(zmp)
        return lag(dcm, com, self._omega, self._period), dcm

    def _backward(self, zmp: Points) -> Points:
        return lag(zmp[::-1], zmp[-1], self._omega, self._period)[::-1]
