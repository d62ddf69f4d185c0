"""The stack of task rows, and least squares by priority over it."""

import math

from cheetah.jit import Array, Integers, Record, Vec18, kernel, shape, vec18
from cheetah.math.linalg import cholesky, dot18

MAX_ROWS = 72
MAX_LEVEL = 18  # rows in one task


class TaskStack(Record):
    """Every task's rows, highest priority first. A level is a run of rows of equal priority."""

    count: int  # rows in use
    level_size: Integers = shape(MAX_ROWS)  # at a level's first row
    active: Integers = shape(MAX_ROWS)  # at a level's first row
    jacobian: Array = shape(MAX_ROWS, 18)  # ν to the task's velocity
    drift: Array = shape(MAX_ROWS)  # J̇ν
    error: Array = shape(MAX_ROWS)  # desired less actual position
    velocity: Array = shape(MAX_ROWS)  # desired
    acceleration: Array = shape(MAX_ROWS)  # commanded, feedback included


class Hierarchy(Record):
    """Two solutions of J x = target, level by level, and the directions used up so far."""

    rank: int
    basis: Array = shape(18 + MAX_LEVEL, 18)  # orthonormal rows, then the level being added
    targets: Array = shape(MAX_LEVEL, 2)
    x: Array = shape(2, 18)
    gram: Array = shape(MAX_LEVEL, MAX_LEVEL)  # scratch


@kernel
def begin(h: Hierarchy) -> None:
    """Start again from x = 0, with every direction free."""
    h.rank = 0
    for i in range(18):
        h.x[0, i] = 0.0
        h.x[1, i] = 0.0


@kernel
def add_level(h: Hierarchy, size: int, cutoff: float) -> None:
    """Do x += (J N)⁺ (target − J x), and take J's directions out of the null space N.

    J is the `size` rows of `basis` after the first `rank`. The pseudo-inverse drops singular
    values not above `cutoff`. N is never formed: it is 1 − basisᵀ basis.
    """
    first = h.rank
    end = h.rank + size
    B = h.basis
    x = vec18(h.x[0])
    y = vec18(h.x[1])
    for i in range(size):
        h.targets[i, 0] -= vec18(B[first + i]) @ x
        h.targets[i, 1] -= vec18(B[first + i]) @ y
    for k in range(first):
        used = vec18(B[k])
        for i in range(first, end):
            _take_out(B, i, used)
    if not _well_conditioned(h, size, cutoff):
        _turn_to_singular_vectors(h, size)
    for i in range(size):  # Gram-Schmidt, on the equations' two sides alike
        row = vec18(B[first + i])
        length = math.sqrt(row @ row)
        if not length > cutoff or h.rank == 18:
            continue
        B[h.rank] = unit = (1.0 / length) * row
        h.rank += 1
        a = h.targets[i, 0] / length
        b = h.targets[i, 1] / length
        x = x + a * unit
        y = y + b * unit
        for later in range(i + 1, size):
            share = _take_out(B, first + later, unit)
            h.targets[later, 0] -= share * a
            h.targets[later, 1] -= share * b
    h.x[0] = x
    h.x[1] = y


@kernel
def _take_out(rows: Array, i: int, unit: Vec18) -> float:
    """Remove from a row its part along `unit`, and return the size of that part."""
    row = vec18(rows[i])
    share = float(row @ unit)
    rows[i] = row - share * unit
    return share


@kernel
def _well_conditioned(h: Hierarchy, size: int, cutoff: float) -> bool:
    """Return whether every singular value of the level is above `cutoff`."""
    for i in range(size):
        for j in range(i + 1):
            h.gram[i, j] = dot18(h.basis[h.rank + i], h.basis[h.rank + j])
        h.gram[i, i] -= cutoff * cutoff
    return cholesky(h.gram, size)


@kernel
def _turn_to_singular_vectors(h: Hierarchy, size: int) -> None:
    """Mix the level's equations by Jacobi rotations, until their rows are orthogonal."""
    for _ in range(30):
        turned = False
        for i in range(size):
            for j in range(i):
                a = h.basis[h.rank + i]
                b = h.basis[h.rank + j]
                aa = dot18(a, a)
                bb = dot18(b, b)
                ab = dot18(a, b)
                if abs(ab) > 1e-14 * math.sqrt(aa * bb) + 1e-24:
                    angle = 0.5 * math.atan(2.0 * ab / (aa - bb))
                    turned = True
                    _rotate(a, b, angle)
                    _rotate(h.targets[i], h.targets[j], angle)
        if not turned:
            return


@kernel
def _rotate(a: Array, b: Array, angle: float) -> None:
    c = math.cos(angle)
    s = math.sin(angle)
    for k in range(len(a)):
        a[k], b[k] = c * a[k] + s * b[k], c * b[k] - s * a[k]
