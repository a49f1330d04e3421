"""The steps that can follow one another on the map, and what each costs."""

import copy
import itertools
import math
from typing import NamedTuple

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.poses import Feet, Pose, Room, compose, heading, relative
from surefoot.core.signals import STEEP, Array, Footstep, Side, TerrainMap
from surefoot.planning.footsteps.footholds import (
    Foot,
    Ground,
    crampedness,
    edges,
    fit,
    lenient,
    margins,
    settle,
)
from surefoot.robot.config import Config
from surefoot.robot.model.bulk import bulk
from surefoot.robot.model.climb import WEAK_ANKLE, ankle_share, lifting_time
from surefoot.robot.model.gait_shape import APART, can_tiptoe
from surefoot.robot.model.reach import Reach
from surefoot.robot.model.robot import Robot

_NARROWER = 0.8  # share of the gait's width, since slow steps bring the CoM over each foot
# Half-axes of the ellipsoid that a step stays in. That ahead is the longest stride.
_REACH_BACK, _REACH_ASIDE = 0.55, 0.3  # [leg lengths]
_LEVEL_BACK = 0.45  # share of that reach backward, for any step but one down a stair
_GRAZE = 1.5  # [cells] by which the map errs toward a stair
_SHORT_TOE = 0.16  # [leg lengths] from the ankle; a longer one keeps the shin off a stair by itself
_REACH_UP = 1.4  # [highest stairs]
_ASIDE_CELLS = 4
_TOE_IN = 0.12  # [rad]
_IN_STRIDE = 0.87  # share of the highest stair, up to which a foot passes the other
# How much more slowly a foot rises and descends at an edge than it travels, and how much more so
# it descends if the robot cannot stand on tiptoe.
_LEISURE = 1.2, 1.5
_OVER = 1.5  # and how much longer it takes over a hurdle, where it has to do both
# Servos stop in a stall, and a fast rise or descent that resumes would unload the standing foot.
_ON_SERVOS = 3.0  # so they take an edge this many times as slowly
_LONGEST_SWING = 1.5  # [longest steps] that a foot may travel, if it clears an edge
_STAIR_STEP = 0.65  # share of the longest step, beyond which one over an edge counts as long
# A standing heel that cannot rise bends its ankle to the stop, in a long step down a high stair.
_FLAT_DESCENT, _HIGH = 0.68, 0.2  # share of the longest step, and [leg lengths]
_FLAT_DEEPEST = 0.475  # [leg lengths] and so it does if a foot passes it by more than this
_PULL_CELLS = 3  # by which such a step may give up its margin behind
_ROLLING = 1.2  # [usual strides] from which a level step rolls
_NEAR = 0.7  # [leg lengths] from between the feet, within which the next step lands
_ROOM = 0.6  # [leg lengths] the most that balance is told it may move a step
# Costs, in usual steps.
_OVERSTRIDE = 2.2  # of each usual stride by which a step is longer
_LUNGE = 3.0  # of the square of that on level ground, where it takes a deep crouch for nothing
_SLOWNESS = 0.35  # of each usual step time by which it is slower
_LONELY = 1.5  # of a foothold with no place for the other foot beside it
_CRAMPED = 0.6  # of a foothold with no margin
_AWKWARD = 3.0  # of each usual stride by which a step over an edge is long or wide
_SPLAYED = 0.9  # of each usual side-step or turn


class Legs(NamedTuple):
    """Lengths are between the soles' centres. `stride`, `sidestep` and `turn` are usual ones."""

    stride: float
    flat: float  # the longest step that flat feet take in the usual time
    long: float  # and the usual one of feet that roll, over level ground
    sidestep: float
    turn: float
    width: float
    narrowest: float
    clearance: float
    ahead: float
    down: float  # the longest step down a stair that is `high`
    high: float
    deepest: float  # the most that a foot descends in one swing
    behind: float
    aside: float
    up: float
    past: float  # the most that a foot rises or descends past the other, with one to each stair
    leisure: tuple[float, float]
    knees: float  # the least stretch of a step, over the root of its lift [1/√m]


class Steps:
    """Puts footsteps on the latest map."""

    def __init__(self, robot: Robot, config: Config, terrain: TerrainMap) -> None:
        limits, planner, leg = config.terrain, config.planner, robot.leg_length
        self.ground = Ground(
            terrain.heights,
            terrain.marks,
            complex(terrain.origin),
            float(terrain.resolution),
            robot.sole_corner,
            bulk(robot).shin,
            _GRAZE * terrain.resolution + max(bulk(robot).toe - _SHORT_TOE * leg, 0.0),
            limits.roughness,
            math.tan(math.radians(limits.max_slope_deg)),
            limits.max_rise * leg,
            here=0j,
            near=math.inf,
        )
        reach = Reach(robot, config.gait.extra_clearance)
        narrowest, usual = reach.min_width(0.0), planner.cruise * config.gait.step_time
        width = _NARROWER * robot.gait_width if robot.rolls_ankles else robot.gait_width
        leisure = _LEISURE[not can_tiptoe(robot)]
        servos = robot.walks_on_servos
        in_stride = robot.rolls_ankles and not servos and ankle_share(robot) >= WEAK_ANKLE
        slower = _ON_SERVOS if servos else 1.0
        self.legs = Legs(
            stride=usual * planner.flat_speed,
            flat=(usual if servos else config.gait.step_time) * planner.flat_speed,
            long=min(usual * planner.placed_speed, robot.longest_stride),
            sidestep=2 * usual * planner.max_sideways,
            turn=2 * usual * planner.max_yaw_rate,
            width=max(width, narrowest + limits.resolution),
            narrowest=narrowest,
            clearance=reach.clearance,
            ahead=limits.max_step * leg,
            down=limits.max_step * leg * (1.0 if can_tiptoe(robot) else _FLAT_DESCENT),
            high=_HIGH * leg,
            deepest=math.inf if can_tiptoe(robot) else _FLAT_DEEPEST * leg,
            behind=min(_REACH_BACK, limits.max_step) * leg,
            aside=_REACH_ASIDE * leg,
            up=_REACH_UP * limits.max_rise * leg,
            past=2 * _IN_STRIDE * limits.max_rise * leg * in_stride,
            leisure=(slower * _LEISURE[0] * APART[0], slower * leisure * APART[1]),
            knees=lifting_time(robot, 1.0) / config.gait.step_time,
        )
        self._step_time = config.gait.step_time
        self._room_cells = round(_ROOM * leg / terrain.resolution)
        self._near = _NEAR * leg

    def seen_from(self, here: Pose) -> "Steps":
        """Return a copy that judges footholds far from there leniently, as they are tentative."""
        steps = copy.copy(self)
        steps.ground = self.ground._replace(here=complex(here.xy), near=self._near)
        return steps

    def careful(
        self, feet: Feet, side: Side, wanted: Pose, cells: int = 1, rolls: bool = False
    ) -> Footstep | None:
        """Return a step to a foothold within so many cells of this pose, if there is any.

        It is slow and flat, unless it `rolls`, is long, and has level ground all around.
        """
        start, stance = plain(feet[side]), plain(feet[side.other])
        xy, _, yaw, _ = plain(wanted)
        exact = fit(self.ground, xy, yaw)
        feet_to_try = [(exact, 1.0 if cells else crampedness(self.ground, exact))]
        if cells:  # balance may have moved the standing foot toward it
            beside = side.outward(relative(feet[side.other], wanted).xy).imag
            xy += side.outward(1j * max(self.legs.narrowest - beside, 0.0)) * heading(stance[2])
            foot, cramped = foothold(self.ground, self.legs, side.sign, xy, yaw, cells)
            feet_to_try.insert(0, (pulled_back(self.ground, self.legs, stance, foot), cramped))
        for foot, cramped in feet_to_try:
            cost, stretch, over, rolled = rate(
                self.ground, self.legs, start, stance, side.sign, foot, rolls and not cramped
            )
            if rolled:
                velocity = np.array([rolled / self._step_time, 0.0, 0.0])
                return Footstep(side, Pose(*foot[:3]), velocity, room=self._room(foot))
            if math.isfinite(cost):
                return Footstep(
                    side, Pose(*foot), np.zeros(3), 1.0, stretch, over, self._room(foot)
                )
        return None

    def closing(self, feet: Feet, side: Side) -> list[Footstep]:
        """Return the step that brings a foot beside the other, unless it is there or cannot be."""
        legs, (xy, _, yaw, _) = self.legs, relative(feet[side.other], feet[side])
        if abs(side.outward(xy) - 1j * legs.width) < legs.stride / 3 and abs(yaw) < _TOE_IN:
            return []
        for width in (legs.width, (legs.narrowest + legs.width) / 2):
            beside = compose(feet[side.other], Pose(side.outward(1j * width)))
            if step := self.careful(feet, side, beside, cells=2):
                return [step]
        return []

    def level(self, feet: Feet, step: Footstep) -> Footstep | None:
        """Return the step at its own pace, if it stays on ground that is level."""
        foot = fit(self.ground, complex(step.pose.xy), float(step.pose.yaw))
        rises = (
            abs(foot[1] - feet[0].z),
            abs(foot[1] - feet[1].z),
            abs(foot[3]) * self.legs.stride,
        )
        if not all(rise < self.ground.roughness for rise in rises):
            return None
        if any(edges(self.ground, plain(feet[step.side]), foot)):
            return None
        return Footstep(step.side, Pose(*foot[:3]), step.velocity, room=self._room(foot))

    def _room(self, foot: Foot) -> Room:
        spare = (
            np.array(margins(self.ground, foot, self._room_cells, True)) - self.ground.resolution
        )
        ahead, left, behind, right = np.maximum(spare, 0.0).tolist()
        return Room(-complex(behind, right), complex(ahead, left))


def plain(pose: Pose) -> Foot:
    """Kernels are compiled anew for any other types."""
    return complex(pose.xy), float(pose.z), float(pose.yaw), complex(pose.slope)


def candidates(legs: Legs, resolution: float, thorough: bool) -> Array:
    """Return steps to try as rows of x, y and yaw, outward from the standing foot.

    A `thorough` search also turns in a long or narrow step, as it must to line up with stones.
    """
    gap = 3 * resolution  # which a cell's play each way closes
    lengths = np.r_[
        -np.arange(gap, legs.behind, 2 * gap), np.arange(0.0, legs.ahead, gap), legs.stride
    ]
    rows = [(x, legs.width, 0.0) for x in lengths]
    rows += [
        (x, legs.width + legs.sidestep * share, 0.0) for x in lengths[::2] for share in (0.5, 1.2)
    ]
    for yaw in (-_TOE_IN / 2, legs.turn / 6, legs.turn / 2, legs.turn):
        width = legs.width + max(yaw, 0.0) * legs.stride / 2
        rows += [(x * legs.stride, width, yaw) for x in (-0.2, 0.0, 0.5, 0.95)]
    if thorough:
        yaws = -_TOE_IN, 0.0, legs.turn / 4, legs.turn / 2
        widths = legs.narrowest + resolution, legs.width + legs.sidestep / 2
        rows += itertools.product(lengths, widths, yaws)
    return np.array(rows)


class Rating(NamedTuple):
    """A step's cost, its `stretch` and `edges` as in a `Footstep`, and its length if it rolls."""

    cost: float
    stretch: float
    edges: tuple[float, float]
    rolled: float


@compiled
def rate(
    ground: Ground, legs: Legs, start: Foot, stance: Foot, sign: float, landing: Foot, roomy: bool
) -> Rating:
    """A step out of reach costs infinity. Only one to a `roomy` foothold may roll."""
    xy = (landing[0] - stance[0]) / complex(math.cos(stance[2]), math.sin(stance[2]))
    x, y, rise = xy.real, sign * xy.imag, abs(landing[1] - stance[1])
    yaw = sign * ((landing[2] - stance[2] + math.pi) % math.tau - math.pi)
    impossible = Rating(math.inf, 1.0, (0.0, 0.0), 0.0)
    if not _reaches(ground, legs, complex(x, y), landing[1] - stance[1], yaw):
        return impossible
    up, down = edges(ground, start, landing)
    highest = min(abs(landing[1] - start[1]), legs.past)
    highest = highest + 2 * ground.roughness if highest > ground.max_rise else ground.max_rise
    if max(up, down) > highest + ground.roughness or start[1] - landing[1] > legs.deepest:
        return impossible
    spread, way = max(y - legs.width, 0.0), abs(landing[0] - start[0])
    if (up or down) and way > _LONGEST_SWING * legs.ahead:
        return impossible
    splay = spread / legs.sidestep + abs(yaw) / legs.turn
    slope = max(abs(start[3]), abs(stance[3]), abs(landing[3])) * legs.stride
    level = max(slope, rise, abs(start[1] - stance[1]), up, down) < ground.roughness
    if roomy and level and _ROLLING * legs.stride < x < (1 - splay / 2) * legs.long:
        return Rating(1 + _SPLAYED * splay, 1.0, (0.0, 0.0), x)
    sloping = max(abs(stance[3]), abs(landing[3])) > STEEP
    usual = legs.flat if (up or down or level) and not sloping else legs.stride
    pace = math.hypot(x / (usual if x > 0 else legs.stride), spread / legs.sidestep)
    climb = (landing[1] - start[1]) * sloping  # which takes the knees as long as an edge does
    stretch = _stretch(legs, usual, pace, way, rise, (max(up, climb), max(down, -climb)))
    cost = 1 + _SLOWNESS * (stretch - 1) + _OVERSTRIDE * max(pace - 1, 0.0)
    if up or down:
        longest = _STAIR_STEP * legs.ahead
        cost += _AWKWARD * (max(x - longest, way - 2 * longest, 0.0) + spread) / legs.stride
    elif level:
        cost += _LUNGE * max(pace - 1, 0.0) ** 2
    return Rating(cost + _SPLAYED * stretch * splay, stretch, (up, down), 0.0)


@compiled
def _reaches(ground: Ground, legs: Legs, xy: complex, rise: float, yaw: float) -> bool:
    """Whether a foot can land there, as seen from the standing one with y and yaw outward."""
    overhang = ground.corner.imag * (1 + math.cos(yaw)) + ground.corner.real * abs(math.sin(yaw))
    behind = legs.behind * (1.0 if rise < -2 * ground.roughness else _LEVEL_BACK)
    reach = (xy.real / (legs.ahead if xy.real > 0 else behind)) ** 2
    reach += (max(xy.imag - legs.width, 0.0) / legs.aside) ** 2 + (rise / legs.up) ** 2
    beside = xy.imag >= max(legs.narrowest, overhang + legs.clearance) - ground.resolution / 4
    turned = -_TOE_IN <= yaw <= 1.1 * legs.turn
    short = xy.real <= legs.down or rise > -legs.high
    return reach <= 1 and beside and turned and short and abs(rise) <= ground.max_rise


@compiled
def _stretch(
    legs: Legs, usual: float, pace: float, way: float, rise: float, over: tuple[float, float]
) -> float:
    """Return the most that the swing, the knees or the body need. `pace` is in `usual` steps."""
    up, down = over
    lift = legs.leisure[0] * math.sqrt(up) + legs.leisure[1] * math.sqrt(down)
    lift += _OVER * math.sqrt(min(up, down))
    steep = 2 * rise > legs.past or not (up or down)
    return max(
        (math.sqrt(way) + lift) / math.sqrt(2 * usual),
        legs.knees * math.sqrt(max(up, down)),
        math.hypot(pace, (2 if steep else 1) * rise / usual),
        1.0,
    )


@compiled
def attempt(
    ground: Ground, legs: Legs, start: Foot, stance: Foot, sign: float, xy: complex, yaw: float
) -> tuple[Foot, float]:
    """Return the foothold near a place, and the cost of stepping there."""
    foot, cost = foothold(ground, legs, sign, xy, yaw, 1)
    foot = pulled_back(ground, legs, stance, foot)
    return foot, rate(ground, legs, start, stance, sign, foot, cost == 0).cost + cost


@compiled
def pulled_back(ground: Ground, legs: Legs, stance: Foot, foot: Foot) -> Foot:
    """Shorten a step down that is a little too long, if a cell stays free behind the heel."""
    axis = complex(math.cos(stance[2]), math.sin(stance[2]))
    excess = ((foot[0] - stance[0]) / axis).real - legs.down + ground.resolution / 4
    if not (0 < excess < _PULL_CELLS * ground.resolution and stance[1] - foot[1] > legs.high):
        return foot
    nearer = fit(ground, foot[0] - excess * axis, foot[2])
    behind = fit(ground, nearer[0] - ground.resolution * axis, foot[2])
    return foot if math.isnan(nearer[1] + behind[1]) else nearer


@compiled
def foothold(
    ground: Ground, legs: Legs, sign: float, xy: complex, yaw: float, cells: int
) -> tuple[Foot, float]:
    """Settle a foot, move it outward if that leaves room to stand on both, and return its cost."""
    foot, cramped = settle(ground, xy, yaw, cells)
    if math.isnan(foot[1]):
        return foot, math.inf
    outward = 1j * sign * complex(math.cos(yaw), math.sin(yaw))
    beside, afar = (legs.narrowest + legs.width) / 2, lenient(ground)
    for k in range(_ASIDE_CELLS + 1):
        moved = fit(ground, foot[0] + k * ground.resolution * outward, yaw) if k else foot
        if math.isnan(moved[1]):
            break
        for along in (0j, 1j, -1j, 2j, -2j):
            other = fit(afar, moved[0] - (beside + along * ground.resolution) * outward, yaw)
            if abs(other[1] - moved[1]) < ground.max_rise:
                return moved, _CRAMPED * (cramped**2 + k / _ASIDE_CELLS)
    return foot, _CRAMPED * cramped**2 + _LONELY
