"""Fitting the gait and the top speeds to what a robot's joints can do."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from surefoot.core.memo import remembered
from surefoot.core.signals import Array
from surefoot.robot.model.gait_shape import BRISKEST, GaitShape, raciness
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.stride import Stride, rehearse

_NOTCHES = {"step_time": 1.1, "double_support": 0.75, "swing_height": 0.72}  # as factors
_QUICKEST_STEP = 0.1  # [s]
_MOST_NOTCHES = 2
_WORTHWHILE = 0.04  # the relief, as a share of a joint's limit, that a notch must bring
_PRECISION = 0.04  # share of a top speed to which it is found
_SPEED_USE = 0.85  # share of a joint's top speed for an easy walk, leaving some for balance
# The whole-body QP cuts off peaks of speed, and a racing leg makes up for that within its swing.
_RACING_SPEED_USE = 0.115
_TORQUE_USE = 1.1  # a peak may be cut off a little
_FASTEST_TORQUE_USE = 0.82  # but the fastest walks need the rest for balance
_WEAK_PUSH = 0.7  # the push-off strength down to which the top speed goes with its root
_SERVO_TORQUE_USE = 0.85  # and a servo then loses its place
# A soft servo cannot pass its unloaded speed, so it cuts off a peak and catches up afterwards.
# Robots fall from about 1.5 on.
_SERVO_SPEED_USE = 1.35
_LEAST_ON_SERVOS = 0.25  # share of a top speed that is left, however slow the servos
# A foot on its edge grips little against a twist. So in a turn, such feet differ in speed by no
# more than this share of the top speed forward.
_EDGE_TURN = 0.4
# A foot that catches the robot gets this much more acceleration than its hip could give a straight
# leg, since the knee bends and the body turns against it.
_BODY_HELPS, _LEAST_SHARE = 1.3, 2 / 3
_SWINGING = "hip pitch", "hip roll"
_STOP_MARGIN = 0.03  # [rad]
MOST_MISSED = 0.03  # [rad]
# The part of a `Stride` that each top speed limits, and in which direction.
TOP_SPEEDS = {
    "max_forward": ("vx", 1),
    "max_backward": ("vx", -1),
    "max_sideways": ("vy", 1),
    "max_yaw_rate": ("yaw_rate", 1),
}


class Envelope(NamedTuple):
    step_time: float
    double_support: float
    swing_height: float
    heel_to_toe: bool
    knee_bend: float
    rolling_speed: float
    max_forward: float
    max_backward: float
    max_sideways: float
    max_yaw_rate: float

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> "Envelope":
        return cls(*(parameters[_parameter(name)] for name in cls._fields))

    @property
    def parameters(self) -> dict[str, Any]:
        return {_parameter(name): value for name, value in self._asdict().items()}


def _parameter(name: str) -> str:
    return f"{'planner' if name in TOP_SPEEDS else 'gait'}.{name}"


def _gait_of(either: Envelope | Stride) -> dict[str, Any]:
    return {name: getattr(either, name) for name in Envelope._fields if name in Stride._fields}


def fit_envelope(robot: Robot, usual: Envelope) -> Envelope:
    """Return what is usual for the robot's size, eased as far as its own limits call for."""
    easy = Stride(**_gait_of(usual), vx=robot.walking_speed)
    step_time = min(easy.step_time, max(robot.longest_step_time, _QUICKEST_STEP))
    easy = _fit_steps(robot, easy._replace(step_time=step_time))
    # A joint that even the easy walk strains is allowed as much at the top speeds.
    allowed = np.maximum(_strains(robot, easy, 1.0), 1.0)

    def holds(stride: Stride) -> bool:
        speed_use = 1 + _RACING_SPEED_USE * min(GaitShape.at(robot, stride, stride.vx).racing, 1)
        return bool((_strains(robot, stride, speed_use) <= allowed).all())

    def top(name: str, most: float, least: float) -> float:
        return _top_speed(easy, name, holds, least, most)

    pushed = usual.max_forward * math.sqrt(
        max(robot.push_off_strength * raciness(robot), _WEAK_PUSH)
    )
    forward = top("max_forward", min(pushed, _fastest(robot, easy)), robot.walking_speed)
    turn = math.inf if robot.rolls_ankles else _EDGE_TURN * forward / robot.gait_width
    return Envelope(
        **_gait_of(easy),
        max_forward=forward,
        max_backward=top("max_backward", usual.max_backward, robot.walking_speed / 2),
        max_sideways=top("max_sideways", usual.max_sideways, 0.01),
        max_yaw_rate=top("max_yaw_rate", min(usual.max_yaw_rate, turn), 0.01),
    )


def fit_to_soft_servos(robot: Robot, envelope: Envelope) -> Envelope:
    """Lower the top speeds to those with which the legs' soft servos can keep up."""
    soft = [joint for joint in robot.leg_joints if robot.servos.soft[joint]]
    allowed = _SERVO_SPEED_USE * robot.model.velocityLimit[6:][soft]

    def holds(stride: Stride) -> bool:
        return bool((rehearse(robot, stride).speed[soft] <= allowed).all())

    def top(name: str) -> float:
        most = getattr(envelope, name)
        return _top_speed(gait, name, holds, _LEAST_ON_SERVOS * most, most)

    gait = Stride(**_gait_of(envelope))
    inputs = *robot.stamp, repr((soft, envelope))
    return envelope._replace(**remembered(inputs, lambda: {name: top(name) for name in TOP_SPEEDS}))


def at_speed(gait: Stride, name: str, speed: float) -> Stride:
    """Return a stride that goes only the way which the top speed of this name limits."""
    part, sign = TOP_SPEEDS[name]
    velocity: dict[str, Any] = {"vx": 0.0} | {part: sign * speed}
    return gait._replace(**velocity)


def _top_speed(
    gait: Stride, name: str, holds: Callable[[Stride], bool], least: float, most: float
) -> float:
    """Bisect for the highest speed at which a stride `holds`."""
    low, high = min(least / most, 1.0), 1.0
    if holds(at_speed(gait, name, most)):
        return most
    while high - low > _PRECISION * low:
        share = math.sqrt(low * high)
        low, high = (share, high) if holds(at_speed(gait, name, share * most)) else (low, share)
    return low * most


def _fastest(robot: Robot, stride: Stride) -> float:
    """Return the speed of the longest stride that leaves balance a longer one to take."""
    quickened = stride.heel_to_toe * raciness(robot) * (1 - BRISKEST)
    return robot.longest_stride / stride.step_time / (1 - quickened)


def _fit_steps(robot: Robot, stride: Stride) -> Stride:
    """Ease the steps one notch at a time, for as long as a notch relieves the joints enough."""

    def overload(stride: Stride) -> float:
        return float(np.linalg.norm(np.maximum(_strains(robot, stride, _SPEED_USE) - 1, 0.0)))

    notches = dict.fromkeys(_NOTCHES, _MOST_NOTCHES)
    present = overload(stride)
    while present > _WORTHWHILE and any(notches.values()):
        eased = {
            key: stride._replace(**{key: factor * getattr(stride, key)})
            for key, factor in _NOTCHES.items()
            if notches[key]
        }
        least, key = min((overload(candidate), key) for key, candidate in eased.items())
        if present - least < _WORTHWHILE:
            break
        stride, present, notches[key] = eased[key], least, notches[key] - 1
    return stride


def _strains(robot: Robot, stride: Stride, speed_use: float) -> Array:
    """Return the shares that a stride takes of the torques, speeds and ranges in the legs."""
    needs, (lower, upper), legs = rehearse(robot, stride), robot.position_limits, robot.leg_joints
    speed = needs.speed / (speed_use * robot.model.velocityLimit[6:])
    past = np.maximum(lower - needs.lowest, needs.highest - upper) + _STOP_MARGIN
    # Of the torques, only those that a gentler gait can spare count.
    lifting = [joint for leg in robot.legs for joint in (leg.hip, *leg.knees)]
    racing = GaitShape.at(robot, stride, stride.vx).racing
    use = np.interp(racing, (0.7, 1.1), (_TORQUE_USE, _FASTEST_TORQUE_USE))
    uses = np.where(robot.servos.joints, _SERVO_TORQUE_USE, use)
    torque = needs.torque / (uses * robot.torque_limits)
    return np.r_[torque[lifting], speed[legs], 1 + past[legs], needs.missed / MOST_MISSED]


def fit_swing_acceleration(robot: Robot, usual: float) -> float:
    """Return what a step that catches the robot may ask of a foot, if less than `usual` [m/s²]."""
    leg = robot.legs[0]
    hips = [j for j, part in zip(leg.joints, leg.parts, strict=True) if part in _SWINGING]
    straight = robot.leg_length * robot.torque_limits[hips] / robot.locked_inertias[hips]
    return round(min(max(_BODY_HELPS * straight.min(initial=usual), _LEAST_SHARE * usual), usual))
