"""Indexing of arrays in kernels, with NumPy's meaning and a fraction of Numba's instructions.

Most of a kernel is indexing, so the length of that code decides how long compiling takes. This
covers integers and slices without a step. Numba keeps the rest, and all code that is not a kernel.
"""

import itertools
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import intp_t
from numba.extending import lower_builtin
from numba.np import arrayobj

from cheetah.jit.bounds import constant, member, require_index, require_length

_ITEMSIZE = 3  # fields of Numba's array structure
_DATA = 4  # fields of Numba's array structure
_SHAPE = 5  # fields of Numba's array structure
_STRIDES = 6  # fields of Numba's array structure
_BYTE = ir.IntType(8)


def layout(context: Any, builder: Any, kind: Any, array: Any) -> tuple[list[Any], list[Any]]:
    """Return an array's lengths, and its strides in bytes, as constants where its type tells."""
    if isinstance(kind, types.NestedArray):
        return list(map(intp_t, kind.shape)), list(map(intp_t, kind.strides))
    lengths = [builder.extract_value(array, [_SHAPE, i]) for i in range(kind.ndim)]
    strides = [builder.extract_value(array, [_STRIDES, i]) for i in range(kind.ndim)]
    if kind.layout == "C" and strides:
        strides[-1] = intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    return lengths, strides


def address(builder: Any, array: Any, indices: list[Any], strides: list[Any]) -> Any:
    """Return a pointer to the entry at `indices`, which are not negative."""
    pointer = data = builder.extract_value(array, _DATA)
    for index, stride in zip(indices, strides, strict=False):
        if not (isinstance(index, ir.Constant) and index.constant == 0):
            offset = builder.mul(index, stride, flags=["nsw"])
            pointer = builder.gep(builder.bitcast(pointer, _BYTE.as_pointer()), [offset], True)
    return builder.bitcast(pointer, data.type)


def make_view(context: Any, builder: Any, kind: Any, data: Any, axes: list[tuple[Any, Any]]) -> Any:
    """Return the array at `data`, given the length and stride of each axis."""
    view = context.get_value_type(kind)(None)
    count = intp_t(1)
    for i, (length, stride) in enumerate(axes):
        view = builder.insert_value(view, length, [_SHAPE, i])
        view = builder.insert_value(view, stride, [_STRIDES, i])
        count = builder.mul(count, length) if i else length
    size = intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    for field, value in ((_ITEMSIZE - 1, count), (_ITEMSIZE, size), (_DATA, data)):
        view = builder.insert_value(view, value, field)
    return view


def _is_plain(context: Any, call: Any) -> bool:
    array, index = call.args[:2]
    kinds = index if isinstance(index, types.BaseTuple) else [index]
    plain = all(types.unliteral(kind) in (types.intp, types.slice2_type) for kind in kinds)
    ours = not (context.enable_nrt or context.enable_boundscheck)
    return ours and plain and isinstance(array.dtype, types.Number | types.Boolean)


def _locate(
    context: Any, builder: Any, call: Any, values: Any, checked: bool
) -> tuple[Any, list[Any]]:
    """Return a pointer to the first entry of array[index], and the axes that remain.

    If `checked`, an integer index that is outside its axis is refused.
    """
    array_kind, index_kind = call.args[:2]
    array, index = values[:2]
    lengths, strides = layout(context, builder, array_kind, array)
    parts = [(index_kind, index)]
    if isinstance(index_kind, types.BaseTuple):
        parts = [(kind, member(builder, index, i)) for i, kind in enumerate(index_kind)]

    def wrapped(i: Any, length: Any) -> Any:
        if (known := constant(i)) is not None and known >= 0:
            return i
        return builder.select(builder.icmp_signed("<", i, intp_t(0)), builder.add(i, length), i)

    def clipped(i: Any, low: Any, high: Any) -> Any:
        i = builder.select(builder.icmp_signed("<", i, low), low, i)
        return builder.select(builder.icmp_signed(">", i, high), high, i)

    first = []
    axes = []
    for (kind, part), length, stride in zip(parts, lengths, strides, strict=False):
        if isinstance(kind, types.Integer):
            first.append(wrapped(part, length))
            if checked:
                require_index(context, builder, first[-1], length)
        else:
            start, stop = (wrapped(builder.extract_value(part, i), length) for i in (0, 1))
            first.append(start := clipped(start, intp_t(0), length))
            axes.append((builder.sub(clipped(stop, start, length), start), stride))
    axes += list(zip(lengths, strides, strict=True))[len(parts) :]
    return address(builder, array, first, strides), axes


def store_target(context: Any, builder: Any, call: Any, values: Any, size: int) -> tuple[Any, Any]:
    """Return the type and value of array[index], which must have `size` entries on each axis."""
    array_kind, index_kind = call.args[:2]
    if isinstance(array_kind, types.NestedArray):  # a slice is no longer than the field's axis
        kinds = index_kind if isinstance(index_kind, types.BaseTuple) else [index_kind]
        for length, kind in itertools.zip_longest(array_kind.shape, kinds):
            if not isinstance(kind, types.Integer):
                require_length(context, builder, intp_t(length), size)
    view = context.typing_context.resolve_function_type(operator.getitem, call.args[:2], {})
    target = context.get_function(operator.getitem, view)(builder, values[:2])
    for length in layout(context, builder, view.return_type, target)[0]:
        require_length(context, builder, length, size)
    return view.return_type, target


@lower_builtin(operator.getitem, types.Array, types.Integer)
@lower_builtin(operator.getitem, types.Array, types.SliceType)
@lower_builtin(operator.getitem, types.Array, types.BaseTuple)
def _get_item(context: Any, builder: Any, call: Any, values: Any) -> Any:
    if not _is_plain(context, call):
        is_tuple = isinstance(call.args[1], types.BaseTuple)
        general = arrayobj.getitem_array_tuple if is_tuple else arrayobj.getitem_arraynd_intp
        return general(context, builder, call, values)
    is_view = isinstance(call.return_type, types.Array)  # which a store may go through
    pointer, axes = _locate(context, builder, call, values, checked=is_view)
    if is_view:
        return make_view(context, builder, call.return_type, pointer, axes)
    return context.unpack_value(builder, call.return_type, pointer, _alignment(call))


@lower_builtin(operator.setitem, types.Array, types.Any, types.Any)
def _set_item(context: Any, builder: Any, call: Any, values: Any) -> Any:
    if _is_plain(context, call):
        pointer, axes = _locate(context, builder, call, values, checked=True)
        if not axes and isinstance(call.args[2], types.Number | types.Boolean):
            element = call.args[0].dtype
            value = context.cast(builder, values[2], call.args[2], element)
            return context.pack_value(builder, element, value, pointer, _alignment(call))
    return arrayobj.setitem_array(context, builder, call, values)


def _alignment(call: Any) -> int | None:
    return None if call.args[0].aligned else 1
