"""The MuJoCo model of a robot on flat ground, generated from its Pinocchio model and its URDF."""

import itertools

import mujoco
import numpy as np
import pinocchio as pin
from transforms3d.quaternions import mat2quat

from surefoot.errors import InputError
from surefoot.model.robot import Robot
from surefoot.model.soles import link_frame
from surefoot.model.urdf import Shape
from surefoot.signals import GRAVITY, Side
from surefoot.sim.config import PHYSICS_STEP, SimConfig

GROUND_GEOM = 0
_GEOM, _SENSOR = mujoco.mjtGeom, mujoco.mjtSensor
_MESH_FORMATS = (".stl", ".obj")
# Collision bits: each leg meets the ground and the other leg.
_GROUND, _LEG = 1, (2, 4)
_VISIBLE, _HIDDEN = 1, 3  # MuJoCo's geom groups
_SOLE_THICKNESS = 0.04  # [leg lengths]
_LEG_RADIUS = 0.06  # [leg lengths] of a leg that has no collision shapes
_PADDED = 0.02  # share of the weight
_PADDING_RADIUS = 0.1  # [leg lengths]


def build_world(robot: Robot, config: SimConfig, visuals: bool = False) -> mujoco.MjModel:
    """Body i and joint i − 1 are Pinocchio's joint i. Only pictures need the `visuals`."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.option.timestep = PHYSICS_STEP
    spec.option.gravity = (0, 0, -GRAVITY)
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.default.geom.friction[0] = config.friction
    spec.default.geom.contype = spec.default.geom.conaffinity = 0
    spec.default.geom.group = _HIDDEN
    ground = spec.worldbody.add_geom(type=_GEOM.mjGEOM_PLANE, size=(0, 0, 1), group=_VISIBLE)
    ground.contype = _GROUND

    bodies = _add_bodies(spec, robot, config.mass_scale)
    _add_sensors(spec, robot, bodies)
    for side in Side:
        for geom in _add_leg_geoms(spec, robot, bodies, side):
            geom.contype, geom.conaffinity = _LEG[side], _GROUND | _LEG[side.other]
    _add_padding(robot, bodies)
    if visuals:
        _add_visuals(spec, robot, bodies)
        _add_scenery(spec, ground)
    try:
        return spec.compile()
    except ValueError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{robot.urdf_path}: MuJoCo cannot simulate it: {reason}") from None


def _placed(T_parent_child: pin.SE3) -> dict[str, object]:
    return {"pos": T_parent_child.translation, "quat": mat2quat(T_parent_child.rotation)}


def _add_bodies(spec: mujoco.MjSpec, robot: Robot, mass_scale: float) -> list[mujoco.MjsBody]:
    model, data = robot.model, robot.model.createData()
    bodies = [spec.worldbody]
    for joint in range(1, model.njoints):
        body = bodies[model.parents[joint]].add_body(**_placed(model.jointPlacements[joint]))
        inertia = model.inertias[joint]
        body.explicitinertial, body.mass, body.ipos = True, mass_scale * inertia.mass, inertia.lever
        body.fullinertia = mass_scale * inertia.inertia[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
        bodies.append(body)
    bodies[1].add_freejoint()

    for index, (name, limit) in enumerate(zip(robot.joint_names, robot.torque_limits, strict=True)):
        twist = pin.computeJointJacobian(model, data, pin.neutral(model), index + 2)[:, index + 6]
        slides = bool(twist[:3].any())
        bodies[index + 2].add_joint(
            name=name,
            type=mujoco.mjtJoint.mjJNT_SLIDE if slides else mujoco.mjtJoint.mjJNT_HINGE,
            axis=twist[:3] if slides else twist[3:],
            range=(model.lowerPositionLimit[index + 7], model.upperPositionLimit[index + 7]),
            armature=robot.armature[index],
        )
        spec.add_actuator(
            target=name,
            trntype=mujoco.mjtTrn.mjTRN_JOINT,
            biastype=mujoco.mjtBias.mjBIAS_AFFINE,
            forcerange=(-limit, limit),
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


def _add_leg_geoms(
    spec: mujoco.MjSpec, robot: Robot, bodies: list[mujoco.MjsBody], side: Side
) -> list[mujoco.MjsGeom]:
    """The foot is a box on its sole. The rest of the leg keeps the URDF's collision shapes."""
    model = robot.model
    *upper, foot = joints = [index + 2 for index in robot.legs[side]]
    geoms = [
        _add_shape(spec, robot, bodies, shape)
        for shape in _usable_shapes(robot, "collision")
        if link_frame(model, shape.link).parentJoint in upper
    ]
    if not geoms:
        radius = _LEG_RADIUS * robot.leg_length
        for parent, child in itertools.pairwise(joints):
            bone = model.jointPlacements[child].translation
            if np.linalg.norm(bone) > 4 * radius:
                capsule = {"fromto": np.r_[0.15 * bone, 0.85 * bone], "size": (radius, 0, 0)}
                geoms.append(bodies[parent].add_geom(type=_GEOM.mjGEOM_CAPSULE, **capsule))

    half = np.array([*robot.soles[side].size, _SOLE_THICKNESS * robot.leg_length]) / 2
    T_sole_box = pin.SE3(np.eye(3), np.array([0.0, 0.0, half[2]]))
    box = _placed(model.frames[robot.sole_frames[side]].placement * T_sole_box)
    return [*geoms, bodies[foot].add_geom(type=_GEOM.mjGEOM_BOX, size=half, **box)]


def _add_padding(robot: Robot, bodies: list[mujoco.MjsBody]) -> None:
    """A ball on each heavy part above the legs keeps a fallen robot out of the ground."""
    legs = {index + 2 for leg in robot.legs for index in leg}
    for joint, body in enumerate(bodies[1:], start=1):
        if joint not in legs and body.mass * GRAVITY > _PADDED * robot.weight:
            size = _PADDING_RADIUS * robot.leg_length, 0, 0
            body.add_geom(type=_GEOM.mjGEOM_SPHERE, size=size, pos=body.ipos, conaffinity=_GROUND)


def _usable_shapes(robot: Robot, role: str) -> list[Shape]:
    shapes = robot.urdf.shapes(role)
    return [s for s in shapes if s.mesh is None or s.mesh.suffix.casefold() in _MESH_FORMATS]


def _add_shape(
    spec: mujoco.MjSpec, robot: Robot, bodies: list[mujoco.MjsBody], shape: Shape
) -> mujoco.MjsGeom:
    frame = link_frame(robot.model, shape.link)
    geom = bodies[frame.parentJoint].add_geom(**_placed(frame.placement * shape.T_link_shape))
    if shape.kind == "box":
        geom.type, geom.size = _GEOM.mjGEOM_BOX, shape.size / 2
    elif shape.kind == "sphere":
        geom.type, geom.size = _GEOM.mjGEOM_SPHERE, (shape.size[0], 0, 0)
    elif shape.kind == "cylinder":
        geom.type, geom.size = _GEOM.mjGEOM_CYLINDER, (shape.size[0], shape.size[1] / 2, 0)
    else:
        mesh = spec.add_mesh(name=f"mesh{len(spec.meshes)}", file=str(shape.mesh), scale=shape.size)
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # which any mesh has
        geom.type, geom.meshname = _GEOM.mjGEOM_MESH, mesh.name
    return geom


def _add_visuals(spec: mujoco.MjSpec, robot: Robot, bodies: list[mujoco.MjsBody]) -> None:
    """A link is drawn by its visual shapes, or else by its collision shapes."""
    shapes = _usable_shapes(robot, "visual")
    drawn = {shape.link for shape in shapes}
    shapes += [shape for shape in _usable_shapes(robot, "collision") if shape.link not in drawn]
    for shape in shapes:
        geom = _add_shape(spec, robot, bodies, shape)
        geom.rgba, geom.group = shape.rgba, _VISIBLE


def _add_scenery(spec: mujoco.MjSpec, ground: mujoco.MjsGeom) -> None:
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
    spec.visual.quality.shadowsize = 2048
    spec.visual.global_.offwidth, spec.visual.global_.offheight = 1920, 1080
    sun = spec.worldbody.first_body().add_light(pos=(1.5, -1.5, 4), dir=(-1.5, 1.5, -4.5))
    sun.mode, sun.diffuse, sun.exponent = mujoco.mjtCamLight.mjCAMLIGHT_TRACKCOM, (0.55,) * 3, 5
