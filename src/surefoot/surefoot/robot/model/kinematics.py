"""Where each body is and how it moves, for kernels, which cannot call Pinocchio.

All is in the base's frame, with a row for each Pinocchio joint. A motion is six numbers, as in
Pinocchio: the linear one of the body's point at the base's origin, and then the angular one.
"""

import math

import numpy as np
import pinocchio as pin

from surefoot.core.compiled import Indices, Matrix, Struct, Tensor, compiled
from surefoot.core.signals import Array
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.vectors import (
    Vector,
    along,
    column,
    cross,
    inner,
    placed,
    plus,
    scaled,
    store,
    store_column,
    turned,
    vector,
)


class Kinematics(Struct):
    """`axes` has each body's motion for a unit of its own joint's."""

    parents: Indices
    placements: Tensor
    axes: Matrix
    _joints: Tensor  # each one's place in its parent, and then its linear and its angular axis

    def __init__(self, model: pin.Model) -> None:
        self.parents = np.array(list(model.parents), np.int64)
        self.placements = np.tile(np.eye(3, 4), (model.njoints, 1, 1))
        self.axes = np.zeros((model.njoints, 6))
        self._joints, data = np.zeros((model.njoints, 3, 6)), model.createData()
        J = pin.computeJointJacobians(model, data, pin.neutral(model))
        for joint in range(BASE + 1, model.njoints):
            twist = data.oMi[joint].actInv(pin.Motion(J[:, joint + 4]))
            self._joints[joint, :, :4] = model.jointPlacements[joint].homogeneous[:3]
            self._joints[joint, :, 4], self._joints[joint, :, 5] = twist.linear, twist.angular

    @compiled
    def place(self, positions: Array) -> None:
        for body in range(BASE + 1, len(self.parents)):
            joint, above = self._joints[body], self.placements[self.parents[body]]
            own, position = column(joint, 5), positions[body - 2]
            slide = turned(above, turned(joint, column(joint, 4)))
            axis = turned(above, turned(joint, own))
            origin = along(placed(above, column(joint, 3)), position, slide)
            angle = position * inner(own, own)
            sine, versine = math.sin(angle), 1 - math.cos(angle)
            for k in range(3):  # Rodrigues' formula
                unturned = turned(above, column(joint, k))
                aside = cross(axis, unturned)
                rotated = along(along(unturned, sine, aside), versine, cross(axis, aside))
                store_column(self.placements[body], rotated, k)
            store_column(self.placements[body], origin, 3)
            store(self.axes[body], plus(slide, cross(origin, axis)), 0)
            store(self.axes[body], axis, 3)


class Motions(Struct):
    velocities: Matrix
    accelerations: Matrix

    def __init__(self, model: pin.Model) -> None:
        self.velocities, self.accelerations = np.zeros((2, model.njoints, 6))

    @compiled
    def move(self, kinematics: Kinematics, v: Array, a: Array) -> None:
        """Take the generalised velocity and acceleration, the base's six first."""
        velocities, accelerations = self.velocities, self.accelerations
        for i in range(6):
            velocities[BASE, i], accelerations[BASE, i] = v[i], a[i]
        for body in range(BASE + 1, len(velocities)):
            parent, rate, change = kinematics.parents[body], v[body + 4], a[body + 4]
            slide, axis = vector(kinematics.axes[body], 0), vector(kinematics.axes[body], 3)
            speed, spin = vector(velocities[parent], 0), vector(velocities[parent], 3)
            linear = along(vector(accelerations[parent], 0), change, slide)
            angular = along(vector(accelerations[parent], 3), change, axis)
            sliding = plus(cross(spin, slide), cross(speed, axis))
            store(velocities[body], along(speed, rate, slide), 0)
            store(velocities[body], along(spin, rate, axis), 3)
            store(accelerations[body], along(linear, rate, sliding), 0)
            store(accelerations[body], along(angular, rate, cross(spin, axis)), 3)

    @compiled
    def of_point(self, body: int, point: Vector) -> tuple[Vector, Vector]:
        """Return the velocity and the classical acceleration of a body's point."""
        velocity, spin = at_point(self.velocities[body], point), vector(self.velocities[body], 3)
        return velocity, plus(at_point(self.accelerations[body], point), cross(spin, velocity))


class Frame(Struct):
    """A frame on a body: its placement `T` in the world, and its origin's motion along the world's
    axes, linear and then angular. `jacobian` has a row for each generalised velocity.
    """

    T: Matrix
    velocity: Array
    acceleration: Array
    jacobian: Matrix
    _body: int
    _T_body_frame: Matrix

    def __init__(self, model: pin.Model, index: int, offset: Array | None = None) -> None:
        """An `offset` is its 4 × 4 pose in the model's frame of that `index`."""
        frame = model.frames[index]
        self._body, T = frame.parentJoint, frame.placement.homogeneous
        self._T_body_frame = (T if offset is None else T @ offset)[:3].copy(order="C")
        self.T, self.jacobian = np.eye(3, 4), np.zeros((model.nv, 6))
        self.velocity, self.acceleration = np.zeros((2, 6))

    @compiled
    def follow(self, kinematics: Kinematics, motions: Motions, T_world_base: Matrix) -> None:
        body, T_base_body = self._body, kinematics.placements[self._body]
        for k in range(3):
            axis = turned(T_base_body, column(self._T_body_frame, k))
            store_column(self.T, turned(T_world_base, axis), k)
        point = placed(T_base_body, column(self._T_body_frame, 3))
        store_column(self.T, placed(T_world_base, point), 3)
        velocity, acceleration = motions.of_point(body, point)
        store(self.velocity, turned(T_world_base, velocity), 0)
        store(self.velocity, turned(T_world_base, vector(motions.velocities[body], 3)), 3)
        store(self.acceleration, turned(T_world_base, acceleration), 0)
        store(self.acceleration, turned(T_world_base, vector(motions.accelerations[body], 3)), 3)

    @compiled
    def differentiate(self, kinematics: Kinematics, T_world_base: Matrix) -> None:
        body, J = self._body, self.jacobian
        point = placed(kinematics.placements[body], column(self._T_body_frame, 3))
        lever = turned(T_world_base, point)
        for k in range(3):
            axis = column(T_world_base, k)
            store(J[k], axis, 0)
            store(J[k], scaled(0.0, axis), 3)
            store(J[3 + k], cross(axis, lever), 0)
            store(J[3 + k], axis, 3)
        while body > BASE:
            store(J[body + 4], turned(T_world_base, at_point(kinematics.axes[body], point)), 0)
            store(J[body + 4], turned(T_world_base, vector(kinematics.axes[body], 3)), 3)
            body = kinematics.parents[body]


@compiled
def at_point(motion: Array, point: Vector) -> Vector:
    """Return the linear part of a motion at a point."""
    return plus(vector(motion, 0), cross(vector(motion, 3), point))
