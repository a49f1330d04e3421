"""Looking at a point."""

import math

import numpy as np

from surefoot.control.manipulation.body import UpperBody
from surefoot.control.manipulation.joints import JointReference
from surefoot.core.compiled import Indices, Matrix, Struct, compiled
from surefoot.core.signals import Anchor
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine
from surefoot.robot.model.vectors import (
    Vector,
    cross,
    inner,
    minus,
    norm,
    placed,
    scaled,
    turned,
    vector,
)

_TIME = 0.8  # [1/ω] in which the neck is to get there
_MARGIN = 0.03  # [rad] from a limit


class Gaze(Struct):
    """The head looks from its CoM, along what is forward in the stance.

    `turn` is the rotation vector that it still lacks, in the base's frame.
    """

    anchor: int
    point: Vector
    turn: Vector
    _head: int
    _eye: Vector
    _forward: Vector
    _neck: Indices
    _ranges: Matrix  # the stance, and the least and the most offset from it
    _time: float

    def __init__(self, robot: Robot) -> None:
        parts, stance = spine(robot), Posture(robot.model, robot.standing.configuration)
        self._head, self._neck = parts.head, np.array(parts.neck, np.int64)
        self._eye = robot.model.inertias[parts.head].lever
        self._forward, self._time = stance.data.oMi[parts.head].rotation[0], _TIME / robot.omega
        low, high = robot.position_limits - robot.stance
        self._ranges = np.array([robot.stance, low + _MARGIN, high - _MARGIN])

    @compiled
    def update(self, body: UpperBody, joints: JointReference) -> None:
        T = body.kinematics.placements[self._head]
        point = body.from_odom(Anchor.BASE.value, body.to_odom(self.anchor, self.point))
        forward, way = turned(T, self._forward), minus(point, placed(T, self._eye))
        normal = cross(forward, way)
        angle = math.atan2(norm(normal), inner(forward, way))
        self.turn = scaled(angle / max(norm(normal), 1e-9), normal)
        for joint in self._neck:
            axis = vector(body.kinematics.axes[joint + 2], 3)
            offset = body.q[7 + joint] - self._ranges[0, joint] + inner(axis, self.turn)
            offset = min(max(offset, self._ranges[1, joint]), self._ranges[2, joint])
            joints.steer(joint, offset, self._time)
