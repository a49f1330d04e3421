"""A robot for gz_ros2_control, and a world in which it hangs on a gantry."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import pinocchio as pin
from numpy.typing import ArrayLike
from transforms3d.euler import mat2euler

from surefoot.core.errors import InputError
from surefoot.core.signals import GRAVITY
from surefoot.robot.description.writing import (
    add,
    add_inertial,
    add_nested,
    add_shape,
    dimensions,
    replace_capsules,
    text,
)
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.robot import Robot
from surefoot.sim.config import SimConfig
from surefoot.sim.rigid.description import describe
from surefoot.sim.rigid.hulls import outward_faces
from surefoot.tools.porting.repaired import Repaired, standing_root
from surefoot.tools.porting.ros2_control import IMU, add_imu, add_joints

_STEP = 0.001  # [s]
_CLEARANCE = 0.003  # [leg lengths] under the soles, in the stance
_FLOOR = 200  # [m] across
_SYSTEMS = {
    "physics": "Physics",
    "imu": "Imu",
    "user-commands": "UserCommands",
    "scene-broadcaster": "SceneBroadcaster",
}


def gazebo_urdf(robot: Robot, repaired: Repaired, controllers: Path) -> Element:
    """`controllers` is the file of their configuration.

    The joints report no efforts, since those are zero in some releases of gz_ros2_control.
    """
    if robot.gears:
        raise InputError(
            f"{robot.name}: gz_ros2_control cannot gear one joint of a leg to another; "
            "use `surefoot sim --sim gazebo`"
        )
    urdf = repaired.urdf()
    _simplify_bodies(urdf, robot, repaired)
    for link in urdf.iterfind("link"):
        link.set("name", _link_name(robot, link.attrib["name"]))
    for end in urdf.iterfind("joint/*[@link]"):
        end.set("link", _link_name(robot, end.attrib["link"]))

    add_imu(add_joints(urdf, robot, "gz_ros2_control/GazeboSimSystem", efforts=False))
    control = {"filename": "gz_ros2_control-system"}
    control["name"] = "gz_ros2_control::GazeboSimROS2ControlPlugin"
    _put(add(add(urdf, "gazebo"), "plugin", **control), "parameters", str(controllers.resolve()))
    imu = add(
        add(urdf, "gazebo", reference=_link_name(robot, robot.imu_link)),
        "sensor",
        name=IMU,
        type="imu",
    )
    _put(imu, "always_on", 1)
    # Otherwise its orientation would count from however it lay at the start.
    _put(imu, "imu/orientation_reference_frame/localization", "ENU")
    return urdf


def gazebo_world(robot: Robot, urdf: Path) -> Element:
    """A message on Gazebo's topic `/release` sets the robot down from its gantry."""
    world = add(sdf := Element("sdf", version="1.9"), "world", name="surefoot")
    _put(world, "gravity", (0, 0, -GRAVITY))
    physics = add(world, "physics", name="physics", type="dart")
    _put(physics, "max_step_size", _STEP)
    _put(physics, "real_time_factor", 1)
    for file, system in _SYSTEMS.items():
        _add_system(world, file, system)
    _put(add(world, "light", name="sun", type="directional"), "direction", (-0.5, 0.2, -0.9))

    _put(ground := add(world, "model", name="ground"), "static", "true")
    link = add(ground, "link", name="ground")
    for role in ("collision", "visual"):
        _put(shape := add(link, role, name=role), "geometry/plane/size", (_FLOOR, _FLOOR))
    _put(shape, "material/diffuse", (0.8, 0.8, 0.8, 1))

    T = standing_root(robot)
    _put(included := add(world, "include"), "uri", f"file://{urdf.resolve()}")
    _put(included, "name", "robot")
    lift = 0, 0, _CLEARANCE * robot.leg_length
    _put(included, "pose", (*(T.translation + lift), *mat2euler(T.rotation)))

    # It cannot be static, or the physics would take the robot on it for static too.
    add(gantry := add(world, "model", name="gantry"), "link", name="hook")
    _put(mount := add(gantry, "joint", name="mount", type="fixed"), "parent", "world")
    _put(mount, "child", "hook")
    hook = _add_system(gantry, "detachable-joint", "DetachableJoint")
    ends = {
        "parent_link": "hook",
        "child_model": "robot",
        "child_link": _link_name(robot, robot.urdf.root_link),
        "topic": "/release",
    }
    for tag, value in ends.items():
        _put(hook, tag, value)
    return sdf


def _link_name(robot: Robot, name: str) -> str:
    """In SDF a link may not be named like a joint, as it may in a URDF."""
    return f"{name}_as_link" if name in robot.urdf.joints else name


def _simplify_bodies(urdf: Element, robot: Robot, repaired: Repaired) -> None:
    """Give each body's mass and hulls to one of its links.

    Gazebo divides by zero as it merges links that weigh nothing, and whole meshes slow it down.
    """
    links = {link.get("name"): link for link in urdf.iterfind("link")}
    for link in links.values():
        link[:] = link.findall("visual")
    for index, body in enumerate(describe(robot, SimConfig(), seed=0)):
        link, inertia = links[body.link], robot.model.inertias[BASE + index]
        T_body_link = link_frame(robot.model, body.link).placement
        if body.joint and not body.joint.slides:
            # Gazebo has no rotor inertia, and light links would ring under springs that act a
            # sample late. So each gets a disc with as much.
            disc = (np.eye(3) + np.outer(body.joint.axis, body.joint.axis)) / 2
            moments = inertia.inertia + robot.armature[index - 1] * disc
            inertia = pin.Inertia(inertia.mass, inertia.lever, moments)
        add_inertial(link, T_body_link.actInv(inertia))
        for kind, size, T_body_shape in body.colliders:
            sizes = (
                {"filename": repaired.write_mesh("hull", size, outward_faces(size))}
                if kind == "mesh"
                else dimensions(kind, size)
            )
            add_shape(link, "collision", T_body_link.actInv(T_body_shape), kind, sizes, np.ones(4))
    replace_capsules(urdf)


def _add_system(parent: Element, file: str, system: str) -> Element:
    return add(
        parent, "plugin", filename=f"gz-sim-{file}-system", name=f"gz::sim::systems::{system}"
    )


def _put(parent: Element, path: str, value: ArrayLike) -> None:
    add_nested(parent, path, value if isinstance(value, str) else text(value))
