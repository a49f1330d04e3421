"""The motions that any humanoid has with no search: bracing for a fall, and rolling off a side."""

import numpy as np

from surefoot.core.signals import Array, Side
from surefoot.planning.recovery.file import Motion, Way
from surefoot.robot.model.anatomy import Flexion, flexed
from surefoot.robot.model.robot import Robot

_PEAK = 1.5  # a joint's top speed between two keyframes, over its mean
_SPEED = 0.7  # share of its limit
_FALL_TIMES = 0.8, 1.5, 2.0, 2.5  # [1/ω] to brace, to land, and for each half of stretching out
_FALL_STRENGTH = 0.6
_ROLL_TIME = 2.5  # [1/ω]
_KNEELING = Flexion(hip=0.3, knee=0.9, ankle=0.4, shoulder=1.3, elbow=1.2)
_SITTING = Flexion(hip=1.3, knee=1.3, ankle=0.3, shoulder=-0.5, elbow=1.0)
_CROUCHING = Flexion(hip=1.0, knee=1.3, ankle=0.4, shoulder=0.8, elbow=1.2)


def least_times(robot: Robot, ways: Array) -> Array:
    """Return the time in which the joints can turn by each row of angles, within their speeds."""
    return _PEAK / _SPEED * (abs(ways) / robot.model.velocityLimit[6:]).max(axis=-1)


def _timed(robot: Robot, poses: list[Array], times: Array, strength: float = 1.0) -> Motion:
    least = least_times(robot, np.diff([robot.stance, *poses], axis=0))
    return Motion.through(np.array(poses), np.maximum(times / robot.omega, least), strength)


def bracing(robot: Robot, way: Way) -> Motion:
    """Drop onto the knees and the forearms, or sit down and curl up, and then stretch out."""
    flexion, waist, neck = {"front": (_KNEELING, -0.2, -0.6), "back": (_SITTING, 0.7, 0.8)}.get(
        way, (_CROUCHING, 0.4, 0.4)
    )
    braced = flexed(robot, flexion, flexion, waist, neck)
    stretched = flexed(robot, Flexion(), Flexion(), neck=neck)
    return _timed(
        robot,
        [braced, braced, (braced + stretched) / 2, stretched],
        np.array(_FALL_TIMES),
        _FALL_STRENGTH,
    )


def rolling(robot: Robot, below: Side, forward: bool) -> Motion:
    """Swing the upper leg and arm the way that the robot is to roll, and the lower ones against."""
    ahead, behind = Flexion(hip=1.0, knee=-0.7, shoulder=1.5), Flexion(-1.2, -0.7, shoulder=-1.0)
    sides = (behind, ahead) if forward == (below is Side.LEFT) else (ahead, behind)
    swung = flexed(robot, *sides)
    return _timed(robot, [swung, robot.stance], np.full(2, _ROLL_TIME))
