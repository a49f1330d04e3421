"""Quick MuJoCo models of a robot on its springs, as the conditions draw it from a seed.

An actuator's activation is its spring's set-point, and its control is the rate of that.
"""

import mujoco
import numpy as np

from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.model.gains import floor_gains, floor_torques
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.skin import head_links
from surefoot.robot.model.spine import spine
from surefoot.robot.model.symmetry import Symmetry
from surefoot.sim.config import SimConfig
from surefoot.sim.errors import draw_errors
from surefoot.sim.mujoco.gap import Gap
from surefoot.sim.mujoco.layout import body_name, link_of
from surefoot.sim.mujoco.world import MIDLINE, world_spec

STEP = 0.005  # [s]
_SHAPE_ERROR = 0.01  # [leg lengths] since no collision shape is quite the true one
HEAD = "head"  # a body
_OF_A_GEOM = "type", "size", "pos", "quat", "meshname", "contype", "conaffinity"
_HEAD_ROOM = 0.025  # [leg lengths]
_SLOPE = 0.05  # of the floor, which leaves a motion some margin both ways
_ALOFT = 5.0  # [m]
# One half model in four goes beyond the preset, since makers' own models do.
_SLUGGISH = {"friction": 1.1, "joint_damping": 0.08, "rotor_inertia": 2.0}
_BURDEN = 0.06  # share of the robot's mass that is then added to its trunk, as by a battery
_HULL = 100  # vertices
_FRICTION_HARDNESS = 10.0
_SOFTEST = 0.06  # [s] MuJoCo's time constant of the ground, where a sole sinks the most


def whole_model(
    robot: Robot, config: SimConfig, seed: int, governed: bool = False
) -> mujoco.MjModel:
    """Its head is larger than the true one, so that a motion keeps that clear of the floor."""
    spec = _spec(robot, config, seed, np.ones(len(robot.stance)))
    if governed:
        _govern(spec, robot)
    for geom in spec.body(HEAD).geoms:
        geom.margin, geom.conaffinity = _HEAD_ROOM * robot.leg_length, spec.geoms[0].contype
    return spec.compile()


def half_model(robot: Robot, mirror: Symmetry, config: SimConfig, seed: int) -> mujoco.MjModel:
    """Return the left half, which slides along the plane of symmetry.

    It moves just as the whole robot does in a symmetric motion, in a fraction of the time. Its
    coordinates are ahead, up and pitch, and then the `kept_joints`.
    """
    shares = np.zeros(len(robot.stance))
    shares[mirror.left], shares[mirror.pitching] = 1.0, 0.5
    is_sluggish = seed % 4 == 3
    spec = _spec(robot, config.model_copy(update=_SLUGGISH if is_sluggish else {}), seed, shares)
    spec.body(body_name(robot.trunk)).mass += is_sluggish * _BURDEN * robot.weight / GRAVITY
    _halve(spec, robot, mirror)
    _govern(spec, robot)
    spec.option.gravity[0] = GRAVITY * np.random.default_rng([seed, 10]).uniform(-_SLOPE, _SLOPE)
    midline = {"zaxis": (0, 1, 0), "size": (0, 0, 1), "condim": 1, "priority": 1}
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, conaffinity=MIDLINE, **midline)
    return spec.compile()


def _spec(robot: Robot, config: SimConfig, seed: int, shares: Array) -> mujoco.MjSpec:
    """Each motor is there with its share."""
    drawn = config.drawn(seed).model_copy(update={"backlash": 0.0})
    spec = world_spec(robot, Gap(robot, drawn, seed), step=STEP)
    spec.option.tolerance, spec.option.impratio = 1e-6, _FRICTION_HARDNESS
    for sensor in list(spec.sensors):
        spec.delete(sensor)
    for mesh in spec.meshes:
        mesh.maxhullvert = _HULL
    ground, *geoms = spec.geoms
    ground.solref[0] = np.interp(drawn.sole_sink, config.span("sole_sink"), (0.02, _SOFTEST))
    rng, feet = np.random.default_rng([seed, 6]), [leg.joints[-1] + 2 for leg in robot.legs]
    for geom in geoms:
        if geom.parent.name not in map(body_name, feet):
            geom.pos += _SHAPE_ERROR * robot.leg_length * rng.uniform(-1, 1, 3)
    for geom in geoms if seed % 2 else ():  # a shape that is only drawn may not be there to lean on
        link = robot.urdf.links.get(link_of(geom.name))
        if (
            link
            and link.visuals
            and not link.collisions
            and geom.type == mujoco.mjtGeom.mjGEOM_MESH
        ):
            spec.delete(geom)
    _drive(spec, robot, shares, draw_errors(robot, drawn, seed).motor_gains)
    _set_head_apart(spec, robot)
    return spec


def _set_head_apart(spec: mujoco.MjSpec, robot: Robot) -> None:
    """Give the head's shapes a body of their own, so that the force on them can be read."""
    links, owner = head_links(robot), spec.body(body_name(spine(robot).head))
    head = owner.add_body(name=HEAD)
    for geom in [geom for geom in owner.geoms if link_of(geom.name) in links]:
        head.add_geom(**{key: getattr(geom, key) for key in _OF_A_GEOM}, density=0)
        spec.delete(geom)
    for pair in [pair for pair in spec.excludes if owner.name in (pair.bodyname1, pair.bodyname2)]:
        other = pair.bodyname2 if pair.bodyname1 == owner.name else pair.bodyname1
        spec.add_exclude(bodyname1=HEAD, bodyname2=other)


def set_down(model: mujoco.MjModel, data: mujoco.MjData, positions: Array, height: int) -> Array:
    """Return the positions with that coordinate set so that the robot is just above the floor."""
    data.qpos, data.qpos[height] = positions, _ALOFT
    mujoco.mj_kinematics(model, data)
    geoms = np.flatnonzero(model.geom_bodyid)
    gaps = [mujoco.mj_geomDistance(model, data, 0, k, 2 * _ALOFT, None) for k in geoms]
    data.qpos[height] -= min(gaps - model.geom_margin[geoms])
    return data.qpos.copy()


def kept_joints(mirror: Symmetry) -> list[int]:
    return sorted(mirror.left + mirror.pitching)


def _drive(spec: mujoco.MjSpec, robot: Robot, shares: Array, gains: Array) -> None:
    """A soft servo's damping is not bounded by its torque limit, so it goes into the joint.

    A torque motor's dry friction is slight, and would take a third of the time.
    """
    stiffness, damping = floor_gains(robot)
    for index, actuator in enumerate(list(spec.actuators)):
        joint = spec.joint(robot.joint_names[index])
        if not (share := shares[index]):
            spec.delete(actuator)
            continue
        k, d = share * gains[index] * stiffness[index], share * gains[index] * damping[index]
        soft = robot.servos.soft[index]
        joint.armature *= share
        joint.frictionloss *= share * robot.servos.joints[index]
        joint.damping[0] = share * joint.damping[0] + soft * d
        actuator.dyntype = mujoco.mjtDyn.mjDYN_INTEGRATOR
        actuator.gainprm[0], actuator.biasprm[1:3] = k, (-k, 0.0 if soft else -d)
        actuator.forcerange *= share * gains[index]


def _govern(spec: mujoco.MjSpec, robot: Robot) -> None:
    """Leave each motor the torque that a `Governor` lets it have."""
    shares = floor_torques(robot) / robot.torque_limits
    for actuator in spec.actuators:
        actuator.forcerange *= shares[robot.joint_names.index(actuator.target)]


def _halve(spec: mujoco.MjSpec, robot: Robot, mirror: Symmetry) -> None:
    model = robot.model
    left, right = (
        {body for joint in side for body in model.subtrees[joint + 2]}
        for side in (mirror.left, mirror.right)
    )
    for index in sorted(right):
        body = spec.body(body_name(index))
        if model.parents[index] not in right:
            spec.delete(body)
    for index in sorted(set(range(BASE, model.njoints)) - right):
        body = spec.body(body_name(index))
        if index not in left:
            body.mass, body.fullinertia = body.mass / 2, body.fullinertia / 2
        if index - 2 not in kept_joints(mirror):
            spec.delete(body.first_joint())
    base = spec.body(body_name(BASE))
    base.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=(1, 0, 0))
    base.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=(0, 0, 1))
    base.add_joint(type=mujoco.mjtJoint.mjJNT_HINGE, axis=(0, 1, 0))
