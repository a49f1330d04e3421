"""The collision shapes that a URDF gives a foot."""

import numpy as np

from surefoot.core.signals import Side
from surefoot.robot.description.shapes import Shape
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.robot import Robot

_ON_THE_SOLE = 0.005  # [leg lengths]
_DOWN = np.array([0.0, 0.0, -1.0])
_COVERED = 0.7  # the least share of the sole's length that the shapes must span


def foot_shapes(robot: Robot, side: Side) -> list[Shape]:
    """Return them, or none if they are missing or do not make up the sole that the robot has.

    That is so where the sole was repaired, taken from the visual shapes, or given by hand.
    """
    sole = robot.model.frames[robot.sole_frames[side]]
    shapes, points = [], []
    for name, link in robot.urdf.links.items():
        if (frame := link_frame(robot.model, name)).parentJoint == sole.parentJoint:
            T = sole.placement.actInv(frame.placement)
            for shape in (shape for shape in link.collisions if shape.exists):
                shapes.append(shape)
                points.append(shape.extremes(T.rotation, _DOWN) + T.translation)
    if not shapes:
        return []
    x, _, z = np.vstack(points).T
    level = abs(z.min()) < _ON_THE_SOLE * robot.leg_length
    return shapes if level and np.ptp(x) > _COVERED * robot.soles[side].size[0] else []
