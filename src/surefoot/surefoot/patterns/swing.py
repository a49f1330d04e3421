"""The path of a foot through the air."""

import numpy as np

from surefoot.config import GaitConfig
from surefoot.poses import wrap
from surefoot.signals import Array

Motion = tuple[float, float, float]  # position, velocity, acceleration


def quintic(now: Motion, end: Motion, duration: float, dt: float) -> Motion:
    """Advance by `dt` on the path of least jerk from `now` to `end`."""
    (p, v, a), T = now, duration
    if dt >= T:
        return end[0] + end[1] * (dt - T), end[1], end[2]
    # What coasting at constant acceleration would leave to be done.
    dp, dv, da = end[0] - p - v * T - a * T * T / 2, (end[1] - v - a * T) * T, (end[2] - a) * T * T
    s = dt / T
    c3 = (10 * dp - 4 * dv + da / 2) * s**3
    c4 = (-15 * dp + 7 * dv - da) * s**4
    c5 = (6 * dp - 3 * dv + da / 2) * s**5
    return (
        p + v * dt + a * dt * dt / 2 + c3 + c4 + c5,
        v + a * dt + (3 * c3 + 4 * c4 + 5 * c5) / dt,
        a + (6 * c3 + 12 * c4 + 20 * c5) / dt**2,
    )


class SwingPath:
    """Quintics in x, y, z and yaw, begun afresh on every tick from where the last one left off.

    So the path stays continuous in acceleration however the landing's place and time change.
    The foot crosses its apex at speed and accelerating downward. It meets the ground at the
    touchdown speed, and keeps that speed if the ground is not there yet.
    """

    def __init__(self, start: Array, duration: float, gait: GaitConfig) -> None:
        self._axes: list[Motion] = [(position, 0.0, 0.0) for position in start.tolist()]
        self._start_height = self._axes[2][0]
        self._duration, self._gait = duration, gait
        self._elapsed = 0.0

    @property
    def motion(self) -> Array:
        """Rows of pose, velocity and acceleration."""
        return np.array(self._axes).T

    def advance(self, landing: Array, remaining: float, dt: float) -> None:
        """Move on by `dt`, toward a landing that is due `remaining` seconds before that move."""
        x, y, z, yaw = landing.tolist()
        now = self._axes
        yaw = now[3][0] + wrap(yaw - now[3][0])
        self._axes = [
            quintic(now[0], (x, 0.0, 0.0), remaining, dt),
            quintic(now[1], (y, 0.0, 0.0), remaining, dt),
            self._advance_height(z, remaining, dt),
            quintic(now[3], (yaw, 0.0, 0.0), remaining, dt),
        ]
        self._elapsed += dt

    def _advance_height(self, ground: float, remaining: float, dt: float) -> Motion:
        """Head for the apex in the first half of the swing, and for the ground in the second."""
        total = self._elapsed + remaining
        rising = total / 2 - self._elapsed
        if rising < 0.15 * total:  # so near the apex, steering for it would only jerk the foot
            return quintic(self._axes[2], (ground, -self._gait.touchdown_speed, 0.0), remaining, dt)
        lift = self._gait.swing_height * min(total / self._duration, 1.0)
        apex = max(self._start_height, ground) + lift, 0.0, -20 * lift / total**2
        return quintic(self._axes[2], apex, rising, dt)
