"""How each annotation looks to Numba, and in memory."""

import functools
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Annotated, Any, NamedTuple, TypeAlias, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from surefoot.core.compiled.lowering import StructType, address_name
from surefoot.core.signals import Array, Points

# An annotation gives an array's type and its dimensions. An `Array` or `Points` has one.
Matrix: TypeAlias = Annotated[Array, np.float64, 2]
Tensor: TypeAlias = Annotated[Array, np.float64, 3]
Indices: TypeAlias = Annotated[NDArray[np.int64], np.int64, 1]
Flags: TypeAlias = Annotated[NDArray[np.bool_], np.bool_, 1]


class Form(NamedTuple):
    """`layout` is a format of the module `struct`, for the numbers that `split` gives.

    `join` takes them back. An array or a struct has none: the memory only points to it.
    """

    type: types.Type
    layout: str
    split: Callable[[Any], tuple[Any, ...]]
    join: Callable[[Iterator[Any]], Any] | None


_NUMBERS = {
    bool: Form(types.boolean, "?", lambda value: (value,), next),
    int: Form(types.int64, "q", lambda value: (value,), next),
    float: Form(types.float64, "d", lambda value: (value,), next),
    complex: Form(
        types.complex128, "dd", lambda z: (z.real, z.imag), lambda n: complex(next(n), next(n))
    ),
}


@functools.cache
def form_of(hint: Any) -> Form | None:
    """Return None for what only Python can use."""
    if hint in _NUMBERS:
        return _NUMBERS[hint]
    if hint in (Array, Points):
        return _array(np.float64 if hint == Array else np.complex128, 1)
    if get_origin(hint) is Annotated:
        return _array(*get_args(hint)[1:])
    if get_origin(hint) is tuple:
        return _tuple(get_args(hint), tuple)
    if get_origin(hint) or not isinstance(hint, type):
        return None
    if issubclass(hint, IntEnum):
        return _NUMBERS[int]._replace(join=lambda numbers: hint(next(numbers)))
    if issubclass(hint, tuple):
        return _tuple(tuple(get_type_hints(hint).values()), hint)
    if hasattr(hint, "_fields_"):
        return Form(StructType(hint), "P", lambda it: (getattr(it, address_name(hint)),), None)
    return None


def _array(dtype: Any, dimensions: int) -> Form:
    def split(array: NDArray[Any]) -> tuple[int, ...]:
        if array.dtype != dtype or array.ndim != dimensions or not array.flags.c_contiguous:
            raise TypeError(f"needs a contiguous {dimensions}-D array of {np.dtype(dtype)}")
        return 0, 0, array.size, array.itemsize, array.ctypes.data, *array.shape, *array.strides

    kind = types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C")
    return Form(kind, "PPqqP" + "qq" * dimensions, split, None)


def _tuple(hints: tuple[Any, ...], kind: Any) -> Form | None:
    parts = [form for hint in hints if (form := form_of(hint))]
    if len(parts) < len(hints):
        return None
    layout, joins = "".join(part.layout for part in parts), [p.join for p in parts if p.join]
    aligned = "0d" * bool(layout.strip("?"))

    def split(values: Any) -> tuple[Any, ...]:
        return sum([part.split(value) for part, value in zip(parts, values, strict=True)], ())

    def join(numbers: Iterator[Any]) -> Any:
        return tuple.__new__(kind, [each(numbers) for each in joins])

    whole = types.BaseTuple.from_types([p.type for p in parts], None if kind is tuple else kind)
    return Form(
        whole, aligned + layout + aligned, split, join if len(joins) == len(parts) else None
    )
