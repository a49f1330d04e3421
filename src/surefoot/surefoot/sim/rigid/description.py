"""A robot and its scene as plain rigid bodies and convex shapes, for an engine to load.

It comes from the robot's model rather than from its URDF, so that every engine gets the repairs,
and links that cannot move against each other are one body.
"""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pinocchio as pin
from scipy.spatial import ConvexHull

from surefoot.core.signals import Array, Side
from surefoot.robot.description.hull import convex_hull
from surefoot.robot.description.shapes import Shape
from surefoot.robot.model.drives import Friction
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.solids import Kind, body_links, solids
from surefoot.sim.config import SimConfig, draw_errors

_ON_SOLE = 0.015  # [leg lengths] by which a foot's shapes may miss its sole's plane
_COVERED = 0.5  # the least share of the sole's length that they span
# A mesh that is not a foot keeps only its outermost vertex in each of these directions.
_DIRECTIONS = np.array(list(itertools.product((-2, -1, 0, 1, 2), repeat=3)), float)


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

    def principal(self) -> tuple[pin.SE3, Array]:
        """Return the frame of its principal axes at its CoM, and the moments about those."""
        moments, R = np.linalg.eigh(self.inertia.inertia)
        return pin.SE3(R * np.linalg.det(R), self.inertia.lever), moments


def describe(robot: Robot, config: SimConfig, seed: int) -> list[RigidBody]:
    """Return the base, and then the body that each joint moves, in the order of joint vectors."""
    model, links = robot.model, body_links(robot.model)
    scales = draw_errors(robot, config, seed).mass_scales
    friction = Friction(robot, config.joint_friction, config.joint_damping)
    sides = {joint + 2: side for side in Side for joint in robot.legs[side].joints}
    colliders = _colliders(robot)
    bodies = []
    for body in range(BASE, model.njoints):
        given = model.inertias[body]
        inertia = pin.Inertia(scales[body] * given.mass, given.lever, scales[body] * given.inertia)
        joint = _hinge(robot, body - 2, friction) if body > BASE else None
        bodies.append(RigidBody(links[body], inertia, joint, colliders[body], sides.get(body)))
    return bodies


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
    for body, shape, kind in solids(robot):
        if kind is Kind.SOLE:
            shapes = _own_shapes(robot, feet[body]) or [shape]
            found[body] += [_collider(robot, each, coarse=False) for each in shapes]
        elif kind is Kind.SHAPE or body - 2 not in robot.leg_joints:
            found[body].append(_collider(robot, shape, coarse=True))
    return found


def _own_shapes(robot: Robot, side: Side) -> list[Shape]:
    """Return a foot's collision shapes, unless some are missing or they do not make its sole."""
    sole = robot.model.frames[robot.sole_frames[side]]
    shapes, points = [], []
    for name, link in robot.urdf.links.items():
        if (frame := link_frame(robot.model, name)).parentJoint == sole.parentJoint:
            T = sole.placement.actInv(frame.placement)
            shapes += link.collisions
            down = np.array([0.0, 0.0, -1.0])
            points += [each.extremes(T.rotation, down) + T.translation for each in link.collisions]
    if not shapes or not all(shape.exists for shape in shapes):
        return []
    x, _, z = np.vstack(points).T
    margin = _ON_SOLE * robot.leg_length
    fits = abs(z.min()) < margin and np.ptp(x[z < margin]) > _COVERED * robot.soles[side].size[0]
    return shapes if fits else []


def _collider(robot: Robot, shape: Shape, coarse: bool) -> Collider:
    T_body_shape = link_frame(robot.model, shape.link).placement * shape.T_link_shape
    if shape.kind != "mesh":
        return Collider(shape.kind, shape.size, T_body_shape)
    points = convex_hull(shape)
    if coarse:
        points = points[np.unique((points / np.ptp(points, axis=0) @ _DIRECTIONS.T).argmax(axis=0))]
    return Collider("mesh", points, T_body_shape)


def write_hull(points: Array, folder: Path) -> Path:
    """Write a convex hull as a new OBJ file, with its faces wound counter-clockwise."""
    hull = ConvexHull(points, qhull_options="QJ")
    lines = [f"v {text(point)}" for point in points]
    for number, (face, plane) in enumerate(zip(hull.simplices, hull.equations, strict=True), 1):
        a, b, c = points[face]
        wound = face if np.cross(b - a, c - a) @ plane[:3] > 0 else face[::-1]
        lines += [f"vn {text(plane[:3])}", "f " + " ".join(f"{i + 1}//{number}" for i in wound)]
    path = folder / f"hull{len(list(folder.iterdir()))}.obj"
    path.write_text("\n".join(lines) + "\n")
    return path


def text(values: Iterable[float]) -> str:
    """Return numbers as XML has them, with all their digits."""
    return " ".join(repr(float(value)) for value in values)
