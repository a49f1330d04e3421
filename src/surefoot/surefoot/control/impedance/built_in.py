"""The springs that the parameters of the section `impedance` describe."""

from collections.abc import Iterable

import numpy as np
import pinocchio as pin

from surefoot.control.impedance.ports import BodyState, Joints, Port, Standing
from surefoot.control.impedance.spring import Law
from surefoot.core.errors import InputError
from surefoot.core.poses import Pose
from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.model.gains import most_damping
from surefoot.robot.model.payload_model import PayloadModel
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import ImpedanceConfig

BUILT_IN = "arms", "torso", "standing"
CROUCH_NEEDS = "impedance.crouch: acts only with impedance.standing=true"

_PELVIS = 0.25  # share of the body's inertia that its tilt is damped for, since the torso gives
_UPWARD = 4.0  # how much stiffer the CoM is up and down than level


def sprung_joints(robot: Robot) -> dict[str, list[int]]:
    """Return the joints that `impedance.arms` and `impedance.torso` each hang on springs."""
    arms = [joint for arm in robot.arms for joint in arm]
    torso = sorted(set(range(len(robot.stance))) - {*arms, *robot.leg_joints})
    return {"arms": arms, "torso": torso}


def built_in(robot: Robot, config: ImpedanceConfig, standing: bool) -> dict[str, tuple[Port, Law]]:
    """Return those that act. A robot that is `standing` on springs has them on all its joints."""
    arms, torso = sprung_joints(robot).values()
    springs: dict[str, tuple[Port, Law]] = {}
    for name, joints, wanted, stiffness in (
        ("arms", arms, config.arms, config.arm_stiffness),
        ("torso", torso, config.torso, config.torso_stiffness),
    ):
        if joints and (wanted or standing):
            gains = stiffness * robot.torque_limits[joints], robot.locked_inertias[joints]
            law = _law(*gains, robot.stance[joints], config)
            damping = np.minimum(law.damping, most_damping(robot)[joints])
            springs[name] = Joints(tuple(joints)), law._replace(damping=damping)
    if standing:
        springs["standing"] = _standing(robot, config)
    for port, _ in springs.values():
        refuse_servos(robot, port.joints)
    if config.standing:
        refuse_servos(robot, range(len(robot.stance)))
    return springs


def refuse_servos(robot: Robot, joints: Iterable[int]) -> None:
    for joint in joints:
        if robot.servos.joints[joint]:
            name = robot.joint_names[joint]
            raise InputError(f"impedance: a spring needs torque motors, and {name} is a servo")


def _standing(robot: Robot, config: ImpedanceConfig) -> tuple[Port, Law]:
    port = Standing(tuple(robot.leg_joints))
    body = BodyState(robot, PayloadModel(robot))
    leg = robot.leg_length
    target = port.measure(body)[0]
    feet = Pose(0.5j * robot.stance_width), Pose(-0.5j * robot.stance_width)
    target[0], target[2] = robot.cop_region.between(feet, 0.5).real, target[2] - config.crouch * leg
    pin.ccrba(robot.model, body.data, body.q, np.zeros(robot.model.nv))
    level = config.com_stiffness * robot.weight / leg
    stiffness = np.r_[
        level, level, _UPWARD * level, [config.tilt_stiffness * robot.weight * leg] * 3
    ]
    inertias = np.r_[[robot.weight / GRAVITY] * 3, np.diag(body.data.Ig.inertia) * _PELVIS]
    return port, _law(stiffness, inertias, target, config)


def _law(stiffness: Array, inertias: Array, target: Array, config: ImpedanceConfig) -> Law:
    damping = 2 * config.damping_ratio * np.sqrt(stiffness * inertias)
    return Law(np.diag(stiffness), np.diag(damping), target, np.zeros(len(target)))
