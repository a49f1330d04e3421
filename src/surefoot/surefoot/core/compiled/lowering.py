"""What Numba has to be taught about a `Struct`: to a kernel, it is the address of its fields.

Numba's own `jitclass` cannot be cached. Its `StructRef` can, but needs a further kernel for each
field that Python reads, and counts references at each use of an array.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)


class StructType(types.Type):
    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(f"{kind.__module__}.{kind.__qualname__}")


register_model(StructType)(models.OpaqueModel)


def address_name(kind: type) -> str:
    """Only instances of that class have the attribute, so no kernel can be given another."""
    return f"_address_as_{kind.__name__}"


def teach_method(name: str) -> None:
    @lower_builtin((StructType, name), StructType, types.VarArg(types.Any))
    def _(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kernel = types.Dispatcher(signature.args[0].kind._kernels_[name])
        call = context.get_function(kernel, signature)
        result = call(builder, arguments)
        context.add_linking_libs(getattr(call, "libs", ()))
        return result


@infer_getattr
class _Members(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        if field := struct.kind._fields_.get(name):
            return field.type
        if not (kernel := struct.kind._kernels_.get(name)):
            return None

        class Method(AbstractTemplate):
            key = StructType, name

            def generic(self, arguments: Any, keywords: Any) -> Any:
                given = struct, *map(types.unliteral, arguments)
                return types.Dispatcher(kernel).get_call_type(self.context, given, {}).as_method()

        return types.BoundFunction(Method, struct)


@unbox(StructType)
def _unbox(struct: StructType, instance: Any, c: Any) -> NativeValue:
    number = c.pyapi.object_getattr(instance, _interned(c, address_name(struct.kind)))
    address = cgutils.alloca_once_value(c.builder, cgutils.voidptr_t(None))
    with c.builder.if_then(found := cgutils.is_not_null(c.builder, number), likely=True):
        c.builder.store(c.pyapi.long_as_voidptr(number), address)
        c.pyapi.decref(number)
    return NativeValue(c.builder.load(address), is_error=c.builder.not_(found))


def _interned(c: Any, text: str) -> Any:
    """Python finds an attribute several times as quickly by a name that it has seen before."""
    builder, pyobj = c.builder, c.pyapi.pyobj
    kept = cgutils.add_global_variable(builder.module, pyobj, builder.module.get_unique_name(text))
    kept.linkage, kept.initializer = "internal", pyobj(None)
    with builder.if_then(cgutils.is_null(builder, builder.load(kept)), likely=False):
        kind = ir.FunctionType(pyobj, [cgutils.voidptr_t])
        intern = cgutils.get_or_insert_function(builder.module, kind, "PyUnicode_InternFromString")
        characters = c.context.insert_const_string(builder.module, text)
        builder.store(builder.call(intern, [characters]), kept)
    return builder.load(kept)


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct: StructType, address: Any, name: str) -> Any:
    field = struct.kind._fields_[name]
    place = _place(context, builder, address, field)
    if isinstance(field.type, types.Array):  # Python owns it, and no kernel can replace it
        value = builder.load(place)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        array = context.make_array(field.type)(context, builder, value)
        array.meminfo, array.parent = array.meminfo.type(None), array.parent.type(None)
        return array._getvalue()
    value = context.unpack_value(builder, field.type, place)
    return imputils.impl_ret_untracked(context, builder, field.type, value)


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (struct, given), (address, value) = signature.args, arguments
    field = struct.kind._fields_[name]
    if field.by_reference:
        raise TypeError(f"{struct}.{name}: only Python may replace an array or a struct")
    value = context.cast(builder, value, given, field.type)
    context.pack_value(builder, field.type, value, _place(context, builder, address, field))


def _place(context: Any, builder: Any, address: Any, field: Any) -> Any:
    place = builder.gep(address, [ir.IntType(64)(field.offset)], inbounds=True)
    return builder.bitcast(place, context.get_data_type(field.type).as_pointer())
