"""Teaches numba our structs and `primitives`. Only the build imports this."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import from_dtype, types
from numba.core import imputils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    register_model,
)

from simulator.native.structs import Kind, Struct

_I64, _I32, _I16, _BYTE = ir.IntType(64), ir.IntType(32), ir.IntType(16), ir.IntType(8)
_ROW = ir.VectorType(ir.FloatType(), 16)


class StructPointer(types.Type):
    def __init__(self, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(f"{struct.__module__}.{struct.__name__}*")

    def can_convert_to(self, context: Any, other: Any) -> Any:
        from numba.core.typeconv import Conversion

        return Conversion.safe if isinstance(other, StructPointer) and issubclass(self.struct, other.struct) else None


class StructClass(types.Dummy):
    """A Struct class named in compiled code, as the argument of `at`."""

    def __init__(self, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(f"class {struct.__module__}.{struct.__name__}")


class RowType(types.Type):
    pass


_row = RowType("row")
register_model(StructClass)(models.OpaqueModel)
register_model(StructPointer)(models.OpaqueModel)
imputils.lower_cast(StructPointer, StructPointer)(lambda context, builder, source, target, value: value)


@register_model(RowType)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, front_type: Any) -> None:
        super().__init__(manager, front_type, _ROW)


def numba_type(kind: Kind) -> Any:
    if issubclass(kind.item, Struct):
        return StructPointer(kind.item)
    item = from_dtype(kind.item(0).dtype)
    return item if kind.held == "value" else types.CPointer(item)


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructPointer

    def generic_resolve(self, pointer: StructPointer, name: str) -> Any:
        kind = pointer.struct.field_kinds.get(name)
        if kind is None:
            return None
        held = numba_type(kind)
        return types.int64 if isinstance(held, types.Integer) else held


def _field_address(builder: Any, pointer: StructPointer, base: Any, name: str, item: Any) -> Any:
    fields: Any = pointer.struct.record_dtype.fields
    return builder.bitcast(builder.gep(base, [_I64(fields[name][1])], inbounds=True), item)


@lower_getattr_generic(StructPointer)
def _read_field(context: Any, builder: Any, pointer: StructPointer, base: Any, name: str) -> Any:
    kind = pointer.struct.field_kinds[name]
    held = numba_type(kind)
    value_type = context.get_value_type(held)
    if kind.held == "inline":
        return _field_address(builder, pointer, base, name, value_type)
    value = builder.load(_field_address(builder, pointer, base, name, value_type.as_pointer()))
    return context.cast(builder, value, held, types.int64) if isinstance(held, types.Integer) else value


@lower_setattr_generic(StructPointer)
def _write_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    pointer, given = signature.args
    value = context.cast(builder, arguments[1], given, numba_type(pointer.struct.field_kinds[name]))
    builder.store(value, _field_address(builder, pointer, arguments[0], name, value.type.as_pointer()))


@intrinsic
def _advance(typing: Any, pointer: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [builder.mul(arguments[1], _I64(pointer.struct.record_dtype.itemsize))])

    return pointer(pointer, types.int64), generate


@overload(operator.getitem, strict=False, jit_options={"_nrt": False})
def _index_table(pointer: Any, index: Any) -> Any:
    return (lambda pointer, index: _advance(pointer, index)) if isinstance(pointer, StructPointer) else None


def _code(emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = emit(builder, *arguments)
        return context.get_dummy_value() if signature.return_type is types.none else result

    return generate


def _pointer(builder: Any, address: Any, item: Any = _BYTE) -> Any:
    return builder.inttoptr(address, item.as_pointer())


@intrinsic
def at(typing: Any, address: Any, item: Any) -> Any:
    result = StructPointer(item.struct) if isinstance(item, StructClass) else types.CPointer(item.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(result))

    return result(types.int64, item), generate


@intrinsic
def address_of(typing: Any, pointer: Any) -> Any:
    return types.int64(pointer), _code(lambda builder, value: builder.ptrtoint(value, _I64))


@intrinsic
def call(typing: Any, function_address: Any, *arguments: Any) -> Any:
    def emit(builder: Any, address: Any, packed: Any) -> Any:
        values = [builder.extract_value(packed, position) for position in range(len(arguments))]
        return builder.call(_pointer(builder, address, ir.FunctionType(_I64, [value.type for value in values])), values)

    return types.int64(types.int64, types.StarArgTuple.from_types(arguments)), _code(emit)


@intrinsic
def copy_bytes(typing: Any, target: Any, source: Any, count: Any) -> Any:
    def emit(builder: Any, target: Any, source: Any, count: Any) -> None:
        move = builder.module.declare_intrinsic("llvm.memmove", [_BYTE.as_pointer(), _BYTE.as_pointer(), _I64])
        builder.call(move, [_pointer(builder, target), _pointer(builder, source), count, ir.IntType(1)(0)])

    return types.none(types.int64, types.int64, types.int64), _code(emit)


@intrinsic
def fill_bytes(typing: Any, target: Any, value: Any, count: Any) -> Any:
    def emit(builder: Any, target: Any, value: Any, count: Any) -> None:
        fill = builder.module.declare_intrinsic("llvm.memset", [_BYTE.as_pointer(), _I64])
        builder.call(fill, [_pointer(builder, target), builder.trunc(value, _BYTE), count, ir.IntType(1)(0)])

    return types.none(types.int64, types.int64, types.int64), _code(emit)


def _unary(signature: Any, emit: Callable[[Any, Any], Any]) -> Any:
    return intrinsic(lambda typing, value: (signature, _code(emit)))


half_to_float = _unary(
    types.float32(types.int64),
    lambda builder, bits: builder.fpext(builder.bitcast(builder.trunc(bits, _I16), ir.HalfType()), ir.FloatType()),
)
float_to_half = _unary(
    types.int64(types.float32),
    lambda builder, value: builder.zext(builder.bitcast(builder.fptrunc(value, ir.HalfType()), _I16), _I64),
)
float_bits = _unary(types.int64(types.float32), lambda builder, value: builder.zext(builder.bitcast(value, _I32), _I64))
float_from_bits = _unary(
    types.float32(types.int64), lambda builder, bits: builder.bitcast(builder.trunc(bits, _I32), ir.FloatType())
)
double_bits = _unary(types.int64(types.float64), lambda builder, value: builder.bitcast(value, _I64))
double_from_bits = _unary(types.float64(types.int64), lambda builder, bits: builder.bitcast(bits, ir.DoubleType()))
row_load = _unary(_row(types.int64), lambda builder, address: builder.load(_pointer(builder, address, _ROW), align=4))


@intrinsic
def row_store(typing: Any, address: Any, row: Any) -> Any:
    def emit(builder: Any, address: Any, row: Any) -> None:
        builder.store(row, _pointer(builder, address, _ROW), align=4)

    return types.none(types.int64, _row), _code(emit)


@intrinsic
def row_add_product(typing: Any, total: Any, factor: Any, row: Any) -> Any:
    def emit(builder: Any, total: Any, factor: Any, row: Any) -> Any:
        first = builder.insert_element(_ROW(ir.Undefined), factor, _I32(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(_I32, 16)(None))
        return builder.fadd(total, builder.fmul(spread, row))

    return _row(_row, types.float32, _row), _code(emit)
