"""Rigid bodies and their scene as an SDF world."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

import pinocchio as pin

from surefoot.core.signals import GRAVITY
from surefoot.robot.description.writing import add_nested
from surefoot.sim.rigid.description import Collider, Hinge, RigidBody
from surefoot.sim.rigid.engine import World
from surefoot.sim.rigid.hulls import text, write_hull


def write_sdf(world: World, folder: Path) -> Path:
    """Links and joints are numbered as the bodies are, and meshes go beside the file."""
    sdf = Element("sdf", {"version": "1.11", "xmlns:gz": "http://gazebosim.org/schema"})
    root = SubElement(sdf, "world", name="surefoot")
    _add(root, "gravity", 0, 0, -GRAVITY)
    physics = SubElement(root, "physics", name="lockstep", type="dart")
    _add(physics, "max_step_size", world.step)
    _add(physics, "real_time_factor", 0)  # as fast as it can
    _add(root, "gz:policies/include_server_config_plugins").text = "false"
    SubElement(root, "plugin", filename="gz-sim-physics-system", name="gz::sim::systems::Physics")

    scene = SubElement(root, "model", name="scene")
    _add(scene, "static").text = "true"
    link = SubElement(scene, "link", name="scene")
    floor = _collision(link, pin.XYZQUATToSE3([0, 0, world.floor, 0, 0, 0, 1]), world.friction)
    _add(floor, "plane/normal", 0, 0, 1)
    for piece in world.scenery:
        _add_collider(link, piece, world.friction, folder)

    robot = SubElement(root, "model", name="robot")
    for index, body in enumerate(world.bodies):
        link = _add_link(robot, index, body)
        for collider in body.colliders:
            _add_collider(link, collider, world.friction, folder)
        if body.joint:
            _add_joint(robot, index, body.joint)
            _pose(link, body.joint.T_parent_body).set("relative_to", f"link{body.joint.parent}")
        else:
            SubElement(link, "sensor", name="base", type="imu")
    ElementTree(sdf).write(path := folder / "world.sdf")
    return path


def _add(parent: Element, path: str, *values: float) -> Element:
    return add_nested(parent, path, text(values))


def _pose(parent: Element, T: pin.SE3) -> Element:
    pose = _add(parent, "pose", *pin.SE3ToXYZQUAT(T))
    pose.set("rotation_format", "quat_xyzw")
    return pose


def _add_link(robot: Element, index: int, body: RigidBody) -> Element:
    link = SubElement(robot, "link", name=f"link{index}")
    inertial = _add(link, "inertial")
    _add(inertial, "pose", *body.inertia.lever, 0, 0, 0)
    _add(inertial, "mass", body.inertia.mass)
    moments = _add(inertial, "inertia")
    for axes in ("xx", "xy", "xz", "yy", "yz", "zz"):
        _add(moments, f"i{axes}", body.inertia.inertia[tuple(map("xyz".index, axes))])
    return link


def _add_joint(robot: Element, index: int, hinge: Hinge) -> None:
    """It has no limit on its effort or its speed, which Gazebo would enforce."""
    kind = "prismatic" if hinge.slides else "revolute"
    joint = SubElement(robot, "joint", name=f"joint{index}", type=kind)
    _add(joint, "parent").text = f"link{hinge.parent}"
    _add(joint, "child").text = f"link{index}"
    axis = _add(joint, "axis")
    _add(axis, "xyz", *hinge.axis)
    dynamics = _add(axis, "dynamics")
    _add(dynamics, "friction", hinge.dry_friction)
    _add(dynamics, "damping", hinge.viscous_friction)
    limit = _add(axis, "limit")
    for tag, stop in zip(("lower", "upper"), hinge.stops, strict=True):
        if math.isfinite(stop):
            _add(limit, tag, stop)


def _collision(link: Element, T_link_shape: pin.SE3, friction: float) -> Element:
    """Add one, and return its empty geometry."""
    collision = SubElement(link, "collision", name=f"collision{len(link)}")
    _pose(collision, T_link_shape)
    surface = _add(collision, "surface/friction/ode")
    _add(surface, "mu", friction)
    _add(surface, "mu2", friction)
    return _add(collision, "geometry")


def _add_collider(link: Element, collider: Collider, friction: float, folder: Path) -> None:
    shape = _add(_collision(link, collider.T_body_shape, friction), collider.kind)
    if collider.kind == "mesh":
        _add(shape, "uri").text = str(write_hull(collider.size, folder))
    elif collider.kind == "box":
        _add(shape, "size", *collider.size)
    else:
        for tag, value in zip(("radius", "length"), collider.size, strict=False):
            _add(shape, tag, value)
