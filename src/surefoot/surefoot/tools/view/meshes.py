"""The shapes of the robot and its scene as triangles, from the model that videos are made of."""

from collections import defaultdict
from typing import Any, NamedTuple

import mujoco
import numpy as np
import trimesh
from transforms3d.quaternions import quat2mat

from surefoot.core.signals import Array
from surefoot.robot.description.coarse import Faces, coarsened
from surefoot.robot.model.robot import Robot
from surefoot.sim.config import SimConfig
from surefoot.sim.mujoco.gap import Gap
from surefoot.sim.mujoco.layout import body_name
from surefoot.sim.mujoco.objects import Objects
from surefoot.sim.mujoco.world import SHOWN_GROUPS, build_world
from surefoot.sim.scenes.scene import Scene

_GEOM = mujoco.mjtGeom
_DETAIL = 0.008  # [leg lengths] a CAD model's finer features would only slow the page
_CREASE = 0.5  # [rad]
_FEW = 500  # faces, which are left as they are
_LARGEST_FIELD = 300  # heights along a side


class Mesh(NamedTuple):
    """In the frame of a Pinocchio joint. Joint 0 is the world, and the objects follow the last."""

    joint: int
    vertices: Array
    faces: Faces
    rgba: tuple[float, ...]

    def creases(self) -> Array:
        """Return the edges at which it has a bend, each as its two ends."""
        mesh = trimesh.Trimesh(self.vertices, self.faces, process=False)
        return self.vertices[mesh.face_adjacency_edges[mesh.face_adjacency_angles > _CREASE]]


def meshes(robot: Robot, scene: Scene) -> list[Mesh]:
    """Return one for each colour of each body. The floor is not among them."""
    model = build_world(robot, Gap(robot, SimConfig(), 0), visuals=True, scene=scene)
    joints = {model.body(body_name(j)).id: j for j in range(1, robot.model.njoints)} | {0: 0}
    joints |= {body: robot.model.njoints + i for i, body in enumerate(Objects(model).bodies)}
    parts = defaultdict(list)
    for geom in np.flatnonzero(SHOWN_GROUPS[model.geom_group]).tolist():
        if _GEOM(model.geom_type[geom]) != _GEOM.mjGEOM_PLANE:
            vertices, faces = _triangles(model, geom, _DETAIL * robot.leg_length)
            vertices = vertices @ quat2mat(model.geom_quat[geom]).T + model.geom_pos[geom]
            key = joints[model.geom_bodyid[geom]], tuple(model.geom_rgba[geom].tolist())
            parts[key].append(trimesh.Trimesh(vertices, faces, process=False))
    joined: Any = {key: trimesh.util.concatenate(own) for key, own in parts.items()}
    return [Mesh(joint, it.vertices, it.faces, rgba) for (joint, rgba), it in joined.items()]


def _triangles(model: mujoco.MjModel, geom: int, detail: float) -> tuple[Array, Faces]:
    kind, size, asset = _GEOM(model.geom_type[geom]), model.geom_size[geom], model.geom_dataid[geom]
    if kind == _GEOM.mjGEOM_HFIELD:
        return _height_field(model.hfield(asset))
    if kind == _GEOM.mjGEOM_MESH:
        vertices = model.mesh_vert[model.mesh_vertadr[asset] :][: model.mesh_vertnum[asset]]
        faces = model.mesh_face[model.mesh_faceadr[asset] :][: model.mesh_facenum[asset]]
        return coarsened(vertices, faces, detail) if len(faces) > _FEW else (vertices, faces)
    if kind == _GEOM.mjGEOM_BOX:
        shape = trimesh.creation.box(2 * size)
    elif kind == _GEOM.mjGEOM_CYLINDER:
        shape = trimesh.creation.cylinder(size[0], 2 * size[1], sections=24)
    elif kind == _GEOM.mjGEOM_CAPSULE:
        shape = trimesh.creation.capsule(2 * size[1], size[0], count=(10, 10))
    else:
        shape = trimesh.creation.icosphere(2, size[0])
    return shape.vertices, shape.faces


def _height_field(field: Any) -> tuple[Array, Faces]:
    rows, columns = (
        np.linspace(0, n - 1, min(n, _LARGEST_FIELD)).astype(int) for n in field.data.shape
    )
    y, x = np.meshgrid(2 * rows / rows[-1] - 1, 2 * columns / columns[-1] - 1, indexing="ij")
    vertices = np.dstack([x, y, field.data[np.ix_(rows, columns)]]).reshape(-1, 3) * field.size[:3]
    corner, width = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1), len(columns)
    return vertices, (corner + np.array([0, 1, width + 1, 0, width + 1, width])).reshape(-1, 3)
