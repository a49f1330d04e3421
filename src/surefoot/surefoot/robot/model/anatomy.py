"""A robot's joints in a person's terms: which way each bends, and how far it may on the floor."""

import functools
import math
from typing import NamedTuple

import numpy as np

from surefoot.core.signals import Array, Side
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine
from surefoot.robot.model.symmetry import joint_axes, sided_arms

TO_THE_ELBOW = 4  # joints of an arm; any further ones are its wrist
_MADE_UP = 2.5  # [rad] to either side; such limits only tell how far the motor itself can turn
_MARGIN = 0.03  # [rad] that a set-point keeps from a limit
# [rad] about the leftward axis, and from the stance, for a joint whose limits are made up.
_RANGES = {"hip pitch": (-1.6, 0.9), "knee": (-0.85, 1.5), "ankle pitch": (-0.9, 1.2)}
_SHOULDER, _OTHER_ARM, _ANY = 3.0, 2.2, 0.8
_HIP_BACK = 1.5  # [rad] from the stance, whatever the limits
_PITCHES = 0.7  # least cosine between a joint's axis and the leftward one


class Flexion(NamedTuple):
    """By how much each joint of one side is bent from the stance [rad], as in curling up."""

    hip: float = 0.0
    knee: float = 0.0
    ankle: float = 0.0
    shoulder: float = 0.0
    elbow: float = 0.0


def flexed(robot: Robot, left: Flexion, right: Flexion, waist: float = 0, neck: float = 0) -> Array:
    """Return a pose within the `floor_limits`. A joint that the robot lacks is left out."""
    pitches, pose, parts = joint_axes(robot)[:, 1], robot.crouch.joints.copy(), spine(robot)

    def pitch(joints: list[int], angle: float) -> None:
        for joint in [joint for joint in joints if abs(pitches[joint]) > _PITCHES][:1]:
            pose[joint] += np.sign(pitches[joint]) * angle

    for side, leg, flexion in zip(Side, robot.legs, (left, right), strict=True):
        pitch([leg.hip], -flexion.hip)
        pitch([leg.ankle], -flexion.ankle)
        for knee in leg.knees:
            pitch([knee], flexion.knee / len(leg.knees))
        for arm in sided_arms(robot)[side : side + 1]:
            pitch(arm[:2], -flexion.shoulder)
            pitch(arm[2:4], -flexion.elbow)
    pitch(parts.waist, waist)
    pitch(parts.neck, neck)
    return pose.clip(*floor_limits(robot))


def spread_arms(robot: Robot, pose: Array, angle: float) -> Array:
    """Return a pose with the arms raised sideways, by so much from the stance."""
    return _spread(robot, pose, [arm[:2] for arm in sided_arms(robot)], angle)


def spread_legs(robot: Robot, pose: Array, angle: float) -> Array:
    hips = [[joint for joint in leg.joints if joint < leg.knees[0]] for leg in robot.legs]
    return _spread(robot, pose, hips, angle)


def _spread(robot: Robot, pose: Array, roots: list[list[int]], angle: float) -> Array:
    """Turn the joint that rolls, of those at the root of the left limb and of the right."""
    rolls, pose = joint_axes(robot)[:, 0], pose.copy()
    for side, joints in zip(Side, roots, strict=False):
        joint = max(joints, key=lambda joint: abs(rolls[joint]))
        pose[joint] = robot.crouch.joints[joint] + side.sign * np.sign(rolls[joint]) * angle
    return pose.clip(*floor_limits(robot))


@functools.lru_cache(maxsize=8)
def floor_limits(robot: Robot) -> Array:
    """Return a row of lower limits and one of upper, which keep neighbouring links apart."""
    lower, upper = robot.search_limits
    axes, wanted = joint_axes(robot), np.tile([[-_ANY], [_ANY]], len(lower))
    for leg in robot.legs:
        for joint, part in zip(leg.joints, leg.parts, strict=True):
            share = math.copysign(1.0, axes[joint, 1]) / leg.parts.count(part)
            wanted[:, joint] = np.sort(share * np.array(_RANGES.get(part, (-_ANY, _ANY))))
    for arm in sided_arms(robot):
        wanted[:, arm] = [[-_OTHER_ARM], [_OTHER_ARM]]
        wanted[:, arm[0]] = -_SHOULDER, _SHOULDER
    made_up = (lower < -_MADE_UP) & np.isclose(lower, -upper, atol=0.01)
    limits = np.where(made_up, np.clip(robot.crouch.joints + wanted, lower, upper), [lower, upper])
    for leg in robot.legs:  # some hips could swing a leg right round, to lie along the back
        way = math.copysign(1.0, axes[leg.hip, 1])
        most = way * min(
            way * limits[int(way > 0), leg.hip], way * robot.crouch.joints[leg.hip] + _HIP_BACK
        )
        limits[int(way > 0), leg.hip] = most
    inside = limits + _MARGIN * np.array([[1], [-1]])
    return np.array(
        [np.minimum(inside[0], robot.crouch.joints), np.maximum(inside[1], robot.crouch.joints)]
    )
