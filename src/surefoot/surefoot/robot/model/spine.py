"""The joints that turn the chest and the head."""

import functools
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.solids import arm_bodies


class Spine(NamedTuple):
    """`waist` and `neck` are indices into joint vectors, from below. `chest` and `head` are bodies.

    A robot with no neck has its chest for a head. `axes` has a column for each joint of the waist.
    """

    waist: list[int]
    neck: list[int]
    chest: int
    head: int
    axes: Array


@functools.lru_cache(maxsize=8)
def spine(robot: Robot) -> Spine:
    model, stance = robot.model, Posture(robot.model, robot.standing.configuration)
    chest = model.parents[robot.arms[0][0] + 2] if robot.arms else robot.trunk
    below = {*model.supports[robot.legs[0].joints[-1] + 2], *model.supports[chest]}
    limbs = {joint + 2 for joint in robot.leg_joints}.union(*arm_bodies(robot))
    others = set(model.subtrees[chest]) - below - limbs
    head = max({chest, *others}, key=lambda body: (stance.centre(body - 2)[2], body))
    hips = model.supports[robot.pelvis]
    waist = [body - 2 for body in model.supports[chest] if body > BASE and body not in hips]
    neck = [body - 2 for body in model.supports[head] if body in others]
    J = pin.computeJointJacobians(model, stance.data, stance.q)
    return Spine(waist, neck, chest, head, J[3:, 6 + np.array(waist, int)].copy())
