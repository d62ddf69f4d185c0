"""What kernels are made of: the decorators, records, and vectors that live in registers."""

from cheetah.jit.compiler import compile_kernels, stage
from cheetah.jit.inline import kernel
from cheetah.jit.record import Array, Integers, Record, shape
from cheetah.jit.vector3 import (
    Mat3,
    Vec3,
    cross,
    diagonal,
    dot,
    from_rows,
    mat,
    outer,
    skew,
    vec,
    vec3,
)
from cheetah.jit.vector18 import Vec18, vec18

__all__ = [
    "Array",
    "Integers",
    "Mat3",
    "Record",
    "Vec3",
    "Vec18",
    "compile_kernels",
    "cross",
    "diagonal",
    "dot",
    "from_rows",
    "kernel",
    "mat",
    "outer",
    "shape",
    "skew",
    "stage",
    "vec",
    "vec3",
    "vec18",
]
