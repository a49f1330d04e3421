"""A robot and its scene as plain rigid bodies and convex shapes, for an engine to load.

It comes from the robot's model rather than from its URDF, so that every engine gets the repairs,
and links that cannot move against each other are one body.
"""

from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array, Side
from surefoot.robot.description.hull import convex_hull
from surefoot.robot.description.shapes import Shape
from surefoot.robot.model.drives import Friction
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.skin import stand_ins
from surefoot.robot.model.solids import Kind, body_links, solids
from surefoot.sim.config import SimConfig
from surefoot.sim.errors import draw_errors
from surefoot.sim.foot_shapes import foot_shapes
from surefoot.sim.rigid.hulls import simplified

# [leg lengths] by which a mesh's hull may shrink, since its vertices cost the engines dearly
_FOOT_TOLERANCE, _TOLERANCE = 0.0005, 0.01


class Collider(NamedTuple):
    """`size` is as in a URDF, except that a "mesh" has the vertices of a convex hull there."""

    kind: str
    size: Array
    T_body_shape: pin.SE3


class Hinge(NamedTuple):
    """A joint with one degree of freedom, which may also be one that `slides`."""

    parent: int
    T_parent_body: pin.SE3
    axis: Array
    slides: bool
    stops: tuple[float, float]
    dry_friction: float
    viscous_friction: float


class RigidBody(NamedTuple):
    """`link` is its name in the URDF. Its frame is its joint's, and only the base has no joint."""

    link: str
    inertia: pin.Inertia
    joint: Hinge | None
    colliders: list[Collider]
    leg: Side | None


def principal_axes(inertia: pin.Inertia) -> tuple[pin.SE3, Array]:
    """Return the frame of the principal axes at the CoM, and the moments about those."""
    moments, R = np.linalg.eigh(inertia.inertia)
    return pin.SE3(R * np.linalg.det(R), inertia.lever), moments


def describe(robot: Robot, config: SimConfig, seed: int, damped: bool = False) -> list[RigidBody]:
    """Return the base, and then the body that each joint moves, in the order of joint vectors.

    If `damped`, a servo's damping is part of its joint's viscous friction.
    """
    model, links = robot.model, body_links(robot.model)
    scales = draw_errors(robot, config, seed).mass_scales
    friction = Friction(robot, config.joint_friction, config.joint_damping)
    friction.viscous += damped * robot.servos.damping
    sides = {joint + 2: side for side in Side for joint in robot.legs[side].joints}
    colliders = _colliders(robot)
    bodies = []
    for body in range(BASE, model.njoints):
        given = model.inertias[body]
        inertia = pin.Inertia(scales[body] * given.mass, given.lever, scales[body] * given.inertia)
        joint = _hinge(robot, body - 2, friction) if body > BASE else None
        bodies.append(RigidBody(links[body], inertia, joint, colliders[body], sides.get(body)))
    return bodies


def true_model(robot: Robot, bodies: list[RigidBody]) -> pin.Model:
    """Return the robot's model with these bodies' inertias, and with none in its rotors."""
    model = robot.model.copy()
    model.armature = np.zeros(model.nv)
    for joint, body in enumerate(bodies, BASE):
        model.inertias[joint] = body.inertia
    return model


def _hinge(robot: Robot, index: int, friction: Friction) -> Hinge:
    model, body = robot.model, index + 2
    twist = pin.computeJointJacobian(model, model.createData(), pin.neutral(model), body)
    linear, angular = twist[:, index + 6].reshape(2, 3)
    return Hinge(
        parent=model.parents[body] - BASE,
        T_parent_body=model.jointPlacements[body],
        axis=linear + angular,
        slides=bool(linear.any()),
        stops=(robot.stops[0, index], robot.stops[1, index]),
        dry_friction=friction.dry[index],
        viscous_friction=friction.viscous[index],
    )


def _colliders(robot: Robot) -> dict[int, list[Collider]]:
    """A guess at a body's shape serves only to keep a fallen robot out of the ground."""
    found: dict[int, list[Collider]] = {body: [] for body in range(BASE, robot.model.njoints)}
    feet = {robot.legs[side].joints[-1] + 2: side for side in Side}
    for body, shape, kind in [*solids(robot), *stand_ins(robot)]:
        if kind is Kind.SOLE:
            shapes = foot_shapes(robot, feet[body]) or [shape]
            found[body] += [_collider(robot, each, _FOOT_TOLERANCE) for each in shapes]
        elif kind is Kind.SHAPE or body - 2 not in robot.leg_joints:
            found[body].append(_collider(robot, shape, _TOLERANCE))
    return found


def _collider(robot: Robot, shape: Shape, tolerance: float) -> Collider:
    T_body_shape = link_frame(robot.model, shape.link).placement * shape.T_link_shape
    if shape.kind != "mesh":
        return Collider(shape.kind, shape.size, T_body_shape)
    corners = simplified(convex_hull(shape), tolerance * robot.leg_length)
    return Collider("mesh", corners, T_body_shape)
