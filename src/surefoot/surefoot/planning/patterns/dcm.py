"""The CoM's path by the divergent component of motion (DCM), after Englsberger et al. (2013)."""

import math

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.signals import Pendulum, Points
from surefoot.planning.patterns.generator import Horizon, PatternGenerator


def lag(signal: Points, start: complex, rate: float, period: float) -> Points:
    """Solve ẏ = rate·(signal − y) from y = start, exactly for a signal linear between samples."""
    path = np.array(signal, complex)
    _lag(path, complex(start), *lag_weights(rate * period))
    return path


def lag_weights(span: float) -> tuple[float, float, float]:
    """Return those of y and the signal before, and of the signal after so many time constants."""
    decay, mean_decay = math.exp(-span), -math.expm1(-span) / span
    return decay, mean_decay - decay, 1 - mean_decay


@compiled
def _lag(path: Points, start: complex, own: float, earlier: float, later: float) -> None:
    before, path[0] = path[0], start
    for i in range(1, len(path)):
        before, path[i] = path[i], own * path[i - 1] + earlier * before + later * path[i]


class DcmGenerator(PatternGenerator):
    """Splits the pendulum into ξ̇ = ω(ξ − z), stable backward in time, and ċ = ω(ξ − c).

    As in the paper, ξ is integrated back from rest at the end of the horizon, but under a ZMP that
    moves within each step. That need not bring ξ to the present DCM, so a smooth bump on the ZMP,
    over before the next lift-off, closes the gap. The bump also sets a standing robot in motion.
    """

    def generate(self, start: Pendulum, horizon: Horizon) -> tuple[Points, Points, Points]:
        omega, period, zmp = self.omega, self.period, horizon.zmp
        progress = np.minimum(np.arange(len(zmp)) * period / horizon.lift_off, 1.0)
        bump = 4 * progress * (1 - progress)
        dcm, dcm_per_bump = _backward(zmp, omega, period), _backward(bump, omega, period)
        size = (start.dcm - dcm[0]) / dcm_per_bump[0]
        dcm, zmp = dcm + size * dcm_per_bump, zmp + size * bump
        return lag(dcm, start.com, omega, period), dcm, zmp


def come_to_rest(zmp: Points, com: complex, omega: float, period: float) -> tuple[Points, Points]:
    """Return the CoM and the DCM that come to rest under this ZMP, wherever the DCM starts."""
    dcm = _backward(zmp, omega, period)
    return lag(dcm, com, omega, period), dcm


def _backward(zmp: Points, omega: float, period: float) -> Points:
    return lag(zmp[::-1], zmp[-1], omega, period)[::-1]
