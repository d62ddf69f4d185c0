"""The inverse of the mass matrix, by blocks.

With the trunk first, M = [[H, Bᵀ], [B, D]], where D has a 3×3 block for each leg. With G = D⁻¹ B
and S = H − Bᵀ G, M⁻¹ = [[S⁻¹, −S⁻¹ Gᵀ], [−G S⁻¹, D⁻¹ + G S⁻¹ Gᵀ]].
"""

from cheetah.jit import Array, Mat3, Record, diagonal, kernel, mat, shape, vec18
from cheetah.math.linalg import inverse


class Mobility(Record):
    """What an impulse does in a step whose damping is implicit."""

    matrix: Array = shape(18, 18)  # (M + dt damping)⁻¹: from a generalised impulse to Δν
    leg: Array = shape(4, 3, 3)  # D⁻¹
    coupling: Array = shape(4, 3, 6)  # G


@kernel
def invert_mass_matrix(M: Array, damping: Array, dt: float, out: Mobility) -> None:
    """Fill `out`. The trunk's blocks are named w for its turning, and v for its moving."""
    ww = _damped(M, damping, dt, 0)
    vv = _damped(M, damping, dt, 3)
    wv = mat(M[:3, 3:])
    for leg in range(4):
        i = 6 + 3 * leg
        Bw = mat(M[i:])
        Bv = mat(M[i:, 3:])
        out.leg[leg] = D_inverse = inverse(_damped(M, damping, dt, i))
        out.coupling[leg, :, :3] = Gw = D_inverse @ Bw
        out.coupling[leg, :, 3:] = Gv = D_inverse @ Bv
        ww = ww - Bw.T @ Gw
        wv = wv - Bw.T @ Gv
        vv = vv - Bv.T @ Gv
    A = out.matrix
    vv = inverse(vv)
    K = wv @ vv
    A[:3, :3] = ww = inverse(ww - K @ wv.T)
    A[:3, 3:6] = wv = -(ww @ K)
    A[3:6, :3] = wv.T
    A[3:6, 3:6] = vv = vv - K.T @ wv
    for leg in range(4):
        i = 6 + 3 * leg
        Gw = mat(out.coupling[leg])
        Gv = mat(out.coupling[leg, :, 3:])
        A[:3, i : i + 3] = -(ww @ Gw.T + wv @ Gv.T)
        A[3:6, i : i + 3] = -(wv.T @ Gw.T + vv @ Gv.T)
    for leg in range(4):
        i = 6 + 3 * leg
        for j in range(3):
            row = -out.coupling[leg, j, 0] * vec18(A[0])
            for k in range(1, 6):
                row = row - out.coupling[leg, j, k] * vec18(A[k])
            A[i + j] = row
        A[i : i + 3, i : i + 3] = mat(A[i:, i:]) + out.leg[leg]


@kernel
def respond(mobility: Mobility, impulse: Array, change: Array) -> None:
    """Set `change` to the Δν that a generalised impulse causes."""
    total = impulse[0] * vec18(mobility.matrix[0])
    for k in range(1, 18):
        if impulse[k] != 0.0:
            total = total + impulse[k] * vec18(mobility.matrix[k])
    change[:] = total


@kernel
def _damped(M: Array, damping: Array, dt: float, i: int) -> Mat3:
    return mat(M[i:, i:]) + dt * diagonal(damping[i], damping[i + 1], damping[i + 2])
