"""The MuJoCo model of a robot in a scene, generated from its Pinocchio model and its URDF."""

import itertools

import mujoco
import numpy as np
import pinocchio as pin
from transforms3d.quaternions import mat2quat

from surefoot.core.errors import InputError
from surefoot.core.signals import GRAVITY, Side
from surefoot.robot.description.hull import convex_hull
from surefoot.robot.description.shapes import Shape
from surefoot.robot.model.arm_pairs import arm_pairs, leg_pairs
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.skin import stand_ins
from surefoot.robot.model.solids import BONE, Kind, Solid, arm_bodies, solids
from surefoot.sim.config import PHYSICS_STEP
from surefoot.sim.foot_shapes import foot_shapes
from surefoot.sim.mujoco.gap import Gap
from surefoot.sim.mujoco.layout import body_name, geom_name
from surefoot.sim.mujoco.objects import add_object
from surefoot.sim.mujoco.solids import add_solid
from surefoot.sim.scenes.scene import FLAT, Scene

_GEOM, _SENSOR = mujoco.mjtGeom, mujoco.mjtSensor
# Collision bits. The whole robot meets the ground and, but for the excluded pairs, its own limbs.
_GROUND, _LEG, _SOLID, _ARM, _OBJECT = 1, 2, 4, 8, 16
MIDLINE = _LEG | _ARM  # the `conaffinity` of a geom that is to meet the limbs alone
_SCENE, _VISIBLE, _HIDDEN, _UNSEEN = 0, 1, 3, 4  # MuJoCo's geom groups
SEEN_GROUPS = np.isin(range(mujoco.mjNGROUP), (_SCENE, _HIDDEN)).astype(np.uint8)  # by a sensor
SHOWN_GROUPS = np.isin(range(mujoco.mjNGROUP), (_SCENE, _VISIBLE))
SCENE_GROUPS = np.isin(range(mujoco.mjNGROUP), _SCENE).astype(np.uint8)
# MuJoCo's friction is a damper, so a foot creeps under any steady sideways load. With elliptic
# cones, `impratio` makes that damper so many times stiffer, and leaves the limit of friction alone.
_FRICTION_HARDNESS = 500.0
_TOLERANCE = 1e-12  # of the solver, which otherwise stops while such contacts still chatter
_CCD_ITERATIONS = 100  # with fewer, MuJoCo warns of fine meshes that meet
_IMPEDANCE = 0.945, 0.973  # makes elliptic contacts as hard as MuJoCo's default pyramidal ones


def build_world(
    robot: Robot, gap: Gap, visuals: bool = False, scene: Scene = FLAT, step: float = PHYSICS_STEP
) -> mujoco.MjModel:
    """`Layout` finds the robot's coordinates in it. Only pictures need the `visuals`."""
    spec = world_spec(robot, gap, visuals, scene, step)
    try:
        return spec.compile()
    except ValueError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{robot.urdf.source}: MuJoCo cannot simulate it: {reason}") from None


def world_spec(
    robot: Robot, gap: Gap, visuals: bool = False, scene: Scene = FLAT, step: float = PHYSICS_STEP
) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.option.timestep = step
    spec.option.tolerance, spec.option.ccd_iterations = _TOLERANCE, _CCD_ITERATIONS
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, _FRICTION_HARDNESS
    spec.option.gravity = (0, 0, -GRAVITY)
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.default.geom.friction[0] = gap.config.friction
    spec.default.geom.solimp[:2] = _IMPEDANCE
    spec.default.geom.contype = spec.default.geom.conaffinity = 0
    spec.default.geom.group = _HIDDEN
    ground = spec.worldbody.add_geom(type=_GEOM.mjGEOM_PLANE, size=(0, 0, 1), group=_SCENE)
    ground.contype, ground.pos = _GROUND, (0, 0, scene.floor)
    for solid in scene.solids:
        geom = add_solid(spec, solid, scene.floor)
        geom.contype, geom.group = _GROUND | _SOLID, _SCENE

    bodies = _add_bodies(spec, robot, gap)
    gap.add_payload(bodies)
    _add_sensors(spec, robot, bodies)
    _add_solids(spec, robot, bodies, gap.config.foot_shapes)
    for index in range(len(scene.moving)):
        solid, *drawn = add_object(spec, scene, index)
        solid.contype, solid.conaffinity = _SOLID | _OBJECT, _GROUND | _LEG | _OBJECT
        solid.group = _SCENE
        for geom in drawn:
            geom.group = _VISIBLE
    if visuals:
        _add_visuals(spec, robot, bodies)
        _add_scenery(spec, ground, 3 * robot.com_height)
    return spec


def _placed(T_parent_child: pin.SE3) -> dict[str, object]:
    return {"pos": T_parent_child.translation, "quat": mat2quat(T_parent_child.rotation)}


def _add_bodies(spec: mujoco.MjSpec, robot: Robot, gap: Gap) -> list[mujoco.MjsBody]:
    model, data = robot.model, robot.model.createData()
    bodies = [spec.worldbody]
    for joint in range(1, model.njoints):
        body = bodies[model.parents[joint]].add_body(**_placed(model.jointPlacements[joint]))
        body.name = body_name(joint)
        inertia, mass_scale = model.inertias[joint], gap.mass_scales[joint]
        body.explicitinertial, body.mass, body.ipos = True, mass_scale * inertia.mass, inertia.lever
        body.fullinertia = mass_scale * inertia.inertia[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
        bodies.append(body)
    bodies[1].add_freejoint()

    for index, (name, limit) in enumerate(zip(robot.joint_names, robot.torque_limits, strict=True)):
        twist = pin.computeJointJacobian(model, data, pin.neutral(model), index + 2)[:, index + 6]
        slides = bool(twist[:3].any())
        motor = bodies[index + 2].add_joint(
            name=name,
            type=mujoco.mjtJoint.mjJNT_SLIDE if slides else mujoco.mjtJoint.mjJNT_HINGE,
            axis=twist[:3] if slides else twist[3:],
            range=(model.lowerPositionLimit[index + 7], model.upperPositionLimit[index + 7]),
        )
        gap.add_drive(bodies[index + 2], motor, index)
        spec.add_actuator(
            target=name,
            trntype=mujoco.mjtTrn.mjTRN_JOINT,
            biastype=mujoco.mjtBias.mjBIAS_AFFINE,
            forcerange=(-limit, limit),
        )
    for gear in robot.gears:
        follower, leader = robot.joint_names[gear.follower], robot.joint_names[gear.leader]
        coupling = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)
        coupling.data[:5], coupling.solref = (
            (gear.offset, gear.ratio, 0, 0, 0),
            (4 * PHYSICS_STEP, 1),
        )
    return bodies


def _add_sensors(spec: mujoco.MjSpec, robot: Robot, bodies: list[mujoco.MjsBody]) -> None:
    """Sensor data holds the IMU's quaternion, angular velocity and acceleration, in that order."""
    frames = {"imu": link_frame(robot.model, robot.imu_link)}
    frames |= {side.name: robot.model.frames[robot.sole_frames[side]] for side in Side}
    for name, frame in frames.items():
        bodies[frame.parentJoint].add_site(name=name, group=_HIDDEN, **_placed(frame.placement))
    for kind in (_SENSOR.mjSENS_FRAMEQUAT, _SENSOR.mjSENS_GYRO, _SENSOR.mjSENS_ACCELEROMETER):
        spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="imu")


def _add_solids(
    spec: mujoco.MjSpec, robot: Robot, bodies: list[mujoco.MjsBody], own_feet: bool
) -> None:
    """A bone or a stand-in is only a guess at a body, so it meets no furniture and casts no shadow.

    The bone of a hand does meet objects, or the robot could hold none.
    """
    sides = {joint + 2: side for side in Side for joint in robot.legs[side].joints}
    arms, parts = set[int]().union(*arm_bodies(robot)), solids(robot)
    hands = {hand.joints[-1] + 2 for hand in robot.hands}
    feet = {side: foot_shapes(robot, side) if own_feet else [] for side in Side}
    built = [part for part in parts if not (part.kind is Kind.SOLE and feet[sides[part.body]])]
    for side, shapes in feet.items():
        built += [Solid(robot.legs[side].joints[-1] + 2, shape, Kind.SHAPE) for shape in shapes]
    for body, shape, kind in built:
        geom = _add_shape(spec, robot, bodies, shape, visible=False)
        geom.contype, geom.conaffinity = _ARM * (body in arms), _ARM
        if kind is Kind.BONE:
            geom.group = _UNSEEN
            geom.conaffinity |= _GROUND * (body in arms) | _OBJECT * (body in hands)
        elif body in sides:
            geom.contype = _LEG
            geom.conaffinity |= _GROUND | _LEG
        else:
            geom.conaffinity |= _GROUND | _SOLID | _LEG * (body not in arms)
        if kind is Kind.SOLE:
            geom.name = sides[body].name
    for stand_in in stand_ins(robot):
        geom = _add_shape(spec, robot, bodies, stand_in.shape, visible=False)
        geom.conaffinity, geom.group = _GROUND, _UNSEEN
    pairs = arm_pairs(robot) + leg_pairs(robot)
    meeting = {frozenset((parts[one].body, parts[other].body)) for one, other, _ in pairs}
    for one, other in itertools.combinations(range(BASE, len(bodies)), 2):
        two_legs = {sides.get(one), sides.get(other)} == set(Side)
        if not two_legs and {one, other} not in meeting:
            spec.add_exclude(bodyname1=body_name(one), bodyname2=body_name(other))


def _add_shape(
    spec: mujoco.MjSpec, robot: Robot, bodies: list[mujoco.MjsBody], shape: Shape, visible: bool
) -> mujoco.MjsGeom:
    frame = link_frame(robot.model, shape.link)
    geom = bodies[frame.parentJoint].add_geom(**_placed(frame.placement * shape.T_link_shape))
    geom.name = geom_name(shape.link, len(spec.geoms))
    if shape.kind == "box":
        geom.type, geom.size = _GEOM.mjGEOM_BOX, shape.size / 2
    elif shape.kind == "sphere":
        geom.type, geom.size = _GEOM.mjGEOM_SPHERE, (shape.size[0], 0, 0)
    elif shape.kind != "mesh":
        geom.type = _GEOM.mjGEOM_CYLINDER if shape.kind == "cylinder" else _GEOM.mjGEOM_CAPSULE
        geom.size = shape.size[0], shape.size[1] / 2, 0
    else:
        mesh = spec.add_mesh(name=f"mesh{len(spec.meshes)}")
        mesh.uservert = (shape.vertices() if visible else convex_hull(shape)).ravel()
        if visible:
            mesh.userface = shape.faces().ravel()
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # which any mesh has
        geom.type, geom.meshname = _GEOM.mjGEOM_MESH, mesh.name
    return geom


def _add_visuals(spec: mujoco.MjSpec, robot: Robot, bodies: list[mujoco.MjsBody]) -> None:
    """A link is drawn by its visual shapes, or its collision shapes; a body with none as bones."""
    model, bare = robot.model, set(range(1, len(bodies)))
    for name, link in robot.urdf.links.items():
        visuals = [shape for shape in link.visuals if shape.exists]
        for shape in visuals or [shape for shape in link.collisions if shape.exists]:
            geom = _add_shape(spec, robot, bodies, shape, visible=True)
            geom.rgba, geom.group = shape.rgba, _VISIBLE
            bare.discard(link_frame(model, name).parentJoint)
    for joint in bare:
        ends = [model.jointPlacements[child].translation for child in model.children[joint]]
        for end in ends or [2 * model.inertias[joint].lever]:
            bone = {"fromto": np.r_[0, 0, 0, end + 1e-4], "size": (BONE * robot.leg_length, 0, 0)}
            bodies[joint].add_geom(type=_GEOM.mjGEOM_CAPSULE, group=_VISIBLE, **bone)


def _add_scenery(spec: mujoco.MjSpec, ground: mujoco.MjsGeom, extent: float) -> None:
    kinds, patterns, size = mujoco.mjtTexture, mujoco.mjtBuiltin, {"width": 256, "height": 256}
    sky = {"rgb1": (0.45, 0.6, 0.8), "rgb2": (0.8, 0.86, 0.92)}
    spec.add_texture(
        type=kinds.mjTEXTURE_SKYBOX, builtin=patterns.mjBUILTIN_GRADIENT, **sky, **size
    )
    tiles = {"name": "tiles", "rgb1": (0.42, 0.48, 0.56), "rgb2": (0.36, 0.42, 0.5)}
    spec.add_texture(type=kinds.mjTEXTURE_2D, builtin=patterns.mjBUILTIN_CHECKER, **tiles, **size)
    material = spec.add_material(name="ground", texuniform=True, texrepeat=(2, 2), specular=0)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "tiles"
    ground.material = material.name
    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = (0.35,) * 3, (0.35,) * 3
    spec.stat.extent = extent  # which a stray mesh would blow up, and the clipping with it
    spec.visual.quality.shadowsize = 2048
    sun = spec.worldbody.first_body().add_light(pos=(1.5, -1.5, 4), dir=(-1.5, 1.5, -4.5))
    sun.mode, sun.diffuse, sun.exponent = mujoco.mjtCamLight.mjCAMLIGHT_TRACKCOM, (0.55,) * 3, 5
