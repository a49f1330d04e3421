"""Whether a robot has the range and the torque to get up, by statics alone.

Every way up passes through a crouch on flat soles, with the CoM above them and the hands or the
seat near the floor. A search may yet find a way without that, by momentum, or none with it.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.control.safety.statics import Statics
from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.planning.recovery.file import motions_of
from surefoot.robot.model.anatomy import Flexion, flexed
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.symmetry import symmetry

_STEPS = 9  # across the range of each joint
_NEAR, _SEAT = 0.3, 0.15  # [leg lengths] above the floor; and of the seat below the hips
_PUSH_UP = 1 / 18  # [weight × arm length] for a sixth of the weight, a third of an arm away
_FAR = 10.0  # [rad] beyond any limit


class _Crouch(NamedTuple):
    gap: float  # [m] from the floor to the hands or the seat
    joints: Array
    pitch: float


def floor_verdict(robot: Robot) -> str:
    try:
        file = motions_of(robot)
    except InputError:
        if lack := lack_for_getting_up(robot):
            return f"it may not get up: {lack}"
        return f"it has the range and the torque to get up; run: surefoot get-up {robot.source}"
    sides = [side for side in ("back", "front") if file.starting_from(side)]
    return f"it gets up from its {' and its '.join(sides)}" if sides else _no_way(robot)


def _no_way(robot: Robot) -> str:
    return ": ".join(filter(None, ["no way up was found", lack_for_getting_up(robot)]))


def lack_for_getting_up(robot: Robot) -> str:
    if not symmetry(robot):
        return "its left and right limbs do not mirror each other"
    if not robot.hands:
        return "it has no arms to push with"
    crouches = sorted(_crouches(robot), key=lambda crouch: crouch.gap)
    if not (low := [each for each in crouches if each.gap < _NEAR * robot.leg_length]):
        gap = crouches[0].gap if crouches else robot.leg_length
        return f"its legs bend too little, and leave its hands {100 * gap:.0f} cm off the floor"
    statics, limits = Statics(robot), robot.torque_limits
    needs = [abs(statics.torques(each.joints, np.array([0.0, each.pitch]))) for each in low]
    need = min(needs, key=lambda torques: (torques / limits).max())
    for arm in robot.arms:
        shoulder = min(arm[:2], key=limits.__getitem__)
        need[shoulder] = _PUSH_UP * robot.weight * _arm_length(robot)
    if need[worst := (need / limits).argmax()] > limits[worst]:
        return f"{robot.joint_names[worst]} needs {need[worst]:.3g} N·m and has {limits[worst]:.3g}"
    return ""


def _arm_length(robot: Robot) -> float:
    stance, hand = Posture(robot.model, robot.crouch.configuration), robot.hands[0]
    palm = (stance.link(hand.link) * pin.SE3(hand.pose)).translation
    return float(np.linalg.norm(palm - stance.origin(hand.joints[1])))


def _crouches(robot: Robot) -> Iterator[_Crouch]:
    """Yield the poses on a grid that balance on flat soles."""
    posture, leg, arm = Posture(robot.model), robot.legs[0], _arm_length(robot)
    everything, most = list(range(len(robot.stance))), Flexion(_FAR, _FAR, _FAR)
    room = abs(flexed(robot, most, most) - robot.crouch.joints)
    rooms = room[leg.hip], room[leg.knees].sum(), room[leg.ankle]
    grid = [np.linspace(-0.4, each, _STEPS) for each in rooms]
    for *angles, waist in itertools.product(*grid, (0.0, _FAR)):
        flexion = Flexion(*angles)
        posture.move(everything, joints := flexed(robot, flexion, flexion, waist))
        sole = posture.frame(robot.sole_frames[0])
        if abs(sole.actInv(posture.com)[0]) < robot.sole_corner.real:
            hand = sole.actInv(posture.origin(robot.hands[0].joints[1]))[2] - arm
            seat = sole.actInv(posture.origin(leg.hip))[2] - _SEAT * robot.leg_length
            yield _Crouch(
                min(hand, seat), joints, np.arctan2(sole.rotation[2, 0], sole.rotation[2, 2])
            )
