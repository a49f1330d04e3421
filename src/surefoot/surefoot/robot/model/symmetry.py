"""The poses that are alike on the left and on the right."""

import functools
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot

_MIRROR = np.array([-1.0, 1.0, -1.0])  # of an axis, in the sagittal plane
_ALIGNED = 0.9  # least cosine between two axes that count as one


class Symmetry(NamedTuple):
    """`left` and `right` are twin joints. A right one turns by its `signs` times the left one.

    `pitching` are the joints in no limb that keep the robot symmetric. `axes` has a row for each
    joint, in the stance.
    """

    left: list[int]
    right: list[int]
    signs: Array
    pitching: list[int]
    axes: Array

    def spread(self, joint: int) -> Array:
        """Return the motion of all joints as a left or a pitching one turns by a radian."""
        motion = np.zeros(len(self.axes))
        motion[joint] = 1.0
        if joint in self.left:
            motion[self.right[self.left.index(joint)]] = self.signs[self.left.index(joint)]
        return motion

    def reflect(self, angles: Array) -> Array:
        """Return the joints' angles from the stance, as they are in a mirror."""
        seen = -angles
        seen[self.pitching] = angles[self.pitching]
        seen[self.left] = self.signs * angles[self.right]
        seen[self.right] = self.signs * angles[self.left]
        return seen


@functools.lru_cache(maxsize=8)
def joint_axes(robot: Robot) -> Array:
    """Return each joint's axis in the stance, as a row along ahead, left and up."""
    model, q = robot.model, robot.standing.configuration
    return pin.computeJointJacobians(model, model.createData(), q)[3:, 6:].T.copy()


@functools.lru_cache(maxsize=8)
def sided_arms(robot: Robot) -> list[list[int]]:
    """Return the left arm and the right, or none."""
    stance = Posture(robot.model, robot.standing.configuration)
    return sorted(robot.arms, key=lambda arm: -stance.origin(arm[-1])[1])


@functools.lru_cache(maxsize=8)
def symmetry(robot: Robot) -> Symmetry | None:
    """Return None if the limbs of one side differ from those of the other in their joints."""
    axes, arms = joint_axes(robot), sided_arms(robot) or [[], []]
    left, right = (leg.joints + arm for leg, arm in zip(robot.legs, arms, strict=True))
    if len(left) != len(right):
        return None
    cosines = (_MIRROR * axes[left] * axes[right]).sum(axis=1)
    if abs(cosines).min() < _ALIGNED:
        return None
    limbs = {body - 2 for first in (*left, *right) for body in robot.model.subtrees[first + 2]}
    pitching = [j for j in range(len(axes)) if j not in limbs and abs(axes[j, 1]) > _ALIGNED]
    return Symmetry(left, right, np.sign(cosines), pitching, axes)
