"""A scene's pieces as convex shapes."""

import numpy as np
import pinocchio as pin

from surefoot.core.errors import InputError
from surefoot.robot.description.shapes import CORNERS
from surefoot.sim.rigid.description import Collider
from surefoot.sim.scenes.scene import Box, Ramp, Relief, Scene, Slab

_FOOTING = 0.05  # [m] into the floor, so that no piece ends in a knife's edge


def scenery(scene: Scene) -> list[Collider]:
    """Return all that stands on the floor, placed in the world."""
    if scene.moving:
        raise InputError("scene: only MuJoCo builds objects and carts")
    return [_piece(solid, scene.floor - _FOOTING) for solid in scene.solids]


def _piece(solid: Box | Ramp | Relief, bottom: float) -> Collider:
    if isinstance(solid, Relief):
        raise InputError("scene: only MuJoCo builds rough ground and height images")
    R = pin.rpy.rpyToMatrix(0.0, 0.0, solid.yaw)
    if isinstance(solid, Box):
        bottom = solid.underside if isinstance(solid, Slab) else bottom
        centre = np.array([*solid.center, (bottom + solid.height) / 2])
        return Collider("box", np.array([*solid.size, solid.height - bottom]), pin.SE3(R, centre))
    corners = CORNERS * (*solid.size, 1)
    tops = np.where(corners[:, 0] > 0, solid.heights[1], solid.heights[0])
    corners[:, 2] = np.where(corners[:, 2] > 0, tops, min(bottom, min(solid.heights) - _FOOTING))
    return Collider("mesh", corners, pin.SE3(R, np.array([*solid.center, 0.0])))
