"""The swing foot's trajectory."""

import cmath
import math

from surefoot.core.compiled import Struct, compiled, entry
from surefoot.core.poses import Feet, Pitch, Pose, heading, outward, wrap
from surefoot.core.signals import STEEP, Footstep, Side, Triple
from surefoot.planning.patterns.quintic import Motion, PlanarMotion, T, quintic
from surefoot.planning.patterns.shape import SwingShape
from surefoot.planning.primitives.spring import LEAST_JERK
from surefoot.robot.model.gait_shape import GaitShape, passage
from surefoot.robot.model.reach import Reach
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.planning import GaitConfig

# Shares of a swing.
_NEAR = 0.15  # so near a waypoint, steering for it would only jerk the foot
_EASY = 0.1  # may be cut, and the touchdown is still soft
_FIRMNESS = 10.0  # factor on the touchdown's speed and depth, for each whole swing cut beyond that
_ON_PLAN = 0.1  # share by which a step's mean velocity may change
_SEEKING = 5.0  # [m/s²] with which a foot speeds up, when the ground is not where it should be
_GRACE = 0.02  # [s] of lateness before that
_MOST_SEEKING = 0.6  # [m/s]
_CAREFUL = 1.5  # share of the touchdown speed, added on uneven ground that is not mapped


class SwingPath(Struct):
    """Quintics in x, y, z and yaw, begun afresh on every tick from where the last one left off.

    So the path stays continuous in acceleration however the landing's place and time change.
    The foot crosses its apex at speed and accelerating downward. It meets the ground at the
    touchdown speed, and descends ever faster if the ground is not there yet.

    The path is that of the sole's centre, or in a rolling step that of the ankle. It leads around
    the standing foot, on the way to a step across that or back from one. To clear an edge, it
    rises before it moves on, or is above its landing before it comes down. On a mapped slope
    the lift counts from the ground under the foot. A `SwingShape` is laid over all this, and takes
    its share of the lift.
    """

    usual: float  # [s] for such a swing
    leisure: float  # [s] by which that is longer than in place
    _reach: Reach
    _shape: SwingShape
    _toe: float
    _depth: float
    _side: Side
    _edges: tuple[float, float]
    _climb: float  # [m] along a slope
    _speed: float
    _lift: float
    _waypoint: Triple
    _apex: float
    _ankle: complex  # the point that follows the path, from the sole's centre as ahead + i·up
    _from: complex
    _waiting: float
    _early: float
    _start: Pose
    _stance: Pose
    _elapsed: float
    _pace: complex  # the mean velocity, as first planned, or NaN
    _xy: PlanarMotion
    _slope: PlanarMotion
    _z: Triple
    _yaw: Triple
    _raised: Triple

    def __init__(self, robot: Robot, gait: GaitConfig) -> None:
        self._reach, self._shape = Reach(robot, gait.extra_clearance), SwingShape(gait)
        self._gait, self._toe, self._depth = gait, robot.sole_corner.real, gait.touchdown_depth
        x, _, z = robot.ankle_in_sole(0, robot.legs[0].ankle)
        self._joint = complex(x, z)

    def start(self, step: Footstep, feet: Feet, pitch: Pitch, gait_shape: GaitShape) -> None:
        self._shape.start(step, gait_shape)
        share, start = self._shape.share, feet[step.side]
        self._speed = self._gait.touchdown_speed * (1 + _CAREFUL * step.care * (not step.mapped))
        self._lift = (1 - share) * gait_shape.swing_height
        phase, way, pace = (
            a + share * (b - a)
            for a, b in zip(gait_shape.waypoint, (0.5, 0.5, LEAST_JERK), strict=True)
        )
        self._waypoint = phase, way, pace
        self._ankle, self._apex = (1 - share) * gait_shape.flowing * self._joint, gait_shape.apex
        self.usual = usual = gait_shape.swing_time
        in_place = (1 - self._gait.double_support) * self._gait.step_time
        self.leisure = max(usual / step.stretch - in_place, 0.0)
        parts = passage(abs(step.pose.xy - start.xy), step.edges)
        self._waiting, _, self._early = (usual * part / sum(parts) for part in parts)
        self._climb = _climb(start, step)
        self._lift_off(step.side, feet, pitch, step.edges)

    @entry
    def _lift_off(self, side: Side, feet: Feet, pitch: Pitch, edges: tuple[float, float]) -> None:
        start, (ahead, self._raised) = feet[side], pivoted(pitch, self._ankle - self._toe)
        self._side, self._edges, self._start, self._stance = side, edges, start, feet[1 - side]
        axis, self._elapsed, self._pace = heading(start.yaw), 0.0, complex(math.nan)
        self._xy = start.xy + axis * ahead[0], axis * ahead[1], axis * ahead[2]
        self._from = self._xy[0]
        self._z, self._yaw = (start.z, 0.0, 0.0), (start.yaw, 0.0, 0.0)
        self._slope = start.slope, 0j, 0j

    @compiled
    def advance(
        self, landing: Pose, pitch: Pitch, strike: float, on_toe: bool, remaining: float, dt: float
    ) -> tuple[Pose, Pose, Pose]:
        """Move on by `dt`, toward a landing that is due `remaining` seconds before that move.

        `pitch` is the foot's now, and `strike` the one to land with. While it is `on_toe`, that
        stays on the path. Returns the foot's pose, velocity and acceleration.
        """
        yaw, centre = self._yaw[0] + wrap(landing.yaw - self._yaw[0]), landing.xy
        back, raised = pivoted(Pitch(strike, 0.0, 0.0), self._ankle + self._toe)
        centre += back[0] * heading(yaw)
        if on_toe:
            self._raised = pivoted(pitch, self._ankle - self._toe)[1]
        elif strike or self._raised[0]:
            self._raised = quintic(self._raised, raised, remaining, dt)
        travel = max(remaining - self._early, min(remaining, _NEAR * self.usual))
        if self._elapsed < self._waiting:
            self._xy = quintic(self._xy, (self._start.xy, 0j, 0j), travel, dt)
        else:
            self._xy = self._advance_level(centre, travel, dt)
            self._yaw = quintic(self._yaw, (yaw, 0.0, 0.0), travel, dt)
        if landing.slope or self._slope[0]:
            self._slope = quintic(self._slope, (landing.slope, 0j, 0j), travel, dt)
        self._z = self._advance_height(landing.z, remaining, dt)
        xy, z, up, yaws, slope = self._xy, self._z, self._raised, self._yaw, self._slope
        if self._shape.share:
            height = min((self._elapsed + remaining) / self.usual, 1.0)
            ahead, above = self._shape.advance(centre - self._start.xy, height, remaining, dt)
            xy, z = _sum(xy, ahead), _sum(z, above)
        self._elapsed += dt
        if self._ankle != 0:
            (along, down), axis = pivoted(pitch, -self._ankle), heading(yaws[0])
            xy, up = _sum(xy, (axis * along[0], axis * along[1], axis * along[2])), _sum(up, down)
        xy = self._around(xy)
        return (
            Pose(xy[0], z[0] + up[0], yaws[0], slope[0]),
            Pose(xy[1], z[1] + up[1], yaws[1], slope[1]),
            Pose(xy[2], z[2] + up[2], yaws[2], slope[2]),
        )

    @compiled
    def _advance_level(self, landing: complex, remaining: float, dt: float) -> Motion[complex]:
        """A step that goes as planned passes a waypoint, which spares the hip speed and work."""
        way, elapsed = landing - self._start.xy, self._elapsed - self._waiting
        total = elapsed + remaining
        self._pace = way / total if cmath.isnan(self._pace) else self._pace
        on_plan = abs(way - self._pace * total) < _ON_PLAN * abs(way)
        phase, share, speed = self._waypoint
        to_waypoint = phase * total - elapsed
        if on_plan and to_waypoint > _NEAR * (1 - phase) * 2 * total:
            waypoint = self._from + share * (landing - self._from), speed * way / total, 0j
            return quintic(self._xy, waypoint, to_waypoint, dt)
        return quintic(self._xy, (landing, 0j, 0j), remaining, dt)

    @compiled
    def _advance_height(self, ground: float, remaining: float, dt: float) -> Motion[float]:
        """Head for the apex in the first half of the swing, and for the ground in the second.

        A hurried foot lags its path, and has to be down in time all the more. So it lands firmly.
        """
        total = self._elapsed + remaining
        rising = self._apex * total + (self._waiting - self._early) / 2 - self._elapsed
        if rising >= _NEAR * total:
            lift = self._lift * min(total / self.usual, 1.0)
            edge = max(self._start.z + self._edges[0], ground + self._edges[1])
            below = edge - abs(self._climb) / 2
            apex = below + lift, LEAST_JERK * self._climb / total, -20 * lift / total**2
            return quintic(self._z, apex, rising, dt)
        firmness = 1 + _FIRMNESS * max(1 - total / self.usual - _EASY, 0.0)
        depth, speed = firmness * self._depth, firmness * self._speed
        if remaining <= 0:
            speed += min(_SEEKING * max(-remaining - _GRACE, 0.0), _MOST_SEEKING)
            return self._z[0] - speed * dt, -speed, 0.0
        return quintic(self._z, (ground - depth, -speed, 0.0), remaining, dt)

    @compiled
    def _around(self, motion: Motion[complex]) -> Motion[complex]:
        (xy, velocity, acceleration), axis, side = motion, heading(self._stance.yaw), self._side
        place = outward(side, (xy - self._stance.xy) / axis)
        least, slope, curvature = self._reach.detour(place.real, self._yaw[0] - self._stance.yaw)
        if place.imag >= least:
            return motion
        speed, change = (velocity / axis).real, (acceleration / axis).real
        return (
            self._stance.xy + axis * outward(side, complex(place.real, least)),
            axis * outward(side, complex(speed, slope * speed)),
            axis * outward(side, complex(change, slope * change + curvature * speed**2)),
        )


@compiled
def _sum(a: Motion[T], b: Motion[T]) -> Motion[T]:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@compiled
def pivoted(pitch: Pitch, arm: complex) -> tuple[Motion[float], Motion[float]]:
    """Return how a point moves ahead and up, as a foot pitches about another.

    The `arm` leads from that pivot to the point of a flat foot, as ahead + i·up.
    """
    angle, rate, acceleration = pitch
    turned = arm * cmath.rect(1.0, -angle)
    at, velocity = turned - arm, -1j * rate * turned
    change = -(rate**2 + 1j * acceleration) * turned
    return (at.real, velocity.real, change.real), (at.imag, velocity.imag, change.imag)


def _climb(start: Pose, step: Footstep) -> float:
    """Return the rise of a step along a slope, or 0 if the ground may lie above its chord."""
    rise = step.pose.z - start.z
    over_a_crest = rise < 0 and abs(step.pose.slope - start.slope) > STEEP
    return rise if step.steep and not any(step.edges) and not over_a_crest else 0.0
