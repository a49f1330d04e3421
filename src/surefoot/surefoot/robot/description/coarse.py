"""Meshes with fewer triangles, by vertex clustering (Rossignac and Borrel, 1993)."""

import numpy as np
from numpy.typing import NDArray

from surefoot.core.signals import Array

Faces = NDArray[np.int_]


def coarsened(vertices: Array, faces: Faces, cell: float) -> tuple[Array, Faces]:
    """Join the vertices in each cube of a grid at their mean, and drop the faces that collapse."""
    cubes = np.floor((vertices - vertices.min(axis=0)) / cell).astype(np.int64)
    places = np.ravel_multi_index(cubes.T, cubes.max(axis=0) + 1)
    _, cluster, counts = np.unique(places, return_inverse=True, return_counts=True)
    means = np.transpose([np.bincount(cluster, axis) / counts for axis in vertices.T])
    faces = cluster[faces]
    return means, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
