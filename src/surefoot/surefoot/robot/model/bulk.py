"""The room that a robot's bodies take up."""

import functools
from typing import NamedTuple

import numpy as np

from surefoot.core.signals import Array
from surefoot.robot.description.shapes import CORNERS
from surefoot.robot.model.arm_pairs import outlines
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.solids import link_shapes, solids

_BARE = 0.1  # [leg lengths] of flesh around a body's joints and its centre of mass
_ANKLE = 0.04  # [leg lengths] and around a foot's
_AXES = np.r_[np.eye(3), -np.eye(3)]


class Bulk(NamedTuple):
    """`boxes` holds the least and the greatest corner of each body, in its joint's frame.

    `half_width` and `front` are measured from the standing CoM. The front is the trunk's.
    `shin` is how far a leg reaches to the side of its sole's centre, below the knee. `toe` is
    how far that sole reaches ahead of the ankle.
    """

    boxes: Array
    half_width: float
    front: float
    shin: float
    toe: float


@functools.lru_cache(maxsize=8)
def bulk(robot: Robot) -> Bulk:
    posture = Posture(robot.model, robot.standing.configuration)
    points = _extremes(robot)
    standing = {
        joint: posture.data.oMi[joint].translation + each @ posture.data.oMi[joint].rotation.T
        for joint, each in points.items()
    }
    limbs = {joint + 2 for limb in (robot.leg_joints, *robot.arms) for joint in limb}
    trunk = np.vstack([each for joint, each in standing.items() if joint not in limbs])
    leg, sole = robot.legs[0], posture.frame(robot.sole_frames[0]).translation
    shin = np.vstack([standing[joint + 2] for joint in leg.joints if joint >= leg.knees[-1]])
    return Bulk(
        np.array([(each.min(axis=0), each.max(axis=0)) for each in points.values()]),
        float(abs(np.vstack(list(standing.values()))[:, 1]).max()),
        float(trunk[:, 0].max() - posture.com[0]),
        float(abs(shin[:, 1] - sole[1]).max()),
        robot.sole_corner.real - float(robot.ankle_in_sole(0, leg.ankle)[0]),
    )


def _extremes(robot: Robot) -> dict[int, Array]:
    """Return outermost points of each body: of its shapes, its sole, and its bare bones."""
    model, found = robot.model, {}
    feet = [model.frames[sole].parentJoint for sole in robot.sole_frames]
    for joint in range(BASE, model.njoints):
        bones = [model.jointPlacements[child].translation for child in model.children[joint]]
        ends = np.array([np.zeros(3), model.inertias[joint].lever, *bones])
        low = joint in feet or any(child in feet for child in model.children[joint])
        flesh = (_ANKLE if low else _BARE) * robot.leg_length
        found[joint] = [(ends[:, None] + flesh * _AXES).reshape(-1, 3)]
    for joint, frame, sole in zip(feet, robot.sole_frames, robot.soles, strict=True):
        T, box = model.frames[frame].placement, (*sole.size, _ANKLE * robot.leg_length)
        found[joint].append(
            ((CORNERS + np.array([0, 0, 0.5])) * box) @ T.rotation.T + T.translation
        )
    for name in robot.urdf.links:
        frame = link_frame(model, name)
        for shape in link_shapes(robot, name):
            for axis in _AXES:
                points = shape.extremes(frame.placement.rotation, axis)
                outermost = points[[(points @ axis).argmax()]]
                found[frame.parentJoint].append(outermost + frame.placement.translation)
    return {joint: np.vstack(points) for joint, points in found.items()}


def stature(robot: Robot) -> float:
    """Return the height of its highest point in the stance [m]."""
    placements = Posture(robot.model, robot.standing.configuration).data.oMi
    return max(
        float((around.points @ (T := placements[solid.body]).rotation[2]).max())
        + T.translation[2]
        + around.radius
        for solid, around in zip(solids(robot), outlines(robot), strict=True)
    )
