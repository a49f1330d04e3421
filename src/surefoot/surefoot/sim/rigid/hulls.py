"""Convex hulls with few vertices, and files of them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import scipy
from numpy.typing import NDArray

from surefoot.core.signals import Array


def simplified(points: Array, tolerance: float) -> Array:
    """Return some of the points, so that none lies more than `tolerance` beyond their hull's faces.

    It starts from the outermost along the principal axes, and adds the furthest one at a time.
    """
    centred = points - points.mean(axis=0)
    along = centred @ np.linalg.svd(centred, full_matrices=False)[2].T
    kept = {*along.argmin(axis=0), *along.argmax(axis=0)}
    seeds = points.mean(axis=0) + 1e-3 * tolerance * np.eye(3)  # so that no hull is flat
    while True:
        planes = scipy.spatial.ConvexHull(
            np.vstack([points[sorted(kept)], seeds]), qhull_options="QJ"
        ).equations
        beyond = (points @ planes[:, :3].T + planes[:, 3]).max(axis=1)
        beyond[list(kept)] = -np.inf
        if beyond.max() <= tolerance and len(kept) >= 4:
            return points[sorted(kept)]
        kept.add(beyond.argmax())


def outward_faces(points: Array) -> NDArray[np.int_]:
    """Return the triangles of their convex hull, wound counter-clockwise."""
    hull = scipy.spatial.ConvexHull(points, qhull_options="QJ")
    a, b, c = points[hull.simplices].transpose(1, 0, 2)
    outward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1) > 0
    return np.where(outward[:, None], hull.simplices, hull.simplices[:, ::-1])


def write_hull(points: Array, folder: Path) -> Path:
    """Write a convex hull as a new OBJ file."""
    lines = [f"v {text(point)}" for point in points]
    lines += [f"vn {text(out / np.linalg.norm(out))}" for out in points - points.mean(axis=0)]
    lines += ["f " + " ".join(f"{i}//{i}" for i in face + 1) for face in outward_faces(points)]
    path = folder / f"hull{len(list(folder.iterdir()))}.obj"
    path.write_text("\n".join(lines) + "\n")
    return path


def text(values: Iterable[float]) -> str:
    """Return numbers as the engines' files have them, with all their digits."""
    return " ".join(repr(float(value)) for value in values)
