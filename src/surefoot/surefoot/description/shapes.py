"""A link's geometry: boxes, spheres, cylinders, capsules and meshes."""

import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

import coal
import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from surefoot.description.markup import numbers, origin
from surefoot.description.packages import find_mesh
from surefoot.signals import Array

MAX_MESH_BYTES = 100_000_000
CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_DIMENSIONS = {
    "box": {"size": 3},
    "sphere": {"radius": 1},
    "cylinder": {"radius": 1, "length": 1},
    "capsule": {"radius": 1, "length": 1},
}
_GREY = "0.7 0.7 0.72 1"
_RIM = np.array([(np.cos(a), np.sin(a), 0.0) for a in np.arange(16) * np.pi / 8])
_ENDS = np.array([(0.0, 0.0, -0.5), (0.0, 0.0, 0.5)])
_UPRIGHT = 0.05  # [rad] within which a cylinder stands on its face


@dataclass(frozen=True, eq=False)
class Shape:
    """`size` is as in the URDF, or a mesh's scale. A mesh is looked for only when it is needed."""

    link: str
    T_link_shape: pin.SE3
    kind: str
    size: Array
    rgba: Array
    uri: str
    folder: Path

    @functools.cached_property
    def _mesh(self) -> coal.BVHModelBase | None:
        path = find_mesh(self.uri, self.folder)
        if path is None or path.stat().st_size > MAX_MESH_BYTES:
            return None
        try:
            return coal.MeshLoader(coal.NODE_TYPE.BV_AABB).load(str(path))
        except (ValueError, RuntimeError):
            return None

    @property
    def exists(self) -> bool:
        """False for a mesh that is missing or cannot be read."""
        return self.kind != "mesh" or self._mesh is not None

    def vertices(self) -> Array:
        """Return a mesh's vertices in the shape's frame."""
        return np.zeros((0, 3)) if self._mesh is None else self._mesh.vertices() * self.size

    def faces(self) -> NDArray[np.int_]:
        """Return a mesh's triangles, wound counter-clockwise even if its scale mirrors it."""
        mesh = self._mesh
        triangles = map(mesh.tri_indices, range(mesh.num_tris)) if mesh else ()
        faces = np.array([(corners[0], corners[1], corners[2]) for corners in triangles])
        return faces[:, ::-1] if self.size.prod() < 0 else faces

    def extremes(self, R_frame_link: Array, direction: Array) -> Array:
        """Return points of the surface, among them all that a plane from `direction` first meets.

        Both are along the axes of some frame, and the points are measured from the link's origin.
        """
        R = R_frame_link @ self.T_link_shape.rotation
        toward, (radius, length) = direction @ R, self.size[[0, -1]]
        if self.kind == "mesh":
            points = self.vertices()
        elif self.kind == "box":
            points = CORNERS * self.size
        elif self.kind == "sphere":
            points = radius * toward[None]
        elif self.kind == "capsule":
            points = length * _ENDS + radius * toward
        else:
            lean = np.hypot(*toward[:2])
            rim = _RIM if lean < _UPRIGHT else np.array([[*toward[:2] / lean, 0.0]])
            points = (length * _ENDS[:, None] + radius * rim).reshape(-1, 3)
        return points @ R.T + R_frame_link @ self.T_link_shape.translation


def read_shape(
    holder: Element, link: str, palette: Mapping[str | None, Element], path: Path
) -> Shape | None:
    """Read a <visual> or a <collision>. Return None if it is empty, or of an unknown kind."""
    where = f'{path}: link "{link}": {holder.tag}'
    geometry = holder.find("geometry/*")
    if geometry is None:
        return None
    kind = geometry.tag.rpartition(":")[2]
    if dimensions := _DIMENSIONS.get(kind):
        size = abs(np.hstack([numbers(geometry, *item, where) for item in dimensions.items()]))
    elif kind == "mesh":
        size = numbers(geometry, "scale", 3, where, "1 1 1")
    else:
        return None
    color = holder.find("material/color")
    if color is None and (material := holder.find("material")) is not None:
        color = palette.get(material.get("name"))
    rgba, uri = numbers(color, "rgba", 4, where, _GREY), geometry.get("filename", "").strip()
    shape = Shape(link, origin(holder, where), kind, size, rgba, uri, path.resolve().parent)
    return shape if size.all() else None
