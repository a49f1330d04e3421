"""A scene's pieces as MuJoCo's geoms."""

import mujoco
import numpy as np
from transforms3d.euler import euler2quat

from surefoot.robot.description.shapes import CORNERS
from surefoot.sim.scenes.scene import Box, Ramp, Relief, Slab

_GEOM = mujoco.mjtGeom
_FOOTING = 0.05  # [m] into the floor, so that no piece ends in a knife's edge
_STONE, _GLASS = (0.72, 0.66, 0.56, 1.0), (0.7, 0.85, 0.95, 0.18)


def add_solid(spec: mujoco.MjSpec, solid: Box | Ramp | Relief, floor: float) -> mujoco.MjsGeom:
    piece, bottom = solid.piece if isinstance(solid, Relief) else solid, floor - _FOOTING
    geom = spec.worldbody.add_geom(quat=euler2quat(0, 0, piece.yaw), rgba=_STONE)
    length, width = piece.size
    if isinstance(solid, Box):
        bottom = solid.underside if isinstance(solid, Slab) else bottom
        geom.type, geom.size = (
            _GEOM.mjGEOM_BOX,
            np.array([length, width, solid.height - bottom]) / 2,
        )
        geom.pos, geom.rgba = (
            (*piece.center, bottom + geom.size[2]),
            _GLASS if solid.glass else _STONE,
        )
    elif isinstance(solid, Ramp):
        corners, bottom = CORNERS * (length, width, 1), min(bottom, min(solid.heights) - _FOOTING)
        tops = np.where(corners[:, 0] > 0, solid.heights[1], solid.heights[0])
        corners[:, 2] = np.where(corners[:, 2] > 0, tops, bottom)
        mesh = spec.add_mesh(name=f"mesh{len(spec.meshes)}", uservert=corners.ravel())
        geom.type, geom.meshname, geom.pos = _GEOM.mjGEOM_MESH, mesh.name, (*piece.center, 0)
    else:  # MuJoCo stretches the heights to fill the field's size
        heights, lowest = solid.heights, solid.heights.min()
        size = length / 2, width / 2, max(np.ptp(heights), 1e-6), max(lowest - bottom, _FOOTING)
        field = spec.add_hfield(name=f"field{len(spec.hfields)}", size=size)
        field.ncol, field.nrow = heights.shape
        field.userdata = heights.T.ravel()
        geom.type, geom.hfieldname = _GEOM.mjGEOM_HFIELD, field.name
        geom.pos = *piece.center, lowest
    return geom
