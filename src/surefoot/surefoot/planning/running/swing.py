"""The way of a foot through the air in a run."""

from surefoot.core.compiled import Struct, compiled
from surefoot.core.poses import Pitch, Pose, dot, heading, outward, wrap
from surefoot.core.signals import GRAVITY, Side, Triple
from surefoot.planning.patterns.quintic import Motion, PlanarMotion, T
from surefoot.planning.patterns.swing import pivoted
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.run_shape import APEX, CRUISE, LATE, LEVEL, SKIM, TRAILED, RunShape

_NEAR = 0.08  # share of a swing; so near a waypoint, steering for it would only jerk the foot
_CLEARANCE, _DEPTH = 0.04, 0.004  # [leg lengths] beside the other leg, and below the ground
_TOUCHDOWN = 0.155  # [leg lengths × ω] of descent
_SEEKING = 1.2 * GRAVITY  # with which a foot that is late speeds up; the body falls too
_STOPPING = 0.02  # [s] in which it then stops moving ahead


class RunningSwing(Struct):
    """Cubics, begun afresh on every tick. A cubic may start with an acceleration, so the foot
    follows the hip at once, where a quintic would leave it trailing beyond the leg's reach.

    `motion` is the sole's pose, velocity and acceleration.
    """

    motion: tuple[Pose, Pose, Pose]
    pitch: Pitch
    _side: Side
    _toe: float
    _clearance: float
    _touchdown: Triple
    _shape: RunShape
    _start: complex
    _elapsed: float
    _xy: PlanarMotion
    _slope: PlanarMotion
    _z: Triple
    _yaw: Triple

    def __init__(self, robot: Robot, side: Side) -> None:
        self._side, self._toe, leg = side, robot.sole_corner.real, robot.leg_length
        self._clearance = robot.standing.narrowest + _CLEARANCE * leg
        self._touchdown = -_DEPTH * leg, -_TOUCHDOWN * leg * robot.omega, 0.0

    @compiled
    def lift(self, foot: Pose, pitch: Pitch, shape: RunShape) -> None:
        (ahead, up), axis = pivoted(pitch, complex(-self._toe)), heading(foot.yaw)
        self._xy = foot.xy + axis * ahead[0], axis * ahead[1], 0j
        self._z = foot.z + up[0], up[1], 0.0
        self._yaw, self._slope = (foot.yaw, 0.0, 0.0), (foot.slope, 0j, 0j)
        self.pitch, self._shape, self._start, self._elapsed = pitch, shape, foot.xy, 0.0

    @compiled
    def advance(
        self, landing: Pose, speed: complex, due: float, other: Pose, passing: float, dt: float
    ) -> None:
        """Move on by `dt`, toward a `landing` that is `due` so long before that move.

        The body has that `speed` by then. The foot goes by the `other` one in `passing` seconds.
        """
        total = self._elapsed + due
        near, level = _NEAR * total, max(LEVEL * total - self._elapsed, _NEAR * total)
        self._xy = self._advance_level((landing.xy, SKIM * speed, 0j), due, other, passing, dt)
        self._z = self._advance_height(landing.z, due, dt)
        angle, time = self._shape.trailing, TRAILED * total - self._elapsed
        if time <= near:
            angle, time = 0.0, level
        self.pitch = Pitch(*cubic(self.pitch[:], (angle, 0.0, 0.0), time, dt))
        yaw = self._yaw[0] + wrap(landing.yaw - self._yaw[0])
        self._yaw = cubic(self._yaw, (yaw, 0.0, 0.0), level, dt)
        self._slope = cubic(self._slope, (landing.slope, 0j, 0j), level, dt)
        self._elapsed += dt
        xy, z, yaws, slope = self._xy, self._z, self._yaw, self._slope
        self.motion = (
            Pose(xy[0], z[0], yaws[0], slope[0]),
            Pose(xy[1], z[1], yaws[1], slope[1]),
            Pose(xy[2], z[2], yaws[2], slope[2]),
        )

    @compiled
    def _advance_level(
        self, end: PlanarMotion, due: float, other: Pose, passing: float, dt: float
    ) -> PlanarMotion:
        total, way = self._elapsed + due, end[0] - self._start
        if due <= dt:
            return self._xy[0] + dt * self._xy[1], self._xy[1] / (1 + dt / _STOPPING), 0j
        if not _NEAR * total < passing < due - _NEAR * total:
            return cubic(self._xy, end, due, dt)
        place = cubic((self._start, 0j, 0j), end, total, self._elapsed + passing)[0] - LATE * way
        out = outward(self._side, 1j) * heading(other.yaw)
        place += out * max(self._clearance - dot(place - other.xy, out), 0.0)
        return cubic(self._xy, (place, CRUISE * way / total, 0j), passing, dt)

    @compiled
    def _advance_height(self, ground: float, due: float, dt: float) -> Triple:
        total, (depth, descent, _) = self._elapsed + due, self._touchdown
        rising = APEX * total - self._elapsed
        if rising > _NEAR * total:
            return cubic(self._z, (ground + self._shape.lift, 0.0, 0.0), rising, dt)
        if due > dt:
            return cubic(self._z, (ground + depth, descent, 0.0), due, dt)
        return self._z[0] + dt * self._z[1], self._z[1] - dt * _SEEKING, -_SEEKING


@compiled
def cubic(now: Motion[T], end: Motion[T], duration: float, dt: float) -> Motion[T]:
    """Advance by `dt` on the path of least acceleration from `now` to `end`."""
    p, v, t = now[0], now[1], max(duration, dt)
    dp, dv = end[0] - p - v * t, (end[1] - v) * t
    c2, c3, s = 3 * dp - dv, dv - 2 * dp, dt / t
    return (
        p + v * dt + (c2 + c3 * s) * s * s,
        v + (2 * c2 + 3 * c3 * s) * s / t,
        (2 * c2 + 6 * c3 * s) / t**2,
    )
