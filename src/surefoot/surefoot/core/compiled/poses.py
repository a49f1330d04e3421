"""Lets kernels call the functions of `core.poses`, which itself needs no Numba."""

import math
from collections.abc import Callable

import numpy as np
from numba.extending import overload

from surefoot.core.compiled.kernels import in_kernels_too
from surefoot.core.poses import (
    clip,
    dot,
    edge_of,
    heading,
    mean_yaw,
    on_sole,
    outward,
    slid,
    with_foot,
    within,
    wrap,
)


@overload(math.remainder)
def _remainder(x: float, y: float) -> Callable[[float, float], float]:
    def remainder(x: float, y: float) -> float:
        return x - y * np.rint(x / y)

    return remainder


for _function in (
    clip,
    dot,
    edge_of,
    heading,
    mean_yaw,
    on_sole,
    outward,
    slid,
    with_foot,
    within,
    wrap,
):
    in_kernels_too(_function)
