"""A robot with its repairs, as a URDF and as an MJCF for other programs."""

import hashlib
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray
from stl.mesh import Mesh as StlMesh
from transforms3d.quaternions import mat2quat

from surefoot.core.files import atomic
from surefoot.core.signals import Array, Side
from surefoot.robot.description.coarse import coarsened
from surefoot.robot.description.mjcf import SPEED_LIMIT
from surefoot.robot.description.shapes import Shape
from surefoot.robot.description.writing import (
    add,
    add_inertial,
    add_joint,
    add_shape,
    dimensions,
    replace_capsules,
)
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.repairs import UNLIMITED, Repairs
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.solids import Kind, solids
from surefoot.sim.foot_shapes import foot_shapes
from surefoot.sim.rigid.description import principal_axes

_MOST_FACES = 200_000  # that MuJoCo takes from an STL
_FINEST = 0.0005  # [m]


class Repaired:
    """Meshes go as STL files into a folder beside `path`. Locked joints become fixed ones.

    A foot whose shapes do not make up its sole collides by a box. A description that ROS hands
    on as text has no folder, and needs `absolute` paths.
    """

    def __init__(self, robot: Robot, path: Path, absolute: bool = False) -> None:
        self._robot, self._urdf, self._absolute = robot, robot.urdf, absolute
        self._folder = path.with_name(f"{path.stem}_meshes")
        self._inertias = Repairs(robot.urdf, robot.given, robot.leg_length, []).inertias()
        self._collisions = {name: link.collisions for name, link in robot.urdf.links.items()}
        for body, shape, kind in solids(robot):
            feet = [side for side in Side if robot.legs[side].joints[-1] + 2 == body]
            if kind is Kind.SOLE and not foot_shapes(robot, feet[0]):
                for link in self._collisions:
                    if link_frame(robot.model, link).parentJoint == body:
                        self._collisions[link] = [shape] * (link == shape.link)

    def urdf(self) -> Element:
        robot, root = self._robot, Element("robot", name=self._robot.name)
        for name in self._urdf.links:
            add_inertial(link := add(root, "link", name=name), self._inertias[name])
            for role, shape in self._shapes(name):
                add_shape(link, role, shape.T_link_shape, shape.kind, self._size(shape), shape.rgba)
        for name, joint in self._urdf.joints.items():
            links = joint.parent, joint.child
            if name not in robot.joint_names:
                add_joint(root, name, "fixed", links, joint.T_parent_child)
                continue
            index = robot.joint_names.index(name)
            lower, upper = robot.stops[:, index] * (upper_stop := robot.stops[1, index] < UNLIMITED)
            turning = "revolute" if upper_stop else "continuous"
            kind = "prismatic" if joint.kind == "prismatic" else turning
            element = add_joint(root, name, kind, links, joint.T_parent_child)
            add(element, "axis", xyz=joint.axis)
            effort, velocity = robot.torque_limits[index], robot.model.velocityLimit[6 + index]
            add(element, "limit", lower=lower, upper=upper, effort=effort, velocity=velocity)
            friction, damping = robot.dry_friction[index], robot.viscous_friction[index]
            add(
                element,
                "dynamics",
                friction=friction,
                damping=damping,
                armature=robot.armature[index],
            )
            for gear in (gear for gear in robot.gears if gear.follower == index):
                leader = robot.joint_names[gear.leader]
                add(element, "mimic", joint=leader, multiplier=gear.ratio, offset=gear.offset)
        replace_capsules(root)
        add(root, "surefoot", imu_link=robot.imu_link)
        return root

    def mjcf(self) -> Element:
        """It has a floor, a motor for each joint, the IMU's sensors and the keyframe "stance"."""
        robot, root = self._robot, Element("mujoco", model=self._robot.name)
        add(
            root,
            "compiler",
            angle="radian",
            inertiafromgeom="false",
            boundmass=1e-6,
            boundinertia=1e-9,
        )
        add(root, "option", integrator="implicitfast")
        self._assets, self._order = add(root, "asset"), list[int]()
        world = add(root, "worldbody")
        add(world, "light", pos=(0, 0, 3), directional="true")
        add(world, "geom", name="floor", type="plane", size=(0, 0, 1))
        T_world_root = standing_root(robot)
        self._add_body(world, self._urdf.root_link, T_world_root, "")
        equalities, motors, names = add(root, "equality"), add(root, "actuator"), robot.joint_names
        for gear in robot.gears:
            joints = {"joint1": names[gear.follower], "joint2": names[gear.leader]}
            add(equalities, "joint", polycoef=(gear.offset, gear.ratio, 0, 0, 0), **joints)
        for index in self._order:
            limit = robot.torque_limits[index]
            add(motors, "motor", name=names[index], joint=names[index], ctrlrange=(-limit, limit))
        custom = add(root, "custom")
        for name, limit in zip(names, robot.model.velocityLimit[6:], strict=True):
            add(custom, "numeric", name=SPEED_LIMIT + name, data=limit)
        sensors = add(root, "sensor")
        add(sensors, "framequat", name="imu_orientation", objtype="site", objname="imu")
        add(sensors, "gyro", name="imu_angular_velocity", site="imu")
        add(sensors, "accelerometer", name="imu_linear_acceleration", site="imu")
        stance = np.hstack([*_placed(T_world_root).values(), robot.stance[self._order]])
        add(add(root, "keyframe"), "key", name="stance", qpos=stance)
        return root

    def _add_body(self, parent: Element, link: str, T: pin.SE3, joint: str) -> None:
        robot, inertia = self._robot, self._inertias[link]
        body = add(parent, "body", name=link, **_placed(T))
        if not joint:
            add(body, "freejoint")
        elif joint in robot.joint_names:
            self._order.append(index := robot.joint_names.index(joint))
            add(body, "joint", name=joint, **self._hinge(index))
        T_principal, moments = principal_axes(inertia)
        add(body, "inertial", mass=inertia.mass, diaginertia=abs(moments), **_placed(T_principal))
        if link == robot.imu_link:
            add(body, "site", name="imu")
        for role, shape in self._shapes(link):
            collides = role == "collision"  # with the floor, but not with the robot itself
            kinds = {"contype": int(collides), "conaffinity": 0, "group": 3 if collides else 2}
            add(
                body,
                "geom",
                rgba=shape.rgba,
                **_placed(shape.T_link_shape),
                **kinds,
                **self._geom(shape),
            )
        for name in sorted(self._urdf.children[link], key=self._urdf.file_order.index):
            child = self._urdf.joints[name]
            self._add_body(body, child.child, child.T_parent_child, name)

    def _hinge(self, index: int) -> dict[str, Any]:
        robot = self._robot
        joint = self._urdf.joints[robot.joint_names[index]]
        return {
            "type": "slide" if joint.kind == "prismatic" else "hinge",
            "axis": joint.axis,
            "armature": robot.armature[index],
            "frictionloss": robot.dry_friction[index],
            "damping": robot.viscous_friction[index],
        } | ({"range": robot.stops[:, index]} if robot.stops[1, index] < UNLIMITED else {})

    def _geom(self, shape: Shape) -> dict[str, Any]:
        if shape.kind != "mesh":
            halved = (
                shape.size / 2 if shape.kind == "box" else shape.size * (1, 0.5)[: len(shape.size)]
            )
            return {"type": shape.kind, "size": halved}
        name = Path(file := self._write_mesh(shape)).stem
        if all(mesh.get("name") != name for mesh in self._assets):
            add(self._assets, "mesh", name=name, file=file, inertia="shell")
        return {"type": "mesh", "mesh": name}

    def _shapes(self, link: str) -> list[tuple[str, Shape]]:
        roles = {"visual": self._urdf.links[link].visuals, "collision": self._collisions[link]}
        return [(role, shape) for role, own in roles.items() for shape in own if shape.exists]

    def _size(self, shape: Shape) -> dict[str, Any]:
        if shape.kind == "mesh":
            return {"filename": self._write_mesh(shape)}
        return dimensions(shape.kind, shape.size)

    def _write_mesh(self, shape: Shape) -> str:
        return self.write_mesh(Path(shape.uri).stem, shape.vertices(), shape.faces())

    def write_mesh(self, name: str, vertices: Array, faces: NDArray[np.int_]) -> str:
        """Return how the description names it. That holds a digest, so no mesh is replaced."""
        cell = _FINEST
        while len(faces) > _MOST_FACES:
            (vertices, faces), cell = coarsened(vertices, faces, cell), 2 * cell
        mesh = StlMesh(np.zeros(len(faces), StlMesh.dtype))
        mesh.vectors[:] = vertices[faces]
        digest = hashlib.sha256(mesh.vectors.tobytes()).hexdigest()[:8]
        path = self._folder / f"{name:.60}-{digest}.stl"
        if not path.exists():
            self._folder.mkdir(exist_ok=True)
            with atomic(path) as partial:
                mesh.save(str(partial))
        return f"file://{path.resolve()}" if self._absolute else f"{self._folder.name}/{path.name}"


def standing_root(robot: Robot) -> pin.SE3:
    """Return the pose of the URDF's root link in the world, as the robot stands."""
    T_world_base = pin.XYZQUATToSE3(robot.standing.configuration[:7])
    return T_world_base * link_frame(robot.model, robot.urdf.root_link).placement


def _placed(T: pin.SE3) -> dict[str, Any]:
    return {"pos": T.translation, "quat": mat2quat(T.rotation)}
