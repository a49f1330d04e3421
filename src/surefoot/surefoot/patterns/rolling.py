"""The parts of a gait that leave the ground plane: the feet's pitch and the CoM's height."""

import math

from surefoot.model.style import Style
from surefoot.patterns.swing import Motion, quintic
from surefoot.poses import Pitch, Pitches
from surefoot.signals import Side

_SETTLING = 0.6  # share of a step over which the CoM's height is led to a new one


class Rockers:
    """Pitches each foot smoothly toward its latest aim. In a rolling step that gives five phases:

    centre          flat, with the ZMP about the middle of the sole
    toward the toe  flat, as the ZMP moves forward
    toe-off         from the other foot's touchdown, the heel rises about the toe edge
    heel ready      in the air, the toes come up
    heel strike     the sole comes down about its heel edge
    """

    def __init__(self) -> None:
        self.pitches: Pitches = Pitch(), Pitch()
        self._aims = [(0.0, 0.0), (0.0, 0.0)]  # an angle, and the time left to reach it

    def aim(self, side: Side, angle: float, duration: float) -> None:
        self._aims[side] = angle, duration

    def advance(self, dt: float) -> None:
        self.pitches = self._advance(0, dt), self._advance(1, dt)

    def _advance(self, side: int, dt: float) -> Pitch:
        pitch, (angle, left) = self.pitches[side], self._aims[side]
        if not angle and not any(pitch):
            return pitch
        self._aims[side] = angle, left - dt
        return Pitch(*quintic(pitch, (angle, 0.0, 0.0), left, dt))


class Vault:
    """The CoM's height: a cosine that peaks in mid-stance, about a mean that suits the stride."""

    def __init__(self, height: float, step_time: float) -> None:
        self._mean: Motion[float] = height, 0.0, 0.0
        self._bob, self._rate, self._horizon = 0.0, math.tau / step_time, _SETTLING * step_time

    def advance(self, style: Style, stride: float, since_peak: float, dt: float) -> Motion[float]:
        mean, bob = style.com_height(stride)
        self._mean = height, climb, lift = quintic(self._mean, (mean, 0.0, 0.0), self._horizon, dt)
        self._bob += min(3 * dt / self._horizon, 1.0) * (bob - self._bob)
        rate = self._rate
        up, down = self._bob * math.cos(rate * since_peak), self._bob * math.sin(rate * since_peak)
        return height + up, climb - rate * down, lift - rate * rate * up
