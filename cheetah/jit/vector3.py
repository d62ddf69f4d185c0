"""3-vectors and 3×3 matrices that kernels keep in registers, written with NumPy's operators.

In plain Python a `Vec3` or `Mat3` is a NumPy array. In a kernel it is three or nine scalars, and
`+ - * / @ .T` unroll into straight-line arithmetic, so `v + cross(w, R @ r)` allocates nothing.
An operator needs one such operand; the other may be a number or part of an array. Load with
`vec(array)` or `mat(array)`, and store with `array[i] = value` or `array[:] = value`.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import signature, templates
from numba.extending import lower_builtin, lower_getattr, models, register_model

from cheetah.jit.indexing import address, layout, store_target
from cheetah.jit.no_jit import as_value
from cheetah.jit.record import Array

Vec3: TypeAlias = Array
Mat3: TypeAlias = Array
_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Small(types.Type):
    """Numba's type for a Vec3 (one dimension) or a Mat3 (two)."""

    def __init__(self, ndim: int) -> None:
        self.ndim = ndim
        super().__init__("Vec3" if ndim == 1 else "Mat3")


@register_model(_Small)
class _SmallModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Small) -> None:
        super().__init__(manager, kind, ir.ArrayType(ir.DoubleType(), 3**kind.ndim))


class _Scalar:
    """A value in the code being generated. NumPy's arithmetic on these emits instructions."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder = builder
        self.value = value

    def _emit(self, instruction: str, other: Any) -> Any:
        if not isinstance(other, _Scalar):
            return NotImplemented
        return _Scalar(self.builder, getattr(self.builder, instruction)(self.value, other.value))

    def __add__(self, other: Any) -> Any:
        return self._emit("fadd", other)

    def __sub__(self, other: Any) -> Any:
        return self._emit("fsub", other)

    def __mul__(self, other: Any) -> Any:
        return self._emit("fmul", other)

    def __truediv__(self, other: Any) -> Any:
        return self._emit("fdiv", other)

    def __neg__(self) -> Any:
        return _Scalar(self.builder, self.builder.fneg(self.value))


def _addresses(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    """Return pointers to the first 3, or 3×3, entries of an array."""
    _, strides = layout(context, builder, kind, value)
    entries = np.ndindex((3,) * kind.ndim)
    return [address(builder, value, list(map(cgutils.intp_t, at)), strides) for at in entries]


def _unpack(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Number):
        return np.array(_Scalar(builder, context.cast(builder, value, kind, types.float64)))
    if isinstance(kind, _Small):
        values = cgutils.unpack_tuple(builder, value)
    else:
        values = [builder.load(each) for each in _addresses(context, builder, kind, value)]
    return np.array([_Scalar(builder, each) for each in values]).reshape((3,) * kind.ndim)


def _pack(builder: Any, result: Any) -> Any:
    entries = [x.item() if isinstance(x, np.ndarray) else x for x in np.ravel(result)]
    values = [x.value if isinstance(x, _Scalar) else ir.DoubleType()(x) for x in entries]
    return cgutils.pack_array(builder, values) if np.ndim(result) else values[0]


def _is_operand(kind: Any) -> bool:
    is_array = isinstance(kind, types.Array) and kind.dtype == types.float64 and kind.ndim <= 2
    return is_array or isinstance(kind, _Small | types.Float | types.Integer)


def _unroll(name: Any, function: Any, *patterns: tuple[Any, ...]) -> None:
    """Make kernels compute `name(...)` by running `function` on symbolic entries."""

    @templates.infer
    class Typing(templates.AbstractTemplate):
        key = staticmethod(name)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            fits = any(all(map(isinstance, arguments, pattern)) for pattern in patterns)
            if not (fits and all(map(_is_operand, arguments))):
                return None
            result = function(*(np.ones((3,) * getattr(kind, "ndim", 0)) for kind in arguments))
            kind = _Small(np.ndim(result)) if np.ndim(result) else types.float64
            return signature(kind, *arguments)

    def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        operands = [
            _unpack(context, builder, *pair) for pair in zip(call.args, values, strict=True)
        ]
        return _pack(builder, function(*operands))

    templates.infer_global(name, types.Function(Typing))
    for pattern in patterns:
        lower_builtin(name, *pattern)(lower)


def _unrolled(function: _Function) -> _Function:
    @functools.wraps(function)
    def in_python(*arguments: Any) -> Any:
        return as_value(function(*arguments))

    _unroll(in_python, function, (types.Type,) * function.__code__.co_argcount)
    return cast("_Function", in_python)


for _name in ("add", "sub", "mul", "truediv", "matmul"):
    _others = (types.Number, types.Array)
    _pairs = [(_Small, _Small), *((_Small, o) for o in _others), *((o, _Small) for o in _others)]
    for _spelling in (_name, f"i{_name}"):
        _unroll(getattr(operator, _spelling), getattr(operator, _name), *_pairs)
_unroll(operator.neg, operator.neg, (_Small,))


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = _Small

    def resolve_T(self, kind: _Small) -> _Small:  # noqa: N802
        return kind


@lower_getattr(_Small, "T")
def _transpose(context: Any, builder: Any, kind: _Small, value: Any) -> Any:
    return _pack(builder, _unpack(context, builder, kind, value).T)


@templates.infer_global(operator.getitem)
class _GetItem(templates.AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        kind, index = arguments
        if isinstance(kind, _Small) and isinstance(index, types.Integer):
            return signature(types.float64 if kind.ndim == 1 else _Small(1), kind, types.intp)
        return None


@lower_builtin(operator.getitem, _Small, types.Integer)
def _get_item(context: Any, builder: Any, call: Any, values: Any) -> Any:
    *rows, chosen = (_pack(builder, x) for x in _unpack(context, builder, call.args[0], values[0]))
    for i, row in enumerate(rows):
        chosen = builder.select(
            builder.icmp_signed("==", values[1], values[1].type(i)), row, chosen
        )
    return chosen


@templates.infer_global(operator.setitem)
class _SetItem(templates.AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        array, index, kind = arguments
        if isinstance(array, types.Array) and isinstance(kind, _Small):
            view = self.context.resolve_function_type(operator.getitem, (array, index), {})
            if _is_operand(view.return_type) and view.return_type.ndim == kind.ndim:
                return signature(types.none, *view.args, kind)
        return None


@lower_builtin(operator.setitem, types.Array, types.Any, _Small)
def _set_item(context: Any, builder: Any, call: Any, values: Any) -> Any:
    kind, target = store_target(context, builder, call, values, 3)
    addresses = _addresses(context, builder, kind, target)
    for entry, pointer in zip(cgutils.unpack_tuple(builder, values[2]), addresses, strict=True):
        builder.store(entry, pointer)
    return context.get_dummy_value()


@_unrolled
def vec3(x: float, y: float, z: float) -> Vec3:
    """Return the vector (x, y, z)."""
    return np.array([x, y, z])


@_unrolled
def vec(array: Array) -> Vec3:
    """Return a copy of the first three entries."""
    return np.array(array[:3])


@_unrolled
def mat(array: Array) -> Mat3:
    """Return a copy of the top-left 3×3 block."""
    return np.array(array[:3, :3])


@_unrolled
def from_rows(a: Vec3, b: Vec3, c: Vec3) -> Mat3:
    """Return the matrix with rows a, b and c."""
    return np.array([a[:3], b[:3], c[:3]])


@_unrolled
def diagonal(x: float, y: float, z: float) -> Mat3:
    """Return diag(x, y, z)."""
    return np.array([[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]])


@_unrolled
def dot(a: Vec3, b: Vec3) -> float:
    """Return a · b."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_unrolled
def cross(a: Vec3, b: Vec3) -> Vec3:
    """Return a × b."""
    return np.array(
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    )


@_unrolled
def outer(a: Vec3, b: Vec3) -> Mat3:
    """Return a bᵀ."""
    return np.outer(a[:3], b[:3])


@_unrolled
def skew(a: Vec3) -> Mat3:
    """Return [a]×, the matrix for which [a]× b = a × b."""
    return np.array([[0.0, -a[2], a[1]], [a[2], 0.0, -a[0]], [-a[1], a[0], 0.0]])
