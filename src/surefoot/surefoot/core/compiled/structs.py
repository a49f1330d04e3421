"""Objects whose state both Python and kernels can read and write."""

import ctypes
import inspect
import struct
from collections.abc import Callable
from typing import Any, ClassVar

from numba import types
from numba.extending import is_jitted

from surefoot.core.compiled.fields import Form, form_of
from surefoot.core.compiled.kernels import F, compiled
from surefoot.core.compiled.lowering import StructType, address_name, teach_method

# Binds a built-in function as a method, with no Python in between.
_as_method = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(
    ("PyInstanceMethod_New", ctypes.pythonapi)
)


class Struct:
    """Kernels see its compiled methods, and the attributes that its class annotates as numbers,
    tuples, arrays or structs. Numbers begin at zero. Only Python can replace an array or a struct.
    """

    _fields_: ClassVar[dict[str, "_Reference"]] = {}
    _kernels_: ClassVar[dict[str, Any]] = {}
    _loaded_: ClassVar[bool]
    _size_: ClassVar[int] = 8
    _address_names_: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._fields_, cls._kernels_ = dict(cls._fields_), dict(cls._kernels_)
        cls._address_names_ += (address_name(cls),)
        cls._numba_type_ = StructType(cls)  # type: ignore[attr-defined]
        for name, member in list(vars(cls).items()):
            if is_jitted(member):
                cls._kernels_[name] = member
                teach_method(name)
        for name, hint in inspect.get_annotations(cls).items():
            if form := form_of(hint):
                field = (_Value if form.join else _Reference)(name, form, cls._size_)
                cls._fields_[name], cls._size_ = field, cls._size_ + field.size
                setattr(cls, name, field)

    def __new__(cls, *_: Any, **__: Any) -> Any:
        if "_loaded_" not in vars(cls):
            for name, kernel in cls._kernels_.items():
                if getattr(cls, name) is kernel and hasattr(kernel, "is_entry"):
                    setattr(cls, name, _load(cls, kernel))
            cls._loaded_ = True
        self = super().__new__(cls)
        vars(self)["_memory_"] = memory = (ctypes.c_double * (cls._size_ // 8))()
        vars(self).update(dict.fromkeys(cls._address_names_, ctypes.addressof(memory)))
        return self

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} cannot be copied, since it holds addresses")


class _Reference:
    """With no `__get__`, Python reads it from the instance, which also keeps it alive."""

    by_reference = True

    def __init__(self, name: str, form: Form, offset: int) -> None:
        self._name, self._form, self._packed = name, form, struct.Struct(f"{form.layout}0d")
        self.type, self.offset, self.size = form.type, offset, self._packed.size

    def __set__(self, instance: Any, value: Any) -> None:
        self._packed.pack_into(instance._memory_, self.offset, *self._form.split(value))
        if self.by_reference:
            vars(instance)[self._name] = value


class _Value(_Reference):
    by_reference = False

    def __get__(self, instance: Any, _: type) -> Any:
        if instance is None or not (join := self._form.join):
            return self
        return join(iter(self._packed.unpack_from(instance._memory_, self.offset)))


def entry(method: F) -> F:
    """Compile a struct's method for Python to call in a tick, with its arguments by position.

    It is compiled for the types that it annotates, which cannot be arrays, when the first such
    struct is made. So it never compiles within a tick, and Numba need not look at its arguments,
    which would take longer than most kernels do.
    """
    kernel: Any = compiled(method)
    kernel.is_entry = True
    return kernel


def _load(kind: type, kernel: Any) -> Callable[..., Any]:
    _, *parameters = inspect.signature(kernel.py_func).parameters.values()
    forms = [form_of(parameter.annotation) for parameter in parameters]
    given = [form.type for form in forms if form and not isinstance(form.type, types.Array)]
    if len(given) < len(forms):
        raise TypeError(f"{kernel.__qualname__}: takes only numbers, tuples and structs")
    return _as_method(kernel.compile((StructType(kind), *given)))
