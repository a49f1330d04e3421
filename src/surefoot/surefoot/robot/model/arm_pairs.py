"""The solids that a limb can run into."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from surefoot.core.memo import remembered
from surefoot.core.signals import Array
from surefoot.robot.model.convex import separate
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.outline import outline
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.solids import NEIGHBOURS, arm_bodies, joints_between, solids

_TOLERANCE = 0.003  # [leg lengths] of a mesh's outline
_WELL_APART = 0.1  # [leg lengths]


class Outline(NamedTuple):
    """All within `radius` of the hull of `points`, which are in the body's frame."""

    points: Array
    radius: float


class Pair(NamedTuple):
    """Two indices into `solids`, the first of them in a limb, and their distance in the stance."""

    one: int
    other: int
    gap: float


@functools.lru_cache(maxsize=8)
def outlines(robot: Robot) -> list[Outline]:
    """Return one around each of the `solids`."""
    found = remembered(robot.stamp, lambda: _outlines(robot))
    return [Outline(np.array(points), radius) for points, radius in found]


def _outlines(robot: Robot) -> list[Outline]:
    found = []
    for solid in solids(robot):
        points, radius = outline(solid.shape, _TOLERANCE * robot.leg_length)
        T = link_frame(robot.model, solid.shape.link).placement
        found.append(Outline(points @ T.rotation.T + T.translation, radius))
    return found


@functools.lru_cache(maxsize=8)
def arm_pairs(robot: Robot) -> list[Pair]:
    """Pair the solids of each arm with those of the trunk, the head, the legs and the other arm.

    Two bodies are left out if they are neighbours, or if they overlap in the stance: their hulls
    then tell nothing about their true shapes.
    """
    return [Pair(*pair) for pair in remembered(robot.stamp, lambda: _arm_pairs(robot))]


@functools.lru_cache(maxsize=8)
def leg_pairs(robot: Robot) -> list[Pair]:
    """Pair the solids of each leg with those of the trunk, the head and that same leg.

    Only bodies that are well apart in the stance count, since a hull fills the hollow of a hip.
    """
    return [Pair(*pair) for pair in remembered(robot.stamp, lambda: _leg_pairs(robot))]


def _arm_pairs(robot: Robot) -> list[Pair]:
    bodies: list[tuple[int, int]] = []
    rest = set(range(BASE, robot.model.njoints))
    for arm in arm_bodies(robot):
        rest -= arm
        bodies += itertools.product(sorted(arm), sorted(rest))
    return _pairs(robot, bodies, 0.0)


def _leg_pairs(robot: Robot) -> list[Pair]:
    legs = [[joint + 2 for joint in leg.joints] for leg in robot.legs]
    trunk = set(range(BASE, robot.model.njoints)).difference(*legs, *arm_bodies(robot))
    bodies = [each for leg in legs for each in itertools.combinations(leg, 2)]
    bodies += itertools.product(legs[0] + legs[1], sorted(trunk))
    return _pairs(robot, bodies, _WELL_APART * robot.leg_length)


def _pairs(robot: Robot, bodies: list[tuple[int, int]], least_gap: float) -> list[Pair]:
    model, around, pairs = robot.model, outlines(robot), []
    stance = Posture(model, robot.standing.configuration)
    T = [each.homogeneous[:3].copy() for each in stance.data.oMi]
    owned: dict[int, list[int]] = {}
    for index, solid in enumerate(solids(robot)):
        owned.setdefault(solid.body, []).append(index)

    def pair(one: int, other: int) -> Pair:
        a, b = (T[solids(robot)[each].body] for each in (one, other))
        gap, *_ = separate(around[one].points, a, around[other].points, b, (0.0, 0.0, 1.0))
        return Pair(one, other, gap - around[one].radius - around[other].radius)

    for one, other in bodies:
        if len(joints_between(model, one, other)) > NEIGHBOURS:
            found = list(itertools.starmap(pair, itertools.product(owned[one], owned[other])))
            if min(each.gap for each in found) > least_gap:
                pairs += found
    return pairs
