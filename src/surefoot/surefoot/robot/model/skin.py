"""The solids on which a robot lies, once more than its feet touch the ground."""

import functools
import re

import numpy as np
import pinocchio as pin

from surefoot.core.signals import GRAVITY
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.solids import Kind, Solid, arm_bodies, body_links, body_shape, solids
from surefoot.robot.model.spine import spine

_HEAVY = 0.1  # share of the weight; a lighter body may be no more than a joint
_THINNEST, _THICKEST = 0.1, 0.7  # [leg lengths] of a box that stands in for a body
_HEAD = re.compile(r"head", re.IGNORECASE)


@functools.lru_cache(maxsize=8)
def skin(robot: Robot) -> list[Solid]:
    """An arm with no shapes has its bones, and the trunk and the head have their `stand_ins`."""
    arms = set[int]().union(*arm_bodies(robot))
    own = [each for each in solids(robot) if each.kind is not Kind.BONE or each.body in arms]
    return own + stand_ins(robot)


@functools.lru_cache(maxsize=8)
def stand_ins(robot: Robot) -> list[Solid]:
    """Return the box of its inertia, for a head or a heavy body of the trunk with no shape."""
    model, found = robot.model, []
    clad = {each.body for each in solids(robot) if each.kind is not Kind.BONE}
    for body in sorted(set(range(BASE, model.njoints)) - clad - limb_bodies(robot)):
        inertia = model.inertias[body]
        if inertia.mass * GRAVITY > _HEAVY * robot.weight or body == spine(robot).head:
            moments, axes = np.linalg.eigh(inertia.inertia)
            edges = np.sqrt(12 * np.maximum(moments.sum() - 2 * moments, 0.0) / (2 * inertia.mass))
            edges = edges.clip(_THINNEST * robot.leg_length, _THICKEST * robot.leg_length)
            T_body_box = pin.SE3(axes * np.linalg.det(axes), inertia.lever)
            box = body_shape(robot, body_links(model)[body], T_body_box, "box", edges)
            found.append(Solid(body, box, Kind.SHAPE))
    return found


def limb_bodies(robot: Robot) -> set[int]:
    return {joint + 2 for joint in robot.leg_joints}.union(*arm_bodies(robot))


def head_links(robot: Robot) -> set[str]:
    """Return the links that a neck moves, and those fixed to the chest that are named as a head."""
    parts, model = spine(robot), robot.model
    moved = set(model.subtrees[parts.neck[0] + 2]) if parts.neck else set()
    links = [frame for frame in model.frames if frame.type == pin.FrameType.BODY]
    return {
        link.name
        for link in links
        if link.parentJoint in moved
        or (link.parentJoint == parts.chest and _HEAD.search(link.name))
    }
