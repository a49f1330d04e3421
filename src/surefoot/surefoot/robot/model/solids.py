"""The convex solids that stand for a robot's bodies in collisions.

The simulator, the whole-body QP and the rehearsal of gestures all take them from here. Bodies have
the numbers of their Pinocchio joints.
"""

import functools
import itertools
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array, Side
from surefoot.robot.description.shapes import Shape
from surefoot.robot.model.body import Body
from surefoot.robot.model.multibody import BASE, link_frame

NEIGHBOURS = 2  # joints apart. Such bodies nest in each other, and the limits keep them clear.
# Shares of the leg's length.
BONE = 0.04  # the radius of a body that has no shape
_LEG_RADIUS = 0.06  # and of such a thigh or shin
_SOLE_THICKNESS = 0.04


class Kind(Enum):
    SHAPE = auto()  # of the URDF, or a capsule for a thigh or shin that has none
    SOLE = auto()  # the box that a foot is
    BONE = auto()  # a guess at any other body that has no shape


class Solid(NamedTuple):
    body: int
    shape: Shape
    kind: Kind


def body_links(model: pin.Model) -> dict[int, str]:
    """Return for each body the link that its joint moves. Others may be fixed to that one."""
    links = [frame for frame in model.frames if frame.type == pin.FrameType.BODY]
    return {frame.parentJoint: frame.name for frame in reversed(links)}


def arm_bodies(robot: Body) -> list[set[int]]:
    """Return the bodies of each arm, fingers included."""
    return [set(robot.model.subtrees[arm[0] + 2]) for arm in robot.arms]


def joints_between(model: pin.Model, one: int, other: int) -> set[int]:
    """Return the Pinocchio joints that move two bodies against each other."""
    return set(model.supports[one]) ^ set(model.supports[other])


def link_shapes(robot: Body, name: str) -> list[Shape]:
    """Makers often draw a hand and give it no collision shape, so there the visual ones count."""
    link, body = robot.urdf.links[name], link_frame(robot.model, name).parentJoint
    in_hand = any(body == arm[-1] + 2 for arm in robot.arms)
    return [shape for shape in link.collisions or (link.visuals if in_hand else []) if shape.exists]


@functools.lru_cache(maxsize=8)
def solids(robot: Body) -> list[Solid]:
    """Every body has at least one. A mesh counts as its hull, and as absent if it is missing."""
    model, legs = robot.model, {joint + 2 for joint in robot.leg_joints}
    found = [solid for side in Side for solid in _leg(robot, side)]
    for name in robot.urdf.links:
        if (body := link_frame(model, name).parentJoint) not in legs:
            found += [Solid(body, shape, Kind.SHAPE) for shape in link_shapes(robot, name)]
    for body in sorted(set(range(BASE, model.njoints)) - {solid.body for solid in found}):
        ends = [model.jointPlacements[child].translation for child in model.children[body]]
        for end in ends or [2 * model.inertias[body].lever]:
            found.append(Solid(body, _capsule(robot, body, 0 * end, end, BONE), Kind.BONE))
    return found


def _leg(robot: Body, side: Side) -> list[Solid]:
    """The foot is a box on its sole. The rest of the leg keeps the URDF's collision shapes."""
    model, leg = robot.model, robot.legs[side]
    found = [
        Solid(link_frame(model, each.link).parentJoint, each, Kind.SHAPE) for each in leg.shapes
    ]
    bodies, clad = [joint + 2 for joint in leg.joints], {solid.body for solid in found}
    for parent, child in itertools.pairwise(bodies):
        bone = model.jointPlacements[child].translation
        if parent not in clad and np.linalg.norm(bone) > 4 * _LEG_RADIUS * robot.leg_length:
            capsule = _capsule(robot, parent, 0.15 * bone, 0.85 * bone, _LEG_RADIUS)
            found.append(Solid(parent, capsule, Kind.SHAPE))
    sole = robot.soles[side]
    size = np.array([*sole.size, _SOLE_THICKNESS * robot.leg_length])
    T_sole_box = pin.SE3(np.eye(3), np.array([0.0, 0.0, size[2] / 2]))
    T_body_box = model.frames[robot.sole_frames[side]].placement * T_sole_box
    return [
        *found,
        Solid(bodies[-1], body_shape(robot, sole.link, T_body_box, "box", size), Kind.SOLE),
    ]


def _capsule(robot: Body, body: int, start: Array, end: Array, radius: float) -> Shape:
    """Its ends are in the body's frame, and its radius is in leg lengths."""
    turn = pin.Quaternion.FromTwoVectors(np.array([0, 0, 1.0]), end - start + 1e-9).matrix()
    size = np.array([radius * robot.leg_length, max(np.linalg.norm(end - start).item(), 1e-6)])
    link = body_links(robot.model)[body]
    return body_shape(robot, link, pin.SE3(turn, (start + end) / 2), "capsule", size)


def body_shape(robot: Body, link: str, T_body_shape: pin.SE3, kind: str, size: Array) -> Shape:
    T_link_shape = link_frame(robot.model, link).placement.actInv(T_body_shape)
    return Shape(link, T_link_shape, kind, size, rgba=np.ones(4), uri="", folder=Path())
