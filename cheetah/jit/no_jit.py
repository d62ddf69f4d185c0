"""With NUMBA_DISABLE_JIT=1, NumPy arrays that follow the two rules of a compiled Vec3 or Mat3.

It is a value, which `+=` does not change in place. And it meets only the first 3, or 3×3, entries
of an array, so that `x[i:] = v` and `x[i:] - v` need no end to the slice.
"""

from typing import Any

import numba
import numpy as np


class _Value(np.ndarray):
    """A Vec3 or a Mat3."""

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        options.pop("out", None)
        return as_value(getattr(ufunc, method)(*map(_corner, inputs), **options))


class _Field(np.ndarray):
    """An array in a record, or a part of one."""

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(value, _Value):
            _corner(self[index])[...] = value
        else:
            super().__setitem__(index, value)


def as_value(result: Any) -> Any:
    """Mark a new Vec3 or Mat3."""
    return result.view(_Value) if numba.config.DISABLE_JIT and np.ndim(result) else result


def as_field(view: Any) -> Any:
    """Mark a record's array."""
    return view.view(_Field) if numba.config.DISABLE_JIT else view


def _corner(operand: Any) -> Any:
    return np.asarray(operand)[(slice(3),) * np.ndim(operand)]
