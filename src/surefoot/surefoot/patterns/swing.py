"""The path of a foot through the air."""

import cmath
import math
import operator
from typing import TypeVar

from surefoot.config import GaitConfig
from surefoot.model.reach import Reach
from surefoot.model.style import CRUISE, Style
from surefoot.poses import Pitch, Pose, heading, wrap
from surefoot.signals import Side

T = TypeVar("T", float, complex)
Motion = tuple[T, T, T]  # position, velocity, acceleration
_EASY, _FIRM = 0.1, 8.0
_NEAR = 0.15  # share of a swing; so near a waypoint, steering for it would only jerk the foot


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

    The path is that of the sole's centre, which a pitch about toe or heel raises.
    """

    def __init__(self, start: Pose, pitch: Pitch, style: Style, gait: GaitConfig) -> None:
        self._toe, self._gait, self._lift = style.robot.sole_corner.real, gait, style.swing_height
        (ahead, self._raised), axis = _pitched(pitch, self._toe), heading(start.yaw)
        self._xy: Motion[complex] = start.xy + axis * ahead[0], axis * ahead[1], axis * ahead[2]
        self._z: Motion[float] = start.z, 0.0, 0.0
        self._yaw: Motion[float] = start.yaw, 0.0, 0.0
        self._start, self._elapsed = start, 0.0
        self._duration = (1 - gait.double_support) * gait.step_time
        self._planned: tuple[complex, float] | None = None  # the way to go, and the time for it

    def advance(
        self, landing: Pose, pitch: float, remaining: float, dt: float
    ) -> tuple[Pose, Pose, Pose]:
        """Move on by `dt`, toward a landing that is due `remaining` seconds before that move.

        Returns the foot's pose, velocity and acceleration.
        """
        yaw = self._yaw[0] + wrap(landing.yaw - self._yaw[0])
        behind = self._toe * (1 - math.cos(pitch)) * heading(yaw)
        self._xy = self._advance_level(landing.xy - behind, remaining, dt)
        self._z = self._advance_height(landing.z, remaining, dt)
        raised = -self._toe * math.sin(pitch), 0.0, 0.0
        self._raised = quintic(self._raised, raised, remaining, dt)
        self._yaw = quintic(self._yaw, (yaw, 0.0, 0.0), remaining, dt)
        self._elapsed += dt
        heights = map(operator.add, self._z, self._raised)
        pose, velocity, acceleration = map(Pose, self._xy, heights, self._yaw)
        return pose, velocity, acceleration

    def _advance_level(self, landing: complex, remaining: float, dt: float) -> Motion[complex]:
        """A step that goes as planned passes its middle slowly, to spare the hip's top speed."""
        way, total = landing - self._start.xy, self._elapsed + remaining
        self._planned = planned_way, planned_time = self._planned or (way, total)
        on_plan = abs(way * planned_time - planned_way * total) < 0.1 * abs(way) * total
        if on_plan and (to_middle := total / 2 - self._elapsed) > _NEAR * total:
            middle = self._start.xy + way / 2, CRUISE * way / total, 0j
            return quintic(self._xy, middle, to_middle, dt)
        return quintic(self._xy, (landing, 0j, 0j), remaining, dt)

    def _advance_height(self, ground: float, remaining: float, dt: float) -> Motion[float]:
        """Head for the apex in the first half of the swing, and for the ground in the second."""
        haste = max(1 - (self._elapsed + remaining) / self._duration - _EASY, 0.0)
        firmness = 1 + _FIRM * haste
        speed = firmness * self._gait.touchdown_speed
        if remaining <= 0:
            return self._z[0] - speed * dt, -speed, 0.0
        total = self._elapsed + remaining
        rising = total / 2 - self._elapsed
        if rising < _NEAR * total:
            touchdown = ground - firmness * self._gait.touchdown_depth, -speed, 0.0
            return quintic(self._z, touchdown, remaining, dt)
        lift = self._lift * min(total / self._duration, 1.0)
        apex = max(self._start.z, ground) + lift, 0.0, -20 * lift / total**2
        return quintic(self._z, apex, rising, dt)


def around(
    motion: tuple[Pose, Pose, Pose], side: Side, stance: Pose, reach: Reach
) -> tuple[Pose, Pose, Pose]:
    """Lead a foot around the standing one, on its way to a step across or back from one."""
    axis, yaw = heading(stance.yaw), motion[0].yaw - stance.yaw
    place = side.outward((motion[0].xy - stance.xy) / axis)
    least, slope, curvature = reach.detour(place.real, yaw)
    if place.imag >= least:
        return motion
    speed, change = (motion[1].xy / axis).real, (motion[2].xy / axis).real
    level = (
        stance.xy + axis * side.outward(complex(place.real, least)),
        axis * side.outward(complex(speed, slope * speed)),
        axis * side.outward(complex(change, slope * change + curvature * speed**2)),
    )
    pose, velocity, acceleration = (m._replace(xy=xy) for m, xy in zip(motion, level, strict=True))
    return pose, velocity, acceleration


def _pitched(pitch: Pitch, toe: float) -> tuple[Motion[float], Motion[float]]:
    """Return how a sole's centre moves ahead and up, as it turns about its toe edge."""
    angle, rate, acceleration = pitch
    arm = -toe * cmath.rect(1.0, -angle)  # from the edge: ahead + i·up
    at, velocity, change = toe + arm, -1j * rate * arm, -(rate**2 + 1j * acceleration) * arm
    return (at.real, velocity.real, change.real), (at.imag, velocity.imag, change.imag)
