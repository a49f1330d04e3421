"""The motions that any humanoid has with no search: bracing for a fall, and stretching out."""

import numpy as np

from surefoot.core.signals import Array
from surefoot.planning.recovery.file import Brace, Motion
from surefoot.robot.model.anatomy import Flexion, flexed, spread_arms, spread_legs
from surefoot.robot.model.robot import Robot

_PEAK = 1.5  # a joint's top speed between two keyframes, over its mean
_SPEED = 0.7  # share of its limit
_FORESIGHT, _HUNCH, _STRENGTH = 0.2, 0.3, 0.7  # of a brace; the first in 1/ω
_STRETCH_TIME = 1.7  # [1/ω] for a radian
_WIDE, _ASTRIDE = 1.3, 0.4  # [rad] of the arms, and of the legs
_KNEELING = Flexion(hip=0.2, knee=0.9, ankle=0.2, shoulder=2.0, elbow=1.5)
_SITTING = Flexion(hip=0.8, knee=1.5, ankle=0.3, shoulder=-1.1, elbow=0.5)
_RESTING = Flexion(hip=-0.3, knee=-0.6, ankle=-0.6, shoulder=1.0, elbow=1.5)
_CROUCHING = Flexion(hip=1.0, knee=1.3, ankle=0.4, shoulder=0.8, elbow=1.2)


def least_times(robot: Robot, ways: Array) -> Array:
    """Return the time in which the joints can turn by each row of angles, within their speeds."""
    return _PEAK / _SPEED * (abs(ways) / robot.model.velocityLimit[6:]).max(axis=-1)


def usual_rest(robot: Robot) -> Array:
    """Lie straight, with the forearms in front of the chest."""
    return flexed(robot, _RESTING, _RESTING)


def usual_brace(robot: Robot) -> Brace:
    """Drop onto the knees and the forearms, or sit down onto the elbows with the chin tucked in."""
    sides = [(_KNEELING, -0.2, -0.8), (_SITTING, 0.7, 1.0), *[(_CROUCHING, 0.4, 0.4)] * 2]
    landing = np.array([flexed(robot, each, each, waist, neck) for each, waist, neck in sides])
    ends = _RESTING, Flexion(), _RESTING, _RESTING
    flat = [flexed(robot, it, it, neck=side[2]) for it, side in zip(ends, sides, strict=True)]
    return Brace(
        toppling=landing.tolist(),
        landing=landing.tolist(),
        easing=((landing + flat) / 2).tolist(),
        foresight=min(_FORESIGHT / robot.omega, 1.0),
        hunch=_HUNCH,
        strength=_STRENGTH,
    )


def stretching(robot: Robot, start: Array, end: Array, wide: bool) -> Motion:
    """Go from one pose to another. Limbs that go the `wide` way round come free of each other."""
    poses = [spread_arms(robot, pose, _WIDE) for pose in (start, end) if wide]
    poses = [spread_legs(robot, pose, _ASTRIDE) for pose in poses]
    ways = np.diff([start, *poses, end], axis=0)
    times = np.maximum(_STRETCH_TIME * np.sqrt(abs(ways).max(axis=1)), 0.2) / robot.omega
    times = np.maximum(times, least_times(robot, ways))
    return Motion.through(np.array([*poses, end]), times.clip(0.02, 30))
