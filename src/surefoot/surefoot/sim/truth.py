"""What follows from a robot's configuration, in any world."""

import math

import numpy as np

from surefoot.core.poses import Pose, pose, yaw_of
from surefoot.core.signals import Array, GroundTruth
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot

_FALLEN_HEIGHT = 0.6  # share of the base's standing height
_FALLEN_TILT = 1.0  # [rad]
_SQUAT_TILT = 0.5  # [rad] of a sole
_SQUAT_OFFSET, _SQUAT_HEIGHT = 0.2, 0.4  # [leg lengths] of the CoM from between the soles


def ground_truth(
    robot: Robot,
    time: float,
    configuration: Array,
    foot_forces: Array,
    counts: tuple[float, int, int] = (math.nan, 0, 0),
) -> GroundTruth:
    """Take the soles and the CoM from the robot's model."""
    posture = Posture(robot.model, configuration)
    left, right = (level(T.translation, T.rotation) for T in map(posture.frame, robot.sole_frames))
    work, leg_contacts, bumps = counts
    return GroundTruth(
        time=time,
        configuration=configuration,
        com=posture.com,
        feet=(left, right),
        foot_forces=np.asarray(foot_forces, float),
        work=work,
        leg_contacts=leg_contacts,
        bumps=bumps,
        fallen=has_fallen(robot, configuration, min(left.z, right.z)),
    )


def level(position: Array, R: Array) -> Pose:
    x, y, z = position.tolist()
    return pose(x, y, z, yaw_of(R))


def has_fallen(robot: Robot, configuration: Array, lowest_sole: float) -> bool:
    """Whether the base has tipped over, has sunk other than in a squat, or is not a number."""
    z, x, y = configuration[2:5].tolist()
    upright = 1 - 2 * (x * x + y * y) > math.cos(_FALLEN_TILT)
    tall = z - lowest_sole > _FALLEN_HEIGHT * robot.crouch.configuration[2]
    return not (upright and (tall or _squats(robot, configuration)))


def _squats(robot: Robot, configuration: Array) -> bool:
    """Whether both soles are about level, with the CoM above them."""
    posture = Posture(robot.model, configuration)
    left, right = map(posture.frame, robot.sole_frames)
    offset = (posture.com - (left.translation + right.translation) / 2) / robot.leg_length
    level = min(left.rotation[2, 2], right.rotation[2, 2]) > math.cos(_SQUAT_TILT)
    return bool(level and math.hypot(*offset[:2]) < _SQUAT_OFFSET and offset[2] > _SQUAT_HEIGHT)
