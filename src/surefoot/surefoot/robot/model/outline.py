"""A convex solid around a shape: all that lies within some radius of the hull of a few points."""

import math

import numpy as np
import scipy

from surefoot.core.signals import Array
from surefoot.robot.description.hull import convex_hull
from surefoot.robot.description.shapes import CORNERS, Shape

_SIDES = 24  # of the prism around a cylinder


def outline(shape: Shape, tolerance: float = 0.0) -> tuple[Array, float]:
    """Return the points, in the link's frame, and the radius of a solid that holds a shape.

    A mesh keeps only the corners of its hull that stand out by the tolerance [m], if there is one.
    """
    radius, length = shape.size[[0, -1]].tolist()
    ends = np.outer((-0.5, 0.5), (0.0, 0.0, length))
    if shape.kind == "mesh":
        points = _fewer(convex_hull(shape), tolerance) if tolerance else shape.vertices()
        radius = tolerance
    elif shape.kind == "box":
        points, radius = CORNERS * shape.size, 0.0
    elif shape.kind == "cylinder":
        turns = np.arange(_SIDES) * math.tau / _SIDES
        rim = np.c_[np.cos(turns), np.sin(turns), 0 * turns] * radius / math.cos(math.pi / _SIDES)
        points, radius = (ends[:, None] + rim).reshape(-1, 3), 0.0
    else:
        points = ends if shape.kind == "capsule" else np.zeros((1, 3))
    return points @ shape.T_link_shape.rotation.T + shape.T_link_shape.translation, radius


def _fewer(corners: Array, tolerance: float) -> Array:
    """Grow a hull, by the furthest corner beyond each face, until none is far beyond."""
    axes = np.linalg.svd(corners - corners.mean(axis=0), full_matrices=False)[2]
    kept = corners[np.unique((corners @ np.r_[axes, -axes, CORNERS @ axes].T).argmax(axis=0))]
    while 3 < len(kept) < len(corners):
        faces = scipy.spatial.ConvexHull(kept, qhull_options="QJ").equations
        heights = faces[:, :3] @ corners.T + faces[:, 3:]
        beyond = np.unique(heights.argmax(axis=1)[heights.max(axis=1) > tolerance / 2])
        if not len(beyond):
            return kept
        kept = np.r_[kept, corners[beyond]]
    return corners
