"""Fitting the highest stair, the steepest slope and the longest step to what a robot's legs can do.

The hardest moment, up or down, is that in which the upper leg carries the whole robot, while the
other just reaches the ground below.
"""

import math
from collections.abc import Iterator

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array
from surefoot.robot.model.gait_shape import spanning
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.stride import place

# In leg lengths.
_LOWEST = 0.04  # any robot attempts this much, lest a rough floor stop it
_NOTCH = 0.005
_BEHIND = 0.3  # from the upper foot to the lower
_CROUCH = 0.04  # by which the hips sink for the lower leg to reach that far
_STEP, _SHORT_STEP = 0.4, 0.2  # on a slope; the second is with no ankle roll

_BEND_RESERVE = 0.35  # [rad] by which a step down bends the knee further
_SHORTEST = 0.25  # [leg lengths] any robot attempts a step of this length
_STAIR_USE, _KNEE_USE = 0.85, 0.7  # shares of a knee's torque: on a stair, and in a long step
_ANKLE_ROOM = 0.15  # [rad] that this leaves to the ankle's stop, for the body to pass over the foot
_KNEE_SWEEP = 9.2  # a knee's top speed × the step's time [rad], to lift a foot by a leg's length
WEAK_ANKLE = 0.75  # share of the sole's extent


def fit_rise(robot: Robot, usual: float) -> tuple[float, str | None]:
    """Return the highest stair in leg lengths, and what keeps it below the `usual` one."""
    if not robot.rolls_ankles:  # only its steps keep it up sideways, and a stair leaves no room
        return _LOWEST, "the ankles cannot roll"
    highest, cause = usual, None
    if (share := ankle_share(robot)) < WEAK_ANKLE:
        highest, cause = share * usual, "the ankle is too weak to push off"
    data = robot.model.createData()
    for rise, q in _poses(robot, data, highest):
        if strain := _strain(robot, data, q):
            return max(rise - _NOTCH, _LOWEST), strain
    return max(highest, _LOWEST), cause


def ankle_share(robot: Robot) -> float:
    """Return the share of a sole's length over which the ankle can bear the robot."""
    return robot.cop_region.corner.real / robot.sole_corner.real


def lifting_time(robot: Robot, lift: float) -> float:
    """Return the shortest step in which the knee can lift a foot by so many metres [s]."""
    speed = float(robot.model.velocityLimit[6:][robot.legs[0].knees].sum())
    return _KNEE_SWEEP * math.sqrt(lift / robot.leg_length) / speed


def fit_step(robot: Robot, usual: float) -> float:
    """Return the longest step of flat feet in leg lengths, whose crouch one leg has to bear."""
    data, q, leg = robot.model.createData(), robot.crouch.configuration.copy(), robot.legs[0]
    y, knees, (lower, upper) = robot.gait_width / 2, list(leg.knees), robot.position_limits
    feet = np.array([[0, y, 0, 0, 0], [0, -y, _LOWEST * robot.leg_length, 0, 0]])
    lengths = np.arange(usual, _SHORTEST, -4 * _NOTCH)[::-1].tolist()
    longest = min(usual, _SHORTEST)
    for length in lengths:
        sink = max(robot.crouch.extension - spanning(length)[0], 0.0)
        q[2] = robot.crouch.configuration[2] - sink * robot.leg_length
        place(robot, data, q, feet, 1j * y)
        weak = abs(_torques(robot, data, q)[knees]) > _KNEE_USE * robot.torque_limits[knees]
        room = min(q[7 + leg.ankle] - lower[leg.ankle], upper[leg.ankle] - q[7 + leg.ankle])
        if sink and (weak.any() or room < _ANKLE_ROOM):
            break
        longest = length
    return round(longest, 3)


def steepest(robot: Robot, rise: float) -> float:
    """Return the slope on which a step rises by so many leg lengths [°]."""
    return math.degrees(math.atan(rise / (_STEP if robot.rolls_ankles else _SHORT_STEP)))


def _poses(robot: Robot, data: pin.Data, highest: float) -> Iterator[tuple[float, Array]]:
    """Yield ever higher stairs, each with the configuration that has the left foot on it."""
    q = robot.crouch.configuration.copy()
    leg, y = robot.leg_length, robot.gait_width / 2
    q[2] -= _CROUCH * leg
    for rise in np.arange(0, highest + _NOTCH / 2, _NOTCH):
        feet = np.array([[0, y, rise * leg, 0, 0], [-_BEHIND * leg, -y, 0, 0, 0]])
        place(robot, data, q, feet, 1j * y)
        if rise >= _LOWEST:
            yield float(rise), q


def _torques(robot: Robot, data: pin.Data, q: Array) -> Array:
    """Return those with which the robot stands on its left foot."""
    model = robot.model
    J = pin.computeFrameJacobian(model, data, q, robot.sole_frames[0], pin.LOCAL_WORLD_ALIGNED)
    return (pin.computeGeneralizedGravity(model, data, q) - robot.weight * J[2])[6:]


def _strain(robot: Robot, data: pin.Data, q: Array) -> str | None:
    torque, (lower, upper) = _torques(robot, data, q), robot.position_limits
    knees = list(robot.legs[0].knees)
    for knee in knees:
        name, has = robot.joint_names[knee], robot.torque_limits[knee]
        if abs(torque[knee]) > _STAIR_USE * has:
            return f"the knee needs more than its {has:.3g} N·m ({name})"
        angle = q[7 + knee]
        stop = upper[knee] if angle > robot.crouch.joints[knee] else lower[knee]
        if abs(np.clip(angle, lower[knee], upper[knee]) - stop) < _BEND_RESERVE / len(knees):
            return f"the knee nears its stop at {stop:.2f} rad ({name})"
    return None
