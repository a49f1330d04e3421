"""Compiling the tick with Numba.

Its matrices are so small that NumPy and Pinocchio spend far longer being called than computing.
So its stages are plain Python functions and methods that are marked `compiled`, on a `Struct` that
holds their state. `NUMBA_DISABLE_JIT=1` runs them as Python, for debugging.
"""

# All that is imported here is exported.
# ruff: noqa: F401
# mypy: implicit-reexport

from surefoot.core.compiled import poses
from surefoot.core.compiled.algebra import add_scaled, assign, dot, factor, substitute
from surefoot.core.compiled.fields import Flags, Indices, Matrix, Tensor
from surefoot.core.compiled.kernels import compiled, in_kernels_too
from surefoot.core.compiled.structs import Struct, entry
