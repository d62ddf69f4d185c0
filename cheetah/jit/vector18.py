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
from numba.core.cgutils import intp_t, make_anonymous_struct
from numba.core.typing import signature, templates
from numba.extending import lower_builtin, models, register_model

from cheetah.jit.indexing import address, layout, store_target
from cheetah.jit.record import Array

Vec18: TypeAlias = Array

# LLVM would take one vector of 18 apart at every branch, for its length is no power of two.
_PARTS = {0: ir.VectorType(ir.DoubleType(), 16), 16: ir.VectorType(ir.DoubleType(), 2)}  # by start
_INDEX = ir.IntType(32)


class _Wide(types.Type):
    """Numba's type for a Vec18."""


_WIDE = _Wide("Vec18")


@register_model(_Wide)
class _WideModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Wide) -> None:
        super().__init__(manager, kind, ir.LiteralStructType(_PARTS.values()))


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


def _pointers(builder: Any, kind: Any, array: Any) -> list[Any]:
    """Return a pointer to each part."""
    if kind.ndim != 1 or kind.layout != "C":
        raise TypeError("a Vec18 needs a contiguous row of an array")
    data = address(builder, array, [], [])
    return [
        builder.bitcast(builder.gep(data, [intp_t(start)]), part.as_pointer())
        for start, part in _PARTS.items()
    ]


def _parts(builder: Any, value: Any) -> list[Any]:
    return [builder.extract_value(value, i) for i in range(len(_PARTS))]


def _by_parts(builder: Any, operation: Any, values: Any) -> list[Any]:
    return list(map(operation, *(_parts(builder, value) for value in values)))


def _lanes(builder: Any, value: Any, indices: Any) -> Any:
    mask = ir.VectorType(_INDEX, len(indices))([_INDEX(i) for i in indices])
    return builder.shuffle_vector(value, value, mask)


@_defines(vec18, _WIDE, types.Array)
def _load(context: Any, builder: Any, call: Any, values: Any) -> Any:
    kind = call.args[0]
    array = values[0]
    if kind.layout == "C":
        parts = [builder.load(each, align=8) for each in _pointers(builder, kind, array)]
        return make_anonymous_struct(builder, parts)
    _, strides = layout(context, builder, kind, array)
    parts = []
    for start, part in _PARTS.items():
        lanes = part(None)
        for i in range(part.count):
            entry = builder.load(address(builder, array, [intp_t(start + i)], strides))
            lanes = builder.insert_element(lanes, entry, _INDEX(i))
        parts.append(lanes)
    return make_anonymous_struct(builder, parts)


@_defines(operator.setitem, types.none, types.Array, types.Type, _Wide)
def _store(context: Any, builder: Any, call: Any, values: Any) -> Any:
    pointers = _pointers(builder, *store_target(context, builder, call, values, 18))
    for part, pointer in zip(_parts(builder, values[2]), pointers, strict=True):
        builder.store(part, pointer, align=8)
    return context.get_dummy_value()


@_defines(operator.add, _WIDE, _Wide, _Wide)
def _add(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return make_anonymous_struct(builder, _by_parts(builder, builder.fadd, values))


@_defines(operator.sub, _WIDE, _Wide, _Wide)
def _subtract(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return make_anonymous_struct(builder, _by_parts(builder, builder.fsub, values))


@_defines(operator.mul, _WIDE, types.Number, _Wide)
def _scale(context: Any, builder: Any, call: Any, values: Any) -> Any:
    scale = context.cast(builder, values[0], call.args[0], types.float64)
    scaled = []
    for part in _parts(builder, values[1]):
        first = builder.insert_element(part.type(None), scale, _INDEX(0))
        scaled.append(builder.fmul(_lanes(builder, first, [0] * part.type.count), part))
    return make_anonymous_struct(builder, scaled)


@_defines(operator.matmul, types.float64, _Wide, _Wide)
def _dot(context: Any, builder: Any, call: Any, values: Any) -> Any:
    """Fold the first 16 products in halves, down to two, and add the last two to those."""
    total, last = _by_parts(builder, builder.fmul, values)
    for half in (8, 4, 2):
        low, high = (_lanes(builder, total, range(at, at + half)) for at in (0, half))
        total = builder.fadd(low, high)
    total = builder.fadd(total, last)
    return builder.fadd(*(builder.extract_element(total, _INDEX(i)) for i in (0, 1)))
