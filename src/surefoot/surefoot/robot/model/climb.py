"""Fitting the highest stair and the steepest slope to what a robot's legs can do.

The hardest moment, up or down, is that in which the upper leg carries the whole robot, while the
other just reaches the ground below.
"""

import math
from collections.abc import Iterator

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.stride import place

# In leg lengths.
_LOWEST = 0.04  # any robot attempts this much, lest a rough floor stop it
_NOTCH = 0.005
_BEHIND = 0.3  # from the upper foot to the lower
_CROUCH = 0.04  # by which the hips sink for the lower leg to reach that far
_STEP, _SHORT_STEP = 0.4, 0.2  # on a slope; the second is with no ankle roll

_BEND_RESERVE = 0.35  # [rad] by which a step down bends the knee further
WEAK_ANKLE = 0.75  # share of the sole's extent


def fit_rise(robot: Robot, usual: float) -> tuple[float, str | None]:
    """Return the highest stair in leg lengths, and what keeps it below the `usual` one."""
    if not robot.rolls_ankles:  # only its steps keep it up sideways, and a stair leaves no room
        return _LOWEST, "the ankles cannot roll"
    highest, cause = usual, None
    if (share := robot.cop_region.corner.real / robot.sole_corner.real) < WEAK_ANKLE:
        highest, cause = share * usual, "the ankle is too weak to push off"
    data = robot.model.createData()
    for rise, q in _poses(robot, data, highest):
        if strain := _strain(robot, data, q):
            return max(rise - _NOTCH, _LOWEST), strain
    return max(highest, _LOWEST), cause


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


def _strain(robot: Robot, data: pin.Data, q: Array) -> str | None:
    model, (lower, upper) = robot.model, robot.position_limits
    J = pin.computeFrameJacobian(model, data, q, robot.sole_frames[0], pin.LOCAL_WORLD_ALIGNED)
    torque = (pin.computeGeneralizedGravity(model, data, q) - robot.weight * J[2])[6:]
    knees = list(robot.legs[0].knees)
    for knee in knees:
        name, has = robot.joint_names[knee], robot.torque_limits[knee]
        if abs(torque[knee]) > has:
            return f"the knee needs more than its {has:.3g} N·m ({name})"
        angle = q[7 + knee]
        stop = upper[knee] if angle > robot.crouch.joints[knee] else lower[knee]
        if abs(np.clip(angle, lower[knee], upper[knee]) - stop) < _BEND_RESERVE / len(knees):
            return f"the knee nears its stop at {stop:.2f} rad ({name})"
    return None
