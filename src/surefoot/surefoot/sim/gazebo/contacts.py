"""What Gazebo's Python bindings do not tell of its contacts, found from the robot's motion."""

import itertools

import coal
import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array
from surefoot.robot.description.hull import coal_solid
from surefoot.robot.model.multibody import BASE
from surefoot.sim.rigid.description import Collider
from surefoot.sim.rigid.engine import World

_TOUCHING = 1e-4  # [m]
_BASE_WEIGHT = 100.0  # its rows hold exactly, but a joint's lack its dry friction and its stops


def foot_forces(world: World, q: Array, v: Array, a: Array, applied: Array) -> Array:
    """Return the vertical parts of the wrenches w that best fit M·a + h − applied = Σ Jᵀ·w."""
    model, data = world.model, world.model.createData()
    residual = pin.rnea(model, data, q, v, a) - applied
    pin.computeJointJacobians(model, data, q)
    frame = pin.LOCAL_WORLD_ALIGNED
    J = np.vstack([pin.getJointJacobian(model, data, foot + BASE, frame) for foot in world.feet])
    weights = np.r_[np.full(6, _BASE_WEIGHT), np.ones(model.nv - 6)]
    return np.linalg.lstsq((J * weights).T, residual * weights, rcond=1e-6)[0][[2, 8]]


class Overlaps:
    """Finds where one leg's shapes meet the other's, and where any but a foot's meet the scene."""

    def __init__(self, world: World) -> None:
        self._model, self._data = world.model, world.model.createData()
        self._shapes = pin.GeometryModel()
        parts = [
            (
                body,
                self._add(body + BASE, collider),
            )
            for body, described in enumerate(world.bodies)
            for collider in described.colliders
        ]
        below = coal.Halfspace(np.array([0.0, 0.0, 1.0]), world.floor)
        floor = self._shapes.addGeometryObject(pin.GeometryObject("", 0, pin.SE3.Identity(), below))
        scene = [floor, *(self._add(0, piece) for piece in world.scenery)]
        self._pairs: list[tuple[int, int | None]] = []
        for (body, shape), (other, other_shape) in itertools.combinations(parts, 2):
            if {world.bodies[body].leg, world.bodies[other].leg} == {0, 1}:
                self._watch(shape, other_shape, (body, other))
        for (body, shape), piece in itertools.product(parts, scene):
            if body not in world.feet:
                self._watch(shape, piece, (body, None))
        self._found = self._shapes.createData()
        for request in self._found.collisionRequests:
            request.security_margin = _TOUCHING

    def at(self, q: Array) -> set[tuple[int, int | None]]:
        if not pin.computeCollisions(self._model, self._data, self._shapes, self._found, q, False):
            return set()
        results = zip(self._pairs, self._found.collisionResults, strict=True)
        return {pair for pair, result in results if result.isCollision()}

    def _add(self, joint: int, collider: Collider) -> int:
        solid = coal_solid(collider.kind, collider.size)
        shape = pin.GeometryObject("", joint, collider.T_body_shape, solid)
        return self._shapes.addGeometryObject(shape)

    def _watch(self, one: int, other: int, bodies: tuple[int, int | None]) -> None:
        self._shapes.addCollisionPair(pin.CollisionPair(one, other))
        self._pairs.append(bodies)
