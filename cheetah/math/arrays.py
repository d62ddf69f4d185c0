"""Checking the arrays that users pass in."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cheetah.files.errors import InputError
from cheetah.jit import Array


def checked(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    """Return `values` as a new finite array of `shape`. Twelve values may be (12,) or (4, 3)."""
    array = np.array(values, dtype=float)
    if array.shape != shape and {array.shape, shape} != {(12,), (4, 3)}:
        raise InputError(f"{name}: got shape {array.shape}; expected {shape}")
    if not math.isfinite(array.sum()):
        raise InputError(f"{name}: got {array.tolist()}; expected finite numbers")
    return array.reshape(shape)
