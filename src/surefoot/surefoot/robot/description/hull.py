"""The convex hull of a mesh, which stands for it in collisions."""

import functools
from itertools import product
from typing import Any

import coal
import numpy as np
import scipy

from surefoot.core.memo import remembered
from surefoot.core.signals import Array
from surefoot.robot.description.shapes import Shape

_FLAT, _THICKNESS = 1e-4, 1e-3  # [m]


@functools.lru_cache(maxsize=256)
def convex_hull(shape: Shape) -> Array:
    """Return its vertices. A flat sheet gets some thickness, which MuJoCo and coal both need."""
    points = shape.vertices().astype(float)
    points = points[remembered([points.tobytes()], lambda: _corners(points))]
    if np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[-1] < _FLAT:
        points = (points[:, None] + _THICKNESS * np.eye(3)).reshape(-1, 3)
    return points


def _corners(points: Array) -> Array:
    return scipy.spatial.ConvexHull(points, qhull_options="QJ").vertices


def coal_solid(kind: str, size: Array) -> Any:
    """Return a shape for coal. `size` is as in a URDF, or the vertices of a mesh's hull."""
    if kind != "mesh":
        return getattr(coal, kind.title())(*size.tolist())
    points, corners = size, coal.StdVec_Vec3s()
    corners.extend(list(points))
    try:  # without "Pp", qhull's warning of a narrow hull crashes coal
        return coal.Convex.convexHull(corners, False, "Pp")
    except RuntimeError:  # a corner has 255 neighbours or more, as a cone's tip may
        box = coal.StdVec_Vec3s()
        box.extend(map(np.array, product(*zip(points.min(0), points.max(0), strict=True))))
        return coal.Convex.convexHull(box, False, "Pp")
