"""The stiffness and damping that the motors are given, bounded so that any motor can hold them.

A spring K and a damper D that are computed every T and held in between are stable if

    M ≻ D·T/2 + K·T²/4    and    D > K·T/2.

Rotor inertia is the least known part of the mass matrix M, and some simulators have none. So the
bounds hold for the bare links at a period of 2 ms, and with light rotors at one of 5 ms.
They also hold for a light rotor alone, as it is within the backlash of its gears.
"""

import functools
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.signals import MOTOR_PERIOD, Array
from surefoot.robot.model.robot import Robot

_SLOW_PERIOD = 0.005  # [s] of the springs
_LIGHT_ROTORS, _USUAL_ROTORS = 0.4, 0.7  # shares of the model's rotor inertia
_LEAST_ROTOR = 0.2  # share of a link's inertia that is assumed, however light the rotor is
_USED = 0.75  # share of the inertia that the gains may use up
_LAG_MARGIN = 1.5  # factor on the least damping that a spring needs
_NEARLY_STRAIGHT = 0.3  # share of the stance's joint angles
_UPPER_RATE = 5.0  # [ω] the damping above the legs, over the inertia that a joint swings
_SPRING_RATE = 4.0  # [ω] stiffness over damping
_ROTOR_RATE = 200.0  # [1/s] the least damping, over the rotor's inertia
_BEARING = 2.0  # [weight × CoM height / rad] of each joint of a leg that has to stand by itself
_GIVE = 0.25  # [rad] of a joint at its torque limit, on the floor
_SNAP = 0.7  # share of its speed limit
_HOLD_BANDWIDTH = 6.0  # [ω] of any other joint, with all that it carries
_RATTLING, _SLOWEST_HAND = 160.0, 8.0  # [rad/s] for an arm that is all rotor, and for one with none


class Gains(NamedTuple):
    stiffness: Array  # [N·m/rad]
    damping: Array  # [N·m·s/rad]


@functools.lru_cache(maxsize=16)
def walking_gains(robot: Robot, leg_rate: float) -> Gains:
    """Return moderate gains, or those that the robot file's `actuators` give.

    `leg_rate` [1/s] is the damping that is wanted in the legs, over the inertia that each swings.
    """
    rates = np.where(robot.leg_sides < 0, _UPPER_RATE * robot.omega, leg_rate)
    ratio = _SPRING_RATE * robot.omega
    damping = np.maximum(rates * robot.locked_inertias, _ROTOR_RATE * robot.armature)
    damping = np.minimum(damping, most_damping(robot, ratio))
    damping = robot.given.actuator_values(robot.joint_names, "damping", damping)
    stiffness = robot.given.actuator_values(robot.joint_names, "stiffness", ratio * damping)
    return _but_for_servos(robot, stiffness, damping)


@functools.lru_cache(maxsize=16)
def holding_gains(robot: Robot) -> Gains:
    """Return gains on which the robot stands with no feedback: the springs outweigh gravity."""
    stiffness = (_HOLD_BANDWIDTH * robot.omega) ** 2 * robot.locked_inertias
    stiffness[robot.leg_joints] = _BEARING * robot.weight * robot.com_height
    ratio = 2 / (_LAG_MARGIN * _SLOW_PERIOD)
    stiffness = np.minimum(stiffness, ratio * most_damping(robot, ratio))
    room = [(2 * M - stiffness * T**2 / 2) / T for M, T in _cases(robot)]
    critical = 2 * np.sqrt(stiffness * robot.locked_inertias)
    damping = np.maximum(np.min([*room, critical], axis=0), stiffness / ratio)
    return _but_for_servos(robot, stiffness, damping)


@functools.lru_cache(maxsize=16)
def floor_gains(robot: Robot) -> Gains:
    """Return gains on which any limb can bear the body, as it has to on the floor."""
    ratio = 2 / (_LAG_MARGIN * _SLOW_PERIOD)
    stiffness = np.minimum(robot.torque_limits / _GIVE, ratio * most_damping(robot, ratio))
    stiffness = np.minimum(stiffness, _BEARING * robot.weight * robot.com_height)
    room = [(2 * M - stiffness * T**2 / 2) / T for M, T in _cases(robot)]
    damping = np.minimum(np.min(room, axis=0), stiffness / (_SPRING_RATE * robot.omega))
    return _but_for_servos(robot, stiffness, np.maximum(damping, stiffness / ratio))


@functools.lru_cache(maxsize=16)
def floor_torques(robot: Robot) -> Array:
    """Return the most that each of the `floor_gains` may strain against an obstacle.

    A joint that slips free of a torque τ reaches a speed of about τ / (D + √(K·M)). That has to be
    within its limit, which takes much of the torque from a light wrist. Only arms get caught so.
    """
    stiffness, damping = floor_gains(robot)
    impedance = damping + np.sqrt(stiffness * least_inertias(robot, _USUAL_ROTORS))
    in_arms = np.isin(range(len(stiffness)), [joint for arm in robot.arms for joint in arm])
    safe = np.minimum(_SNAP * robot.model.velocityLimit[6:] * impedance, robot.torque_limits)
    return np.where(in_arms & ~robot.servos.joints, safe, robot.torque_limits)


def _but_for_servos(robot: Robot, stiffness: Array, damping: Array) -> Gains:
    """A servo has its own gains, whatever it is told."""
    servos = robot.servos
    return Gains(
        np.where(servos.joints, servos.stiffness, stiffness),
        np.where(servos.joints, servos.damping, damping),
    )


def most_damping(robot: Robot, ratio: float = 0.0) -> Array:
    """Return the greatest stable damping, beside a stiffness of `ratio` [1/s] times as much."""
    return np.min([M / (T / 2 + ratio * T**2 / 4) for M, T in _cases(robot)], axis=0)


def most_hand_bandwidth(robot: Robot) -> float:
    """Return that at which gains for a whole arm do not yet shake a rotor within its backlash."""
    arms = robot.hand_sides >= 0
    shares = robot.armature[arms] / robot.locked_inertias[arms]
    return max(_RATTLING * float(np.sqrt(shares.min(initial=1.0))), _SLOWEST_HAND)


@functools.lru_cache(maxsize=16)
def least_inertias(robot: Robot, rotors: float) -> Array:
    """Return a diagonal that the joints' mass matrix exceeds, with this share of the rotors.

    It is Gershgorin's bound on the inverse, with the base afloat. It is taken in the stance and
    with the limbs nearly straight, where they turn most easily about their length.
    """
    model, least = robot.model.copy(), []
    model.armature *= rotors
    for share in (1.0, _NEARLY_STRAIGHT):
        q = robot.crouch.configuration.copy()
        q[7:] *= share
        upper = np.triu(pin.computeMinverse(model, model.createData(), q))[6:, 6:]
        inverse = abs(upper + np.triu(upper, 1).T)
        scales = np.sqrt(np.diag(inverse))
        least.append(1 / (scales * (inverse @ (1 / scales))))
    return np.min(least, axis=0)


def _cases(robot: Robot) -> list[tuple[Array, float]]:
    """Return the inertias that may be used up, each with a period of the springs."""
    bare = least_inertias(robot, 0.0)
    return [
        (_USED * bare, MOTOR_PERIOD),
        (_LIGHT_ROTORS * np.maximum(robot.armature, _LEAST_ROTOR * bare), MOTOR_PERIOD),
        (_USED * least_inertias(robot, _LIGHT_ROTORS), _SLOW_PERIOD),
    ]
