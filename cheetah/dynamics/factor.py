"""M = Lᵀ L, with no fill between the legs (Featherstone, section 6.5).

In the coordinates u = L ν the mass matrix is the identity, so a row J becomes L⁻ᵀ Jᵀ, and
dynamically consistent inverses become plain ones. L is stored in M's lower triangle, with the
reciprocals of its diagonal.
"""

import math

from cheetah.jit import Array, kernel, vec18


@kernel
def factorize(L: Array) -> None:
    """Replace the mass matrix in L by its factor."""
    for k in range(17, -1, -1):
        trunk = min(k, 6)
        first = _first_of_leg(k)
        L[k, k] = scale = 1.0 / math.sqrt(L[k, k])
        for i in range(trunk):
            L[k, i] *= scale
            for j in range(i + 1):
                L[i, j] -= L[k, i] * L[k, j]
        for i in range(first, k):
            L[k, i] *= scale
            for j in range(6):
                L[i, j] -= L[k, i] * L[k, j]
            for j in range(first, i + 1):
                L[i, j] -= L[k, i] * L[k, j]


@kernel
def whiten(L: Array, x: Array) -> None:
    """Replace a generalised force, or a Jacobian's row, by L⁻ᵀ x."""
    for hip in range(6, 18, 3):
        if x[hip] == 0.0 and x[hip + 1] == 0.0 and x[hip + 2] == 0.0:
            continue
        c = x[hip + 2] * L[hip + 2, hip + 2]
        b = (x[hip + 1] - L[hip + 2, hip + 1] * c) * L[hip + 1, hip + 1]
        a = (x[hip] - L[hip + 2, hip] * c - L[hip + 1, hip] * b) * L[hip, hip]
        x[hip] = a
        x[hip + 1] = b
        x[hip + 2] = c
        for i in range(6):
            x[i] -= L[hip, i] * a + L[hip + 1, i] * b + L[hip + 2, i] * c
    for k in range(5, -1, -1):
        x[k] = entry = x[k] * L[k, k]
        for i in range(k):
            x[i] -= L[k, i] * entry


@kernel
def unwhiten(L: Array, x: Array) -> None:
    """Replace x by the generalised velocity, or acceleration, L⁻¹ x."""
    for k in range(18):
        total = x[k]
        for i in range(min(k, 6)):
            total -= L[k, i] * x[i]
        for i in range(_first_of_leg(k), k):
            total -= L[k, i] * x[i]
        x[k] = total * L[k, k]


@kernel
def copy_mass_matrix(M: Array, L: Array) -> None:
    """Copy M into L, ready to be factorized."""
    for i in range(18):
        L[i] = vec18(M[i])


@kernel
def _first_of_leg(k: int) -> int:
    """Return the first coordinate of the leg that has coordinate k; for the trunk, k itself."""
    return k - k % 3 if k >= 6 else k
