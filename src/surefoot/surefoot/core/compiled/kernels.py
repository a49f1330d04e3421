"""Compiling a function on its first call."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

from surefoot.core.compiled.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Sums may be reordered, so that loops vectorise. NaN and infinity behave as in NumPy."""
    if numba.config.DISABLE_JIT:
        return function
    options = {"error_model": "numpy", "no_cfunc_wrapper": True}
    kernel = numba.njit(fastmath={"reassoc", "contract"}, **options)(function)
    with suppress(RuntimeError):  # with no folder to write to, it is compiled on every start
        kernel._cache = KernelCache(function)
    return kernel


def in_kernels_too(function: F) -> F:
    """Leave a function as it is for Python, and let kernels call it."""
    return register_jitable(error_model="numpy")(function)
