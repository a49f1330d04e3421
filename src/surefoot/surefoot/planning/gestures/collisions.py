"""Whether a robot's bodies touch each other."""

import functools
from itertools import combinations
from typing import Any

import pinocchio as pin

from surefoot.core.signals import Array
from surefoot.robot.description.hull import coal_solid, convex_hull
from surefoot.robot.description.shapes import Shape
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.solids import NEIGHBOURS, joints_between, solids


class Collisions:
    """Checks the bodies that some joints move against all others. A mesh counts as its hull."""

    def __init__(self, robot: Robot, joints: list[int]) -> None:
        model, self._geometry = robot.model, pin.GeometryModel()
        self._model, self._data, objects = model, model.createData(), _objects(robot)
        for each in objects:
            self._geometry.addGeometryObject(each)
        for one, other in combinations(range(len(objects)), 2):
            between = joints_between(model, objects[one].parentJoint, objects[other].parentJoint)
            if len(between) > NEIGHBOURS and any(joint + 2 in between for joint in joints):
                self._geometry.addCollisionPair(pin.CollisionPair(one, other))
        self._state = self._geometry.createData()
        pin.computeCollisions(
            model, self._data, self._geometry, self._state, robot.standing.configuration, False
        )
        for pair, result in enumerate(self._state.collisionResults):
            if result.isCollision():  # the hulls overlap as it stands, and so tell nothing
                self._state.deactivateCollisionPair(pair)
                result.clear()

    def touching(self, q: Array) -> tuple[str, str] | None:
        """Return the names of two links that do."""
        if not pin.computeCollisions(self._model, self._data, self._geometry, self._state, q, True):
            return None
        # Pinocchio has stopped at the first that touch, and later results are those of before.
        first = next(i for i, each in enumerate(self._state.collisionResults) if each.isCollision())
        pair = self._geometry.collisionPairs[first]
        objects = self._geometry.geometryObjects
        return objects[pair.first].name, objects[pair.second].name


@functools.lru_cache(maxsize=4)
def _objects(robot: Robot) -> list[pin.GeometryObject]:
    objects = []
    for body, shape, _ in solids(robot):
        T_body_shape = link_frame(robot.model, shape.link).placement * shape.T_link_shape
        objects.append(pin.GeometryObject(shape.link, body, T_body_shape, _solid(shape)))
    return objects


def _solid(shape: Shape) -> Any:
    return coal_solid(shape.kind, convex_hull(shape) if shape.kind == "mesh" else shape.size)
