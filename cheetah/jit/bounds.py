"""Checks that a kernel stays inside its arrays: while compiling if it can tell, else as it runs."""

from typing import Any

from llvmlite import ir
from numba.core.cgutils import intp_t
from numba.core.errors import NumbaIndexError


def constant(value: Any) -> int | None:
    """Return the value of an integer in the generated code, if it is already known."""
    return value.constant if isinstance(value, ir.Constant) else None


def member(builder: Any, aggregate: Any, i: int) -> Any:
    """Return entry i of a tuple in the generated code. A constant stays a constant."""
    source = aggregate
    while isinstance(source, ir.InsertValue):
        if list(source.indices) == [i]:
            return source.value
        source = source.aggregate
    return builder.extract_value(aggregate, i)


def require_index(context: Any, builder: Any, index: Any, length: Any) -> None:
    """Refuse an index outside 0 ≤ index < length."""
    known_index = constant(index)
    known_length = constant(length)
    if known_index is None or known_length is None:
        _raise_if(context, builder, builder.icmp_unsigned(">=", index, length))
    elif not 0 <= known_index < known_length:
        raise NumbaIndexError(f"an index is outside an axis of length {known_length}")


def require_length(context: Any, builder: Any, length: Any, needed: int) -> None:
    """Refuse an axis of fewer than `needed` entries."""
    known = constant(length)
    if known is None:
        _raise_if(context, builder, builder.icmp_signed("<", length, intp_t(needed)))
    elif known < needed:
        raise NumbaIndexError(f"a store of {needed} entries overruns an axis of length {known}")


def _raise_if(context: Any, builder: Any, condition: Any) -> None:
    """Branch to the function's one block that raises IndexError, so that the code stays short."""
    function = builder.function
    if not hasattr(function, "out_of_bounds"):
        function.out_of_bounds = function.append_basic_block("out_of_bounds")
        message = f"an index is outside its array, in the kernel {context.fndesc.qualname}"
        with builder.goto_block(function.out_of_bounds):
            context.call_conv.return_user_exc(builder, IndexError, (message,))
    inside = function.append_basic_block("in_bounds")
    builder.cbranch(condition, function.out_of_bounds, inside).set_weights([1, 9999])
    builder.position_at_end(inside)
