"""Sixteen single-precision numbers as one numba value, which LLVM maps to the processor's vector registers.

numba vectorises long loops by itself, but not the same few steps on a fixed row of sixteen.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16
primitive: Any = intrinsic  # callers leave out the first argument, which numba's own annotations do not say
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


LANES = LanesType()


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [arguments[1]], source_etype=_VECTOR)


def _holds_lanes(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


@primitive
def load(_: Any, array: Any, row: Any) -> Any:
    """Read the row-th group of sixteen from a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_VECTOR)

    return (LANES(array, types.intp), generate) if _holds_lanes(array) else None


@primitive
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return (types.void(array, types.intp, LANES), generate) if _holds_lanes(array) else None


@primitive
def splat(_: Any, number: Any) -> Any:
    """Put one number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return LANES(types.float32), generate


@primitive
def exceeds(_: Any, first: Any, second: Any) -> Any:
    """Is the first larger in any lane?"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.is_not_null(builder, builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(WIDTH)))

    return types.boolean(LANES, LANES), generate


def _lane_by_lane(emit: Callable) -> Any:
    @primitive
    def operation(_: Any, first: Any, second: Any) -> Any:
        return LANES(LANES, LANES), lambda context, builder, signature, arguments: emit(builder, *arguments)

    return operation


def _define(symbol: Callable, instruction: str) -> None:
    operation = _lane_by_lane(lambda builder, x, y: getattr(builder, instruction)(x, y, flags=("contract",)))
    overload(symbol)(lambda x, y: (lambda x, y: operation(x, y)) if x == y == LANES else None)


maximum = _lane_by_lane(lambda builder, x, y: builder.select(builder.fcmp_ordered(">", x, y), x, y))
minimum = _lane_by_lane(lambda builder, x, y: builder.select(builder.fcmp_ordered("<", x, y), x, y))
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
