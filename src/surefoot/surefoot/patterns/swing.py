"""The path of a foot through the air."""

from typing import TypeVar

from surefoot.config import GaitConfig
from surefoot.poses import Pose, wrap

T = TypeVar("T", float, complex)
Motion = tuple[T, T, T]  # position, velocity, acceleration


def quintic(now: Motion[T], end: Motion[T], duration: float, dt: float) -> Motion[T]:
    """Advance by `dt` on the path of least jerk from `now` to `end`."""
    (p, v, a), t = now, duration
    if dt >= t:
        return end[0] + end[1] * (dt - t), end[1], end[2]
    # What coasting at constant acceleration would leave to be done.
    dp, dv, da = end[0] - p - v * t - a * t * t / 2, (end[1] - v - a * t) * t, (end[2] - a) * t * t
    s = dt / t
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

    def __init__(self, start: Pose, duration: float, gait: GaitConfig) -> None:
        self._xy: Motion[complex] = start.xy, 0j, 0j
        self._z: Motion[float] = start.z, 0.0, 0.0
        self._yaw: Motion[float] = start.yaw, 0.0, 0.0
        self._start_height, self._duration, self._gait = start.z, duration, gait
        self._elapsed = 0.0

    def advance(self, landing: Pose, remaining: float, dt: float) -> tuple[Pose, Pose, Pose]:
        """Move on by `dt`, toward a landing that is due `remaining` seconds before that move.

        Returns the foot's pose, velocity and acceleration.
        """
        yaw = self._yaw[0] + wrap(landing.yaw - self._yaw[0])
        self._xy = quintic(self._xy, (landing.xy, 0j, 0j), remaining, dt)
        self._z = self._advance_height(landing.z, remaining, dt)
        self._yaw = quintic(self._yaw, (yaw, 0.0, 0.0), remaining, dt)
        self._elapsed += dt
        pose, velocity, acceleration = map(Pose, self._xy, self._z, self._yaw)
        return pose, velocity, acceleration

    def _advance_height(self, ground: float, remaining: float, dt: float) -> Motion[float]:
        """Head for the apex in the first half of the swing, and for the ground in the second."""
        if remaining <= 0:
            speed = self._gait.touchdown_speed
            return self._z[0] - speed * dt, -speed, 0.0
        total = self._elapsed + remaining
        rising = total / 2 - self._elapsed
        if rising < 0.15 * total:  # so near the apex, steering for it would only jerk the foot
            touchdown = ground - self._gait.touchdown_depth, -self._gait.touchdown_speed, 0.0
            return quintic(self._z, touchdown, remaining, dt)
        lift = self._gait.swing_height * min(total / self._duration, 1.0)
        apex = max(self._start_height, ground) + lift, 0.0, -20 * lift / total**2
        return quintic(self._z, apex, rising, dt)
