"""Whether a robot's bodies touch each other."""

import functools
import itertools
from itertools import product
from typing import Any

import coal
import numpy as np
import pinocchio as pin

from surefoot.description.hull import convex_hull
from surefoot.description.shapes import Shape
from surefoot.model.multibody import BASE, link_frame
from surefoot.model.robot import Robot
from surefoot.signals import Array

_NEIGHBOURS = 2  # joints apart. Such bodies nest in each other, and the limits keep them clear.
_BONE = 0.04  # [leg lengths] the radius of a body that has no shape


class Collisions:
    """Checks the bodies that some joints move against all others. A mesh counts as its hull."""

    def __init__(self, robot: Robot, joints: list[int]) -> None:
        model, self._geometry = robot.model, pin.GeometryModel()
        self._model, self._data, solids = model, model.createData(), _solids(robot)
        for solid in solids:
            self._geometry.addGeometryObject(solid)
        chains = [set(model.supports[solid.parentJoint]) for solid in solids]
        for one, other in itertools.combinations(range(len(solids)), 2):
            between = chains[one] ^ chains[other]
            if len(between) > _NEIGHBOURS and any(joint + 2 in between for joint in joints):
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
        solids = self._geometry.geometryObjects
        return solids[pair.first].name, solids[pair.second].name


@functools.lru_cache(maxsize=4)
def _solids(robot: Robot) -> list[pin.GeometryObject]:
    model, solids, names = robot.model, [], dict[int, str]()
    for name, link in robot.urdf.links.items():
        frame = link_frame(model, name)
        names.setdefault(frame.parentJoint, name)
        for shape in link.collisions:
            if shape.exists:
                T = frame.placement * shape.T_link_shape
                solids.append(pin.GeometryObject(name, frame.parentJoint, T, _solid(shape)))
    for body in set(range(BASE, model.njoints)) - {solid.parentJoint for solid in solids}:
        ends = [model.jointPlacements[child].translation for child in model.children[body]]
        for end in ends or [2 * model.inertias[body].lever]:
            turn = pin.Quaternion.FromTwoVectors(np.array([0, 0, 1.0]), end + 1e-9).matrix()
            bone = coal.Capsule(_BONE * robot.leg_length, float(np.linalg.norm(end)))
            solids.append(pin.GeometryObject(names[body], body, pin.SE3(turn, end / 2), bone))
    return solids


def _solid(shape: Shape) -> Any:
    if shape.kind != "mesh":
        return getattr(coal, shape.kind.title())(*shape.size.tolist())
    points, corners = convex_hull(shape), coal.StdVec_Vec3s()
    corners.extend(list(points))
    try:  # without "Pp", qhull's warning of a narrow hull crashes coal
        return coal.Convex.convexHull(corners, False, "Pp")
    except RuntimeError:  # a corner has 255 neighbours or more, as a cone's tip may
        box = coal.StdVec_Vec3s()
        box.extend(map(np.array, product(*zip(points.min(0), points.max(0), strict=True))))
        return coal.Convex.convexHull(box, False, "Pp")
