"""Small dense linear algebra, in place."""

import math

from cheetah.jit import Array, Mat3, Vec3, cross, diagonal, dot, from_rows, kernel, vec18


@kernel
def inverse(A: Mat3) -> Mat3:
    """Return the inverse of a 3×3 matrix."""
    cofactors = from_rows(cross(A[1], A[2]), cross(A[2], A[0]), cross(A[0], A[1]))
    return cofactors.T / dot(A[0], cofactors[0])


@kernel
def cholesky(A: Array, size: int) -> bool:
    """Replace the lower triangle of A[:size, :size] by L, where A = L Lᵀ.

    Return whether A was positive definite.
    """
    for i in range(size):
        for j in range(i + 1):
            total = A[i, j]
            for k in range(j):
                total -= A[i, k] * A[j, k]
            if j < i:
                A[i, j] = total / A[j, j]
            elif total > 0.0:
                A[i, i] = math.sqrt(total)
            else:
                return False
    return True


@kernel
def cholesky_solve(L: Array, size: int, x: Array) -> None:
    """Replace x[:size] by (L Lᵀ)⁻¹ x."""
    for i in range(size):
        total = x[i]
        for k in range(i):
            total -= L[i, k] * x[k]
        x[i] = total / L[i, i]
    for i in range(size - 1, -1, -1):
        x[i] /= L[i, i]
        for k in range(i):
            x[k] -= L[i, k] * x[i]


@kernel
def dot18(a: Array, b: Array) -> float:
    """Return a · b for two generalised vectors."""
    return vec18(a) @ vec18(b)  # type: ignore[return-value]


@kernel
def add_scaled18(y: Array, scale: float, x: Array) -> None:
    """Do y += scale · x for two generalised vectors."""
    y[:18] = vec18(y) + scale * vec18(x)


@kernel
def copy(source: Array, target: Array) -> None:
    """Copy one vector into another. A slice assignment in a kernel would allocate."""
    for i in range(len(target)):
        target[i] = source[i]


@kernel
def all_finite(values: Array) -> bool:
    """Return whether an array holds no NaN and no infinity."""
    total = 0.0
    for value in values.flat:
        total += value - value
    return total == 0.0


@kernel
def damped_solve(A: Mat3, b: Vec3) -> Vec3:
    """Return x for which A x = b, or nearly so, and bounded, where A is close to singular."""
    gram = A.T @ A
    slack = 1e-3 * (gram[0][0] + gram[1][1] + gram[2][2])
    return inverse(gram + diagonal(slack, slack, slack)) @ (b @ A)
