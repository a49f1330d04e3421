"""Damping the sway of a load with the trunk, as a waiter does with a tray."""

import math

from surefoot.core.compiled import Struct, compiled
from surefoot.core.signals import GRAVITY, Triple
from surefoot.robot.model.robot import Robot

# [1/ω]
_GAIN = 3.6  # the lean, over the speed in leg lengths at which the load moves the CoM
_SLOW, _QUICK = 1.1, 0.35  # of the two filters that give that speed
_MOST = 0.15  # [rad]


class SwayDamper(Struct):
    """A tilt θ accelerates a loose load by g·θ, so a lean against its motion takes energy out.

    Otherwise the trunk gives way to the load's moment, and the load runs further. A load that
    rests asks for no lean. It is only fore and aft: sideways, a step needs all of the hips' roll.
    """

    _most: float
    _unit: float
    _step: float
    _mean: float
    _lead: float

    def __init__(self, robot: Robot, period: float, most: float) -> None:
        self._most = min(most, _MOST)
        self._unit = robot.weight / GRAVITY * robot.leg_length
        self._step = robot.omega * period
        self._mean = math.nan

    @compiled
    def lean(self, payload: Triple) -> float:
        """Return the forward lean [rad], given the payload as estimated in this tick."""
        shift = payload[1] / self._unit
        mean = shift if math.isnan(self._mean) else self._mean
        self._mean = mean + self._step / _SLOW * (shift - mean)
        self._lead += self._step / _QUICK * (shift - self._mean - self._lead)
        return min(max(-_GAIN * self._lead / _SLOW, -self._most), self._most)
