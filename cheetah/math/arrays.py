"""Checking the arrays that users pass in."""

import math
import reprlib

import numpy as np
from numpy.typing import ArrayLike

from cheetah.files.errors import InputError
from cheetah.jit import Array


def checked(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    """Return `values` as a new finite array of `shape`. Twelve values may be (12,) or (4, 3)."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        given = reprlib.repr(values)
        raise InputError(f"{name}: got {given}; expected numbers of shape {shape}") from None
    if array.shape != shape and {array.shape, shape} != {(12,), (4, 3)}:
        raise InputError(f"{name}: got shape {array.shape}; expected {shape}")
    if not all(map(math.isfinite, array.ravel().tolist())):
        raise InputError(f"{name}: got {array.tolist()}; expected finite numbers")
    return array.reshape(shape)


def checked_batch(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    """Return `values` as a new finite array of shape (..., *shape). (4, 3) may be given as 12."""
    expected = f"(..., {', '.join(map(str, shape))})"
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        given = reprlib.repr(values)
        raise InputError(f"{name}: got {given}; expected numbers of shape {expected}") from None
    if shape == (4, 3) and array.shape[-1:] == (12,):
        array = array.reshape(*array.shape[:-1], 4, 3)
    if array.shape[-len(shape) :] != shape:
        raise InputError(f"{name}: got shape {array.shape}; expected {expected}")
    if not np.isfinite(array).all():
        raise InputError(f"{name}: got {reprlib.repr(array.tolist())}; expected finite numbers")
    return array
