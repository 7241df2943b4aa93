"""Sixteen single-precision numbers ("lanes") as one value, which the processor computes with in one step.

The elastic net solves the full data and all folds at once, one in each lane. numba vectorises long loops by itself,
but not a few steps on a row of sixteen: with plain loops, the selection of miRNAs takes about twice as long.

So this file adds the type to numba, with + − × ÷ and five functions, which only compiled code can call. Each function
is an "intrinsic". numba runs it once, while compiling, with the types of the arguments in place of their values. It
answers with its signature, `result(argument, ...)`, and with `emit`, which writes the instructions for LLVM, numba's
compiler. See "Extending Numba" in numba's manual.

The last two functions, made the same way, give step B the processor's instructions for the bits of a word.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

if TYPE_CHECKING:  # numba does not promise that these stay where they are
    from numba.core.base import BaseContext
    from numba.core.datamodel import DataModelManager
    from numba.core.typing import Context, Signature

WIDTH = 16
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_ROWS = types.Array(types.float32, 2, "C")
_MAY_FUSE = ("contract",)
"""Lets a multiplication and an addition become one instruction."""

Values: TypeAlias = Sequence[ir.Value]
Definition: TypeAlias = "tuple[Signature, Callable]"
_intrinsic: Callable[[Callable], Callable] = intrinsic
"""numba's decorator, under a type that allows for callers leaving out the first argument, which numba supplies."""


class Lanes(types.Type):
    """The type, as numba knows it."""


LANES = Lanes("Lanes")


@register_model(Lanes)
class _HeldAsVector(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _VECTOR)


@_intrinsic
def load(_: Context, array: types.Array, row: types.Integer) -> Definition:
    """Read `array[row]`, from a contiguous float32 array of rows x WIDTH. The row is not checked."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        return builder.load(_address(context, builder, values[0], values[1]), align=4, typ=_VECTOR)

    return LANES(_ROWS, types.intp), emit


@_intrinsic
def store(_: Context, array: types.Array, row: types.Integer, value: Lanes) -> Definition:
    """Write `array[row] = value`, to an array like that of `load`."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> None:
        builder.store(values[2], _address(context, builder, values[0], values[1]), align=4)

    return types.void(_ROWS, types.intp, LANES), emit


def _address(context: BaseContext, builder: ir.IRBuilder, array: ir.Value, row: ir.Value) -> ir.Value:
    start = context.make_array(_ROWS)(context, builder, array).data
    return builder.gep(builder.bitcast(start, _VECTOR.as_pointer()), [row], source_etype=_VECTOR)


@_intrinsic
def broadcast(_: Context, number: types.Number) -> Definition:
    """Put one number in every lane."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        in_first_lane = builder.insert_element(_VECTOR(None), values[0], ir.IntType(32)(0))
        all_from_first = ir.VectorType(ir.IntType(32), WIDTH)([0] * WIDTH)
        return builder.shuffle_vector(in_first_lane, in_first_lane, all_from_first)

    return LANES(types.float32), emit


@_intrinsic
def clip(_: Context, value: Lanes, low: Lanes, high: Lanes) -> Definition:
    """Limit each lane to the range from `low` to `high`."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        value, low, high = values
        capped = builder.select(builder.fcmp_ordered("<", value, high), value, high)
        return builder.select(builder.fcmp_ordered(">", capped, low), capped, low)

    return LANES(LANES, LANES, LANES), emit


@_intrinsic
def any_above(_: Context, value: Lanes, limit: Lanes) -> Definition:
    """Tell whether the value is above the limit in any lane."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        bit_per_lane = builder.bitcast(builder.fcmp_ordered(">", *values), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bit_per_lane, bit_per_lane.type(0))

    return types.boolean(LANES, LANES), emit


@type_callable(operator.add)
@type_callable(operator.sub)
@type_callable(operator.mul)
@type_callable(operator.truediv)
def _arithmetic(_: Context) -> Callable:
    """Arithmetic on lanes gives lanes. The four functions below write its instructions."""
    return lambda first, second: LANES if first == second == LANES else None


@lower_builtin(operator.add, Lanes, Lanes)
def _add(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
    return builder.fadd(*values, flags=_MAY_FUSE)


@lower_builtin(operator.sub, Lanes, Lanes)
def _subtract(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
    return builder.fsub(*values, flags=_MAY_FUSE)


@lower_builtin(operator.mul, Lanes, Lanes)
def _multiply(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
    return builder.fmul(*values, flags=_MAY_FUSE)


@lower_builtin(operator.truediv, Lanes, Lanes)
def _divide(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
    return builder.fdiv(*values, flags=_MAY_FUSE)


@_intrinsic
def lowest_bit(_: Context, word: types.Integer) -> Definition:
    """Return the place of the lowest bit that is set in a 64-bit word, or 64."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.intp(types.uint64), emit


@_intrinsic
def bit_count(_: Context, word: types.Integer) -> Definition:
    """Count the bits that are set in a 64-bit word."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        return builder.ctpop(values[0])

    return types.intp(types.uint64), emit
