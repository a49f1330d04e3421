"""Keeping the arms clear of the trunk, the head, the legs and each other.

Two solids at the distance d may close in on their margin m no faster than a critically damped
spring would bring them there:

    d̈ ≥ −k²·(d − m) − 2k·ḋ,    with d̈ = nᵀ·(p̈_one − p̈_other)

for their nearest points p, and the normal n between them. The most urgent pairs become rows of the
QP. Only the arms answer, so that balance gives up nothing: every other joint is taken to accelerate
as on the last tick. The rows are soft, so an arm that cannot get away never makes the QP fail.
This is a second-order form of the velocity damper of Faverjon and Tournassoud (1987).
"""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import Constraint
from surefoot.core.compiled import Flags, Indices, Matrix, compiled, entry
from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.config import Config
from surefoot.robot.model.arm_pairs import arm_pairs, outlines
from surefoot.robot.model.convex import separate
from surefoot.robot.model.kinematics import Motions, at_point
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.solids import arm_bodies, joints_between, solids
from surefoot.robot.model.vectors import along, inner, minus, norm, placed, store, vector
from surefoot.robot.sections.control import WholeBodyConfig

_ROWS = 8
_MARGIN = 0.02  # [leg lengths]
_SHARE = 0.9  # of the distance in the stance, which is the margin if that is less
_BANDWIDTH = 5.0  # times the posture's
_MOST_BANDWIDTH = 0.12  # [1/ticks] that the delay allows
_WEIGHT = 100.0  # of a violation, in leg lengths/s²
_IDLE = 2 * GRAVITY  # [m/s²] a pair that may close in harder than this needs no row
_MOST = 10 * GRAVITY  # [m/s²] that is asked of a pair
_AS_REHEARSED = 0.05  # [rad] from the stance
# The roles of a joint in a gesture. The greatest between two solids counts.
_PLAYED, _STRAYED = 1, 2

# A solid's range of points, the ball around them, and its last placement, move and speed.
_SOLID: list[Any] = [("body", int), ("first", int), ("end", int), ("centre", float, 3)]
_SOLID += [("radius", float), ("placement", float, (3, 4)), ("move", float), ("speed", float)]
# A pair's solids, the distance to keep between their hulls, a lower bound on their distance, its
# least d̈, the normal, and the nearest point.
_PAIR: list[Any] = [("one", int), ("other", int), ("margin", float), ("gap", float)]
_PAIR += [("least", float), ("normal", float, 3), ("point", float, 3)]
Solids = Annotated[NDArray[np.void], np.dtype(_SOLID), 1]
Pairs = Annotated[NDArray[np.void], np.dtype(_PAIR), 1]


class ArmClearance(Constraint):
    """Most pairs are far apart on most ticks. So each keeps a lower bound on its distance, which
    falls by as much as its solids can have moved, and is measured anew only once that gets short.

    A gesture has been rehearsed with all other joints in the stance, and may come nearer than the
    margin. So it is left alone wherever those joints are still there.
    """

    soft = True
    _solids: Solids
    _points: Matrix
    _pairs: Pairs
    _between: Matrix
    _slots: Indices  # the pair in each row
    _urgent: Indices
    _roles: Indices
    _in_arm: Flags
    _bandwidth: float
    _scale: float
    _motions: Motions  # against the base, with no acceleration of the joints that are to answer
    _v: Array
    _a: Array

    def __init__(self, robot: Robot, config: Config) -> None:
        super().__init__(np.zeros((_ROWS, 0)))
        model, around, pairs = robot.model, outlines(robot), arm_pairs(robot)
        bodies, joints = [solid.body for solid in solids(robot)], len(robot.stance)
        self._motions, self._stance = Motions(model), robot.stance
        self._v, self._a = np.zeros((2, model.nv))
        self._most_bandwidth = _MOST_BANDWIDTH / config.control.period
        self.tune(config.whole_body)
        self._scale = math.sqrt(_WEIGHT) / robot.leg_length
        self._in_arm = np.isin(range(2, joints + 2), list(set[int]().union(*arm_bodies(robot))))

        self._points = np.ascontiguousarray(np.vstack([each.points for each in around]))
        self._solids, end = np.zeros(len(around), _SOLID), 0
        for index, points in enumerate(each.points for each in around):
            first, end, centre = end, end + len(points), (points.min(0) + points.max(0)) / 2
            radius = np.linalg.norm(points - centre, axis=1).max()
            self._solids[index] = bodies[index], first, end, centre, radius, 0, 0, 0

        self._pairs = np.zeros(len(pairs), _PAIR)
        # For each pair and joint: the scale if it moves the first solid, negated for the second.
        self._between = np.zeros((len(pairs), joints))
        for index, (one, other, gap) in enumerate(pairs):
            margin = min(_MARGIN * robot.leg_length, _SHARE * gap)
            margin += around[one].radius + around[other].radius
            self._pairs[index] = one, other, margin, -math.inf, 0, (0, 0, 1), 0
            for joint in joints_between(model, bodies[one], bodies[other]):
                sign = 1 if joint in model.supports[bodies[one]] else -1
                self._between[index, joint - 2] = sign * self._scale
        self._slots, self._urgent = np.full((2, _ROWS), -1)
        self._roles = np.zeros(joints, int)

    def tune(self, gains: WholeBodyConfig) -> None:
        self._bandwidth = min(_BANDWIDTH * gains.posture_bandwidth, self._most_bandwidth)

    def update(self, state: RobotState) -> None:
        if state.gesture:
            self._roles[:] = _STRAYED * (abs(state.q[7:] - self._stance) > _AS_REHEARSED)
            self._roles[state.gesture.joints] = _PLAYED
        self._update(state, state.gesture is not None)

    @entry
    def _update(self, state: RobotState, gesturing: bool) -> None:
        for joint, in_arm in enumerate(self._in_arm):
            self._v[6 + joint] = state.v[6 + joint]
            self._a[6 + joint] = 0.0 if in_arm and not state.driven[joint] else state.last[joint]
        self._motions.move(state.kinematics, self._v, self._a)
        self._track(state)
        self._measure(state)
        self._rank(gesturing)
        self._seat()
        for row, pair in enumerate(self._slots):
            if pair >= 0:
                found = self._pairs[pair]
                normal, point = vector(found["normal"], 0), vector(found["point"], 0)
                self.lower[row] = self._scale * found["least"]
                for joint, in_arm in enumerate(self._in_arm):
                    lever = inner(normal, at_point(state.kinematics.axes[joint + 2], point))
                    free = in_arm and not state.driven[joint]
                    self.rows[row, joint] = free * self._between[pair, joint] * lever

    @compiled
    def _track(self, state: RobotState) -> None:
        """Bound how far any point of each solid has moved since the last call, and its speed."""
        for solid in self._solids:
            now, before = state.kinematics.placements[solid["body"]], solid["placement"]
            centre, velocity = vector(solid["centre"], 0), self._motions.velocities[solid["body"]]
            place, radius, turn = placed(now, centre), solid["radius"], 0.0
            shift = norm(minus(place, placed(before, centre)))
            for i in range(3):
                for j in range(4):
                    turn += (now[i, j] - before[i, j]) ** 2 * (j < 3)
                    before[i, j] = now[i, j]
            solid["move"] = shift + radius * math.sqrt(turn / 2)
            solid["speed"] = norm(at_point(velocity, place)) + radius * norm(vector(velocity, 3))

    @compiled
    def _measure(self, state: RobotState) -> None:
        """Find the least d̈ that the arms must add for each pair, or −∞ if it needs no row."""
        k, T, points = self._bandwidth, state.kinematics.placements, self._points
        for pair in self._pairs:
            one, other, margin = (
                self._solids[pair["one"]],
                self._solids[pair["other"]],
                pair["margin"],
            )
            pair["gap"] -= one["move"] + other["move"]
            pair["least"] = -math.inf
            if k * k * (pair["gap"] - margin) - 2 * k * (one["speed"] + other["speed"]) > _IDLE:
                continue
            a, b = one["body"], other["body"]
            own, others = points[one["first"] : one["end"]], points[other["first"] : other["end"]]
            gap, normal, point = separate(own, T[a], others, T[b], vector(pair["normal"], 0))
            pair["gap"] = gap
            store(pair["normal"], normal, 0)
            store(pair["point"], point, 0)
            here = self._motions.of_point(a, point)
            there = self._motions.of_point(b, along(point, -gap, normal))
            least = -k * k * (gap - margin) - 2 * k * inner(normal, minus(here[0], there[0]))
            if least > -_IDLE:
                pair["least"] = min(least - inner(normal, minus(here[1], there[1])), _MOST)

    @compiled
    def _rank(self, gesturing: bool) -> None:
        """Find the most urgent pairs, by an insertion sort."""
        pairs, urgent = self._pairs, self._urgent
        for rank in range(_ROWS):
            urgent[rank] = -1
        for index in range(len(pairs)):
            if pairs[index]["least"] == -math.inf:
                continue
            role, pair = 0, index
            for joint, own in enumerate(self._roles):
                role = max(role, gesturing * own * (self._between[index, joint] != 0))
            for rank, rival in enumerate(urgent):
                if role == _PLAYED or pair < 0:
                    break
                if rival < 0 or pairs[pair]["least"] > pairs[rival]["least"]:
                    urgent[rank], pair = pair, rival

    @compiled
    def _seat(self) -> None:
        """Give them the rows. One that has a row keeps it, for the warm start."""
        slots = self._slots
        for row, pair in enumerate(slots):
            slots[row] = pair if _among(self._urgent, pair) else -1
        for row in range(_ROWS):
            for pair in self._urgent:
                if slots[row] < 0 and not _among(slots, pair):
                    slots[row] = pair


@compiled
def _among(indices: Indices, index: int) -> bool:
    found = False
    for each in indices:
        found |= each == index
    return found
