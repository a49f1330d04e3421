"""The linear algebra that kernels share."""

import math

import numpy as np
from numpy.typing import NDArray

from surefoot.core.compiled.kernels import compiled
from surefoot.core.signals import Array

_SINGULAR = 1e-12  # a pivot's share of its diagonal entry


@compiled
def factor(L: Array) -> bool:
    """Overwrite a lower triangle with its Cholesky factor, if it is positive definite."""
    for i in range(len(L)):
        for j in range(i):
            L[i, j] = (L[i, j] - dot(L[i, :j], L[j])) / L[j, j]
        pivot = L[i, i] - dot(L[i, :i], L[i])
        if not pivot > _SINGULAR * abs(L[i, i]):
            return False
        L[i, i] = math.sqrt(pivot)
    return True


@compiled
def substitute(L: Array, b: Array) -> None:
    """Overwrite b with the solution of L·Lᵀ·x = b."""
    for i in range(len(b)):
        b[i] = (b[i] - dot(b[:i], L[i])) / L[i, i]
    for i in range(len(b) - 1, -1, -1):
        b[i] = solved = b[i] / L[i, i]
        for j in range(i):
            b[j] -= solved * L[i, j]


@compiled
def dot(a: Array, b: NDArray[np.floating]) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled
def add_scaled(total: Array, factor: float, values: Array) -> None:
    for i in range(len(total)):
        total[i] += factor * values[i]


@compiled
def assign(target: Array, values: Array) -> None:
    """Do `target[:] = values`, which takes Numba seconds to compile."""
    for i in range(len(target)):
        target[i] = values[i]
