"""Generalised vectors, of 18 entries, that kernels keep in the processor's vector registers.

Load one with `vec18(array)`, store it with `array[i] = value`, and use `+`, `-`, `number * value`
and `@` as in NumPy. The compiler may not reorder a sum, so it cannot vectorise a dot product that
is written as a loop; here the order is fixed, and the same on every processor.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import intp_t
from numba.core.typing import signature, templates
from numba.extending import lower_builtin, models, register_model

from cheetah.jit.indexing import address, layout, store_target
from cheetah.jit.record import Array

Vec18: TypeAlias = Array

_LANES = ir.VectorType(ir.DoubleType(), 18)
_INDEX = ir.IntType(32)


class _Wide(types.Type):
    """Numba's type for a Vec18."""


_WIDE = _Wide("Vec18")


@register_model(_Wide)
class _WideModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Wide) -> None:
        super().__init__(manager, kind, _LANES)


def vec18(array: Array) -> Vec18:
    """Return a copy of the first 18 entries."""
    return np.array(array[:18])


def _defines(name: Any, result: Any, *pattern: Any) -> Callable[[Any], Any]:
    """Make kernels compile `name(*pattern)` with the decorated function."""

    @templates.infer
    class Typing(templates.AbstractTemplate):
        key = staticmethod(name)

        def generic(self, kinds: Any, keywords: Any) -> Any:
            fits = len(kinds) == len(pattern) and all(map(isinstance, kinds, pattern))
            doubles = all(k.dtype == types.float64 for k in kinds if isinstance(k, types.Array))
            return signature(result, *map(types.unliteral, kinds)) if fits and doubles else None

    templates.infer_global(name, types.Function(Typing))
    return lower_builtin(name, *pattern)


def _pointer(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    if kind.ndim != 1 or kind.layout != "C":
        raise TypeError("a Vec18 needs a contiguous row of an array")
    return builder.bitcast(address(builder, array, [], []), _LANES.as_pointer())


def _lanes(builder: Any, value: Any, indices: Any) -> Any:
    mask = ir.VectorType(_INDEX, len(indices))([_INDEX(i) for i in indices])
    return builder.shuffle_vector(value, value, mask)


@_defines(vec18, _WIDE, types.Array)
def _load(context: Any, builder: Any, call: Any, values: Any) -> Any:
    kind = call.args[0]
    array = values[0]
    if kind.layout == "C":
        return builder.load(_pointer(context, builder, kind, array), align=8)
    value, (_, strides) = _LANES(None), layout(context, builder, kind, array)
    for i in range(18):
        entry = builder.load(address(builder, array, [intp_t(i)], strides))
        value = builder.insert_element(value, entry, _INDEX(i))
    return value


@_defines(operator.setitem, types.none, types.Array, types.Type, _Wide)
def _store(context: Any, builder: Any, call: Any, values: Any) -> Any:
    kind, target = store_target(context, builder, call, values, 18)
    builder.store(values[2], _pointer(context, builder, kind, target), align=8)
    return context.get_dummy_value()


@_defines(operator.add, _WIDE, _Wide, _Wide)
def _add(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return builder.fadd(*values)


@_defines(operator.sub, _WIDE, _Wide, _Wide)
def _subtract(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return builder.fsub(*values)


@_defines(operator.mul, _WIDE, types.Number, _Wide)
def _scale(context: Any, builder: Any, call: Any, values: Any) -> Any:
    scale = context.cast(builder, values[0], call.args[0], types.float64)
    first = builder.insert_element(_LANES(None), scale, _INDEX(0))
    return builder.fmul(_lanes(builder, first, [0] * 18), values[1])


@_defines(operator.matmul, types.float64, _Wide, _Wide)
def _dot(context: Any, builder: Any, call: Any, values: Any) -> Any:
    """Fold the first 16 products in halves, down to two, and add the last two to those."""

    def part(start: int, stop: int) -> Any:
        return builder.fmul(*(_lanes(builder, value, range(start, stop)) for value in values))

    total = part(0, 16)
    for half in (8, 4, 2):
        low, high = (_lanes(builder, total, range(at, at + half)) for at in (0, half))
        total = builder.fadd(low, high)
    total = builder.fadd(total, part(16, 18))
    return builder.fadd(*(builder.extract_element(total, _INDEX(i)) for i in (0, 1)))
