"""The minimum-jerk trajectory between two states, which is a quintic polynomial."""

from typing import TypeVar

from surefoot.core.compiled import compiled

T = TypeVar("T", float, complex)
Motion = tuple[T, T, T]  # position, velocity, acceleration
PlanarMotion = tuple[complex, complex, complex]


@compiled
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
