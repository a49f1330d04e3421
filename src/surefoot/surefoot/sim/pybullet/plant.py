"""A robot in PyBullet, with that engine's own contacts and solver settings."""

import os
import weakref
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pinocchio as pin

from surefoot.core.errors import import_extra
from surefoot.core.signals import GRAVITY, Array
from surefoot.sim.pybullet.urdf import write_urdf
from surefoot.sim.rigid.description import Collider, principal_axes
from surefoot.sim.rigid.engine import Engine, World
from surefoot.sim.rigid.plant import RigidPlant

_SCENE, _LEG, _REST = 1, (2, 4), 8  # collision groups
_UNLIMITED = 1e9
_NORMAL, _FORCE = 7, 9  # in a contact point, which then has two pairs of friction and direction


def _import() -> Any:
    """Import PyBullet without the banner that it prints to the standard error."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        return import_extra("pybullet", "pybullet")
    finally:
        os.dup2(saved, 2)
        os.close(saved)


class Bullet(Engine):
    """Each has a physics server of its own. PyBullet's frame of a link is its principal one."""

    damps_servos = True

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._bullet = bullet = _import()
        self._client = {"physicsClientId": bullet.connect(bullet.DIRECT)}
        weakref.finalize(self, bullet.disconnect, **self._client).atexit = False
        self._T_base_principal = principal_axes(world.bodies[0].inertia)[0]
        self._T_principal_base = self._T_base_principal.inverse()
        hinges = [body.joint for body in world.bodies if body.joint]
        self._dry = np.array([hinge.dry_friction for hinge in hinges])
        self._viscous = np.array([hinge.viscous_friction for hinge in hinges])
        self._servos = world.servos & (self._viscous > 0)

    @staticmethod
    def require() -> None:
        _import()

    def place(self, configuration: Array) -> None:
        """The world is built anew, since PyBullet's solver remembers earlier contacts."""
        bullet, client = self._bullet, self._client
        bullet.resetSimulation(**client)
        bullet.setGravity(0, 0, -GRAVITY, **client)
        bullet.setPhysicsEngineParameter(
            fixedTimeStep=self.world.step,
            deterministicOverlappingPairs=True,
            enableFileCaching=False,
            **client,
        )
        self._add_robot()
        self._add_scene()
        pose = pin.SE3ToXYZQUAT(pin.XYZQUATToSE3(configuration[:7]) * self._T_base_principal)
        bullet.resetBasePositionAndOrientation(self._robot, pose[:3], pose[3:], **client)
        for joint, position in zip(self._joints, configuration[7:], strict=True):
            bullet.resetJointState(self._robot, joint, position, **client)
        self._velocities = np.zeros(len(self._joints))

    def advance(self, torques: Array, wrenches: Mapping[int, Array]) -> tuple[Array, Array]:
        bullet, client, robot = self._bullet, self._client, self._robot
        self._rub(self._servos * torques)
        direct = (~self._servos * torques).tolist()
        bullet.setJointMotorControlArray(
            robot, self._joints, bullet.TORQUE_CONTROL, forces=direct, **client
        )
        for body, wrench in wrenches.items():
            self._apply(self._links[body], wrench)
        bullet.stepSimulation(**client)

        position, quaternion = bullet.getBasePositionAndOrientation(robot, **client)
        T_world_principal = pin.XYZQUATToSE3(np.array(position + quaternion))
        twist = np.dot(bullet.getBaseVelocity(robot, **client), T_world_principal.rotation)
        twist = self._T_base_principal.action.dot(twist.ravel())
        pose = pin.SE3ToXYZQUAT(T_world_principal * self._T_principal_base)
        joints = bullet.getJointStates(robot, self._joints, **client)
        q = np.array(pose.tolist() + [joint[0] for joint in joints])
        v = np.array(twist.tolist() + [joint[1] for joint in joints])
        self._velocities = v[6:]
        return q, v

    def foot_forces(self) -> Array:
        forces = dict.fromkeys((self._links[foot] for foot in self.world.feet), 0.0)
        for point in self._bullet.getContactPoints(self._robot, **self._client):
            if point[2] != self._robot and point[3] in forces:
                friction = point[10] * point[11][2] + point[12] * point[13][2]
                forces[point[3]] += point[_FORCE] * point[_NORMAL][2] + friction
        return np.array(list(forces.values()))

    def touches(self) -> set[tuple[int, int | None]]:
        return {
            (self._bodies[point[3]], self._bodies[point[4]] if point[2] == self._robot else None)
            for point in self._bullet.getContactPoints(self._robot, **self._client)
            if point[_FORCE] > 0
        }

    def _add_robot(self) -> None:
        """By default PyBullet damps each link, caps each joint's speed, and recomputes inertias."""
        bullet, client = self._bullet, self._client
        flags = bullet.URDF_USE_INERTIA_FROM_FILE | bullet.URDF_USE_IMPLICIT_CYLINDER
        flags |= bullet.URDF_USE_SELF_COLLISION | bullet.URDF_IGNORE_VISUAL_SHAPES
        with TemporaryDirectory(prefix="surefoot-") as folder:
            urdf = write_urdf(self.world.bodies, Path(folder))
            self._robot = robot = bullet.loadURDF(str(urdf), flags=flags, **client)
        count = len(self.world.bodies) - 1
        self._bodies = {i: int(bullet.getJointInfo(robot, i, **client)[1]) for i in range(count)}
        self._bodies[-1] = 0
        self._links = sorted(self._bodies, key=self._bodies.__getitem__)
        self._joints = self._links[1:]
        bullet.changeDynamics(
            robot, -1, linearDamping=0, angularDamping=0, maxJointVelocity=_UNLIMITED, **client
        )
        for link, body in zip(self._links, self.world.bodies, strict=True):
            group, meets = _REST, _SCENE
            if body.leg is not None:
                group, meets = _LEG[body.leg], _SCENE | _LEG[body.leg.other]
            bullet.setCollisionFilterGroupMask(robot, link, group, meets, **client)
            bullet.changeDynamics(robot, link, lateralFriction=1, **client)  # times the ground's
        for gear in self.world.gears:
            follower, leader = self._joints[gear.follower], self._joints[gear.leader]
            frames = (1, 0, 0), (0, 0, 0), (0, 0, 0)  # which a gear does not use
            coupling = bullet.createConstraint(
                robot, leader, robot, follower, bullet.JOINT_GEAR, *frames, **client
            )
            bullet.changeConstraint(
                coupling,
                gearRatio=-1 / gear.ratio,
                relativePositionTarget=-gear.offset / gear.ratio,
                erp=1,
                maxForce=_UNLIMITED,
                **client,
            )

    def _add_scene(self) -> None:
        bullet, client, world = self._bullet, self._client, self.world
        floor = bullet.createCollisionShape(bullet.GEOM_PLANE, **client)
        placed = [(floor, np.array([0, 0, world.floor, 0, 0, 0, 1]))]
        placed += [
            (self._shape(each), pin.SE3ToXYZQUAT(each.T_body_shape)) for each in world.scenery
        ]
        for shape, pose in placed:
            piece = bullet.createMultiBody(
                0, shape, -1, pose[:3], pose[3:], useMaximalCoordinates=True, **client
            )
            bullet.changeDynamics(piece, -1, lateralFriction=world.friction, **client)
            bullet.setCollisionFilterGroupMask(piece, -1, _SCENE, sum(_LEG) | _REST, **client)

    def _shape(self, piece: Collider) -> int:
        bullet, client = self._bullet, self._client
        if piece.kind == "box":
            return bullet.createCollisionShape(
                bullet.GEOM_BOX, halfExtents=piece.size / 2, **client
            )
        return bullet.createCollisionShape(bullet.GEOM_MESH, vertices=piece.size.tolist(), **client)

    def _rub(self, driving: Array) -> None:
        """PyBullet ignores a URDF's friction, and gives each joint a motor that holds it still.

        With no more force than the joint's friction at this velocity, that motor is the friction.
        It also gives a servo's `driving` torque, by heading for the speed at which that is spent.
        """
        driving = driving - np.clip(driving, -self._dry, self._dry)
        spent = np.divide(driving, self._viscous, out=np.zeros(len(driving)), where=self._servos)
        forces = self._dry * (driving == 0) + self._viscous * abs(spent - self._velocities)
        self._bullet.setJointMotorControlArray(
            self._robot,
            self._joints,
            self._bullet.VELOCITY_CONTROL,
            targetVelocities=spent.tolist(),
            forces=forces.tolist(),
            **self._client,
        )

    def _apply(self, link: int, wrench: Array) -> None:
        bullet, client, robot = self._bullet, self._client, self._robot
        if link < 0:
            com = bullet.getBasePositionAndOrientation(robot, **client)[0]
        else:
            com = bullet.getLinkState(robot, link, **client)[0]
        bullet.applyExternalForce(robot, link, wrench[:3], com, bullet.WORLD_FRAME, **client)
        bullet.applyExternalTorque(robot, link, wrench[3:], bullet.WORLD_FRAME, **client)


class PyBulletPlant(RigidPlant):
    engine_class = Bullet
