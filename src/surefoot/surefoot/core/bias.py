"""The steady part of a signal in the plane."""

from surefoot.core.poses import beyond

_RATE = 0.05  # [ω]


class Bias:
    """What a tilted IMU and wrong zeros add to a lean: its mean at first, and then a slow filter.

    Both are fixed to the robot, so the signal is given forward and leftward.
    """

    def __init__(self, omega: float, most: float) -> None:
        self._rate, self._most = _RATE * omega, most
        self.reset()

    def reset(self) -> None:
        self._value, self._age = 0j, 0.0

    def remove(self, signal: complex, dt: float) -> complex:
        """Learn from a sample, and return it less the bias."""
        self._age += dt
        self._value += dt * max(self._rate, 1 / (self._age or 1)) * (signal - self._value)
        self._value -= beyond(self._value, self._most)
        return signal - self._value
