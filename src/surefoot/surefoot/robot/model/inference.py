"""From a description to a body. Whatever the robot file does not give is inferred."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.robot.description.parts import Limits, SoftLimits
from surefoot.robot.description.robot_file import RobotFile
from surefoot.robot.description.shapes import Shape
from surefoot.robot.description.urdf import Urdf
from surefoot.robot.model.body import Body, Gear, LegJoints
from surefoot.robot.model.facing import find_facing
from surefoot.robot.model.joints import find_couplings, find_imu, find_locked
from surefoot.robot.model.legs import Leg, dissect, leg_shapes, sideways_of
from surefoot.robot.model.limbs import find_arms, find_legs, legs_to
from surefoot.robot.model.multibody import build_model, link_frame
from surefoot.robot.model.repairs import Repairs
from surefoot.robot.model.servos import find_servos, limit_speeds
from surefoot.robot.model.skeleton import Skeleton
from surefoot.robot.model.soles import Foot, Sole

ARMATURE_PER_TORQUE = 3e-4  # [kg·m² / N·m] URDFs give no rotor inertia; it grows with torque
_DENSEST = 1e4  # [kg / leg length³] ten times that of the stoutest real robots
_LEG_LENGTHS = 0.08, 4.0  # [m] within which the scaled defaults keep their bounds


@dataclass(frozen=True)
class Anatomy:
    """Left comes first."""

    legs: tuple[Leg, Leg]
    soles: tuple[Sole, Sole]
    R_root_base: Array


def infer(urdf: Urdf, given: RobotFile, where: str, notes: list[str]) -> tuple[Body, str]:
    """Return the body and the IMU's link. Each repair or assumption adds a line to `notes`."""
    skeleton = Skeleton(urdf)
    anatomy = _find_anatomy(skeleton, given, where, notes)
    legs, leftward = anatomy.legs, anatomy.R_root_base[:, 1]
    leg_length = _leg_length(skeleton, legs[0], leftward)
    locked = find_locked(skeleton, legs, given, where)
    couplings = find_couplings(skeleton, legs, given, where, notes)
    controlled = [name for name in skeleton.names[2:] if name not in locked]
    index = {skeleton.names.index(name): place for place, name in enumerate(controlled)}

    repairs = Repairs(urdf, given, leg_length, notes)
    T_base_root = _base_frame(skeleton, anatomy, leg_length)
    model = build_model(urdf, repairs.inertias(), controlled, T_base_root)
    limits = repairs.limits(controlled, [skeleton.names[joint] for joint in legs[0].joints], where)
    soft = repairs.soft_limits(limits)
    dynamics = repairs.dynamics(limits)
    _set_limits(model, limits, soft)
    described = np.array([urdf.joints[name].rotor_inertia for name in model.names[2:]])
    guess = np.where(described > 0, described, ARMATURE_PER_TORQUE * model.effortLimit[6:])
    model.armature[6:] = given.actuator_values(model.names[2:], "rotor_inertia", guess)
    limit_speeds(model, servos := find_servos(given, model, couplings))
    shapes = leg_shapes(skeleton, legs, leftward, leg_length, notes)
    left, right = (
        _place_leg(skeleton, leg, own, anatomy.R_root_base, index)
        for leg, own in zip(legs, shapes, strict=True)
    )
    arms = [
        [index[joint] for joint in arm.joints if joint in index]
        for arm in find_arms(skeleton, legs[0].joints + legs[1].joints)
    ]
    body = Body(
        urdf=urdf,
        model=model,
        joint_names=tuple(controlled),
        soles=anatomy.soles,
        sole_frames=(_add_sole(model, anatomy.soles[0]), _add_sole(model, anatomy.soles[1])),
        legs=(left, right),
        arms=list(filter(None, arms)),
        gears=[
            Gear(controlled.index(name), controlled.index(leader), ratio, offset)
            for name, (leader, ratio, offset) in couplings.items()
        ],
        servos=servos,
        leg_length=leg_length,
        stops=np.transpose([limits[name][:2] for name in controlled]),
        approach_rates=np.array([soft[name].k_position for name in controlled]),
        dry_friction=np.array([dynamics[name].friction for name in controlled]),
        viscous_friction=np.array([dynamics[name].damping for name in controlled]),
    )
    repairs.match_knees(body)
    return body, given.imu_link or find_imu(skeleton, legs)


def _find_anatomy(skeleton: Skeleton, given: RobotFile, where: str, notes: list[str]) -> Anatomy:
    entries = (given.feet.left, given.feet.right) if given.feet else (None, None)
    if given.feet is None:
        limbs = find_legs(skeleton)
    elif (named := legs_to(skeleton, (given.feet.left.link, given.feet.right.link))) is None:
        raise InputError(f"{where}: feet: left and right should each end a leg of its own")
    else:
        limbs = named
    sideways = sideways_of(skeleton, limbs)
    first, second = legs = tuple(dissect(skeleton, limb, sideways) for limb in limbs)
    _check_units(skeleton, _leg_length(skeleton, first, sideways))
    keys = ("feet.left", "feet.right") if given.feet else ("feet", "feet")
    one, other = (
        Foot(skeleton, leg).footprint(entry, f"{where}: {key}", notes)
        for leg, entry, key in zip(legs, entries, keys, strict=True)
    )
    R_root_base = find_facing(skeleton, (first, second), (one, other), given, where)
    leftward = R_root_base[:, 1]
    if (one.centre - other.centre) @ leftward < 0:
        if given.feet:
            raise InputError(
                f"{where}: feet: the left one is on the right; swap them, or set forward"
            )
        first, second, one, other = second, first, other, one
    if not given.feet and one.lies_sideways and other.lies_sideways:
        notes.append("the feet's shapes lie sideways; turned them to point forward")
        one = one.turned(skeleton.origins[first.ankle], leftward)
        other = other.turned(skeleton.origins[second.ankle], leftward)
    left, right = (
        footprint.sole(skeleton, entry.link if entry else skeleton.link(leg.foot), leftward)
        for leg, footprint, entry in zip((first, second), (one, other), entries, strict=True)
    )
    return Anatomy((first, second), (left, right), R_root_base)


def _check_units(skeleton: Skeleton, leg_length: float) -> None:
    source, mass = skeleton.urdf.source, skeleton.urdf.mass
    if not _LEG_LENGTHS[0] <= leg_length <= _LEG_LENGTHS[1]:
        raise InputError(
            f"{source}: the legs are {leg_length:.3g} m long, outside "
            f"{_LEG_LENGTHS[0]} to {_LEG_LENGTHS[1]} m; give lengths in metres"
        )
    if mass > _DENSEST * leg_length**3:
        raise InputError(
            f"{source}: {mass:.0f} kg is too much for legs of {leg_length:.2f} m; give masses in kg"
        )


def _leg_length(skeleton: Skeleton, leg: Leg, leftward: Array) -> float:
    """Return the distance from the ankle to the top of the hip, with the knee straight."""
    origins = skeleton.origins[leg.joints]
    turn = pin.exp3(-leg.bend(skeleton, leftward) / len(leg.knees) * leg.hinge(skeleton, leftward))
    for knee in map(leg.joints.index, leg.knees):
        origins[knee:] = origins[knee] + (origins[knee:] - origins[knee]) @ turn.T
    return float(np.linalg.norm(origins - origins[-1], axis=1).max())


def _base_frame(skeleton: Skeleton, anatomy: Anatomy, leg_length: float) -> pin.SE3:
    """Return T_base_root. The base keeps the root link's origin, if that is near the hips."""
    hips = skeleton.origins[[leg.hip for leg in anatomy.legs]].mean(axis=0)
    far = np.linalg.norm(hips) > leg_length / 2
    return pin.SE3(anatomy.R_root_base, hips * far).inverse()


def _set_limits(
    model: pin.Model, limits: Mapping[str, Limits], soft: Mapping[str, SoftLimits]
) -> None:
    _, _, effort, velocity = np.array([limits[name] for name in model.names[2:]]).T
    lower, upper, _ = np.array([soft[name] for name in model.names[2:]]).T
    model.lowerPositionLimit[7:], model.upperPositionLimit[7:] = lower, upper
    model.effortLimit[6:], model.velocityLimit[6:] = effort, velocity


def _place_leg(
    skeleton: Skeleton, leg: Leg, shapes: list[Shape], R_root_base: Array, index: dict[int, int]
) -> LegJoints:
    """`index` leads from the skeleton's joints to their places in a joint vector."""
    flexing = np.sign(skeleton.axes[leg.knees] @ R_root_base[:, 1]) / len(leg.knees)
    return LegJoints(
        joints=[index[joint] for joint in leg.joints],
        parts=leg.parts(skeleton, R_root_base),
        hip=index[leg.hip],
        knees=[index[knee] for knee in leg.knees],
        ankle=index[leg.ankle],
        ankle_roll=None if leg.ankle_roll is None else index[leg.ankle_roll],
        shapes=shapes,
        straight=-leg.bend(skeleton, R_root_base[:, 1]) * flexing,
        flexing=flexing,
    )


def _add_sole(model: pin.Model, sole: Sole) -> int:
    foot, kind = link_frame(model, sole.link), pin.FrameType.OP_FRAME
    placement = foot.placement * pin.SE3(sole.pose)
    return model.addFrame(pin.Frame(f"sole:{sole.link}", foot.parentJoint, 0, placement, kind))
