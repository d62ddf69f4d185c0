"""The dense MPC: the states are eliminated in closed form, which leaves a QP in the forces.

In a steady gait no force is at a limit, so a linear solve comes first. DAQP takes the other cases.
"""

import math

import daqp

from cheetah.jit import Array, Record, diagonal, kernel, mat, shape, skew, stage, vec, vec3
from cheetah.math.linalg import inverse
from cheetah.mpc.problem import MpcProblem

MAX_DENSE_HORIZON = 20
_FORCES = 4 * MAX_DENSE_HORIZON
_ITERATION_LIMIT = 500
_NO_LIMIT = 1e30


class _Condensed(Record):
    """½ fᵀ H f + gᵀ f, and what it is built from."""

    blocks: Array = shape(_FORCES, _FORCES, 3, 3)  # H's lower triangle, by pairs of contact forces
    factor: Array = shape(_FORCES, _FORCES, 3, 3)  # H = L D Lᵀ: L below the diagonal, D⁻¹ on it
    scaled_row: Array = shape(_FORCES, 3, 3)  # scratch: one row of L D
    forces: Array = shape(_FORCES, 3)  # [N] the optimum without limits
    hessian: Array = shape(9 * _FORCES * _FORCES)  # for DAQP: the first n² entries are H, by rows
    gradient: Array = shape(3 * _FORCES)
    faces: Array = shape(12 * _FORCES * _FORCES)  # likewise, the pyramids' rows
    lower: Array = shape(7 * _FORCES)
    upper: Array = shape(7 * _FORCES)
    spin: Array = shape(_FORCES, 3, 3)  # a contact force's angular impulse per newton, times I⁻¹
    # Sums over the ends of steps k and later, at times T: of 1, T and T²; of the weighted error of
    # the unforced coordinates, alone and times T; and of that of their rates.
    moments: Array = shape(MAX_DENSE_HORIZON + 1, 3)
    errors: Array = shape(MAX_DENSE_HORIZON + 1, 3, 6)


class DenseMpc:
    """Solves problems with horizons up to MAX_DENSE_HORIZON."""

    def __init__(self) -> None:
        self._qp = _Condensed()

    def solve(self, problem: MpcProblem) -> bool:
        """Fill `problem.solution`, and return True; or leave it, and return False."""
        if problem.horizon > MAX_DENSE_HORIZON:
            raise ValueError(f"the dense MPC's horizon is at most {MAX_DENSE_HORIZON}")
        qp = self._qp
        _condense(problem, qp)
        if _solve_without_limits(problem, qp):
            return True
        n = 3 * problem.count
        m = 4 * problem.count
        qp.faces[: m * n] = 0.0
        _write_hessian(problem, qp)
        _write_limits(problem, qp)
        H = qp.hessian[: n * n].reshape(n, n)
        A = qp.faces[: m * n].reshape(m, n)
        forces, cost, status, _ = daqp.solve(
            H, qp.gradient[:n], A, qp.upper[: n + m], qp.lower[: n + m], iter_limit=_ITERATION_LIMIT
        )
        if status != 1 or math.isnan(cost):
            return False
        problem.solution[:n] = forces
        return True


@stage
def _write_limits(p: MpcProblem, qp: _Condensed) -> None:
    """Bounds on the forces themselves come first, then those on each pyramid's four faces."""
    n = 3 * p.count
    for i in range(p.count):
        qp.lower[3 * i :] = vec3(-_NO_LIMIT, -_NO_LIMIT, 0.0)
        qp.upper[3 * i :] = vec3(_NO_LIMIT, _NO_LIMIT, p.max_force)
        for face in range(4):
            row = 4 * i + face
            qp.faces[row * n + 3 * i + face // 2] = 1.0 - 2.0 * (face % 2)
            qp.faces[row * n + 3 * i + 2] = -p.friction
            qp.lower[n + row] = -_NO_LIMIT
            qp.upper[n + row] = 0.0


@kernel
def _sum_over_horizon(p: MpcProblem, qp: _Condensed) -> None:
    qp.moments[p.horizon] = vec3(0.0, 0.0, 0.0)
    qp.errors[p.horizon, :, :3] = qp.errors[p.horizon, :, 3:] = diagonal(0.0, 0.0, 0.0)
    for k in range(p.horizon - 1, -1, -1):
        T = (k + 1) * p.step_time
        qp.moments[k] = qp.moments[k + 1] + vec3(1.0, T, T * T)
        for i in range(6):
            pull = p.gravity[i - 3] if i >= 3 else 0.0
            x = p.state[i] + T * p.state[6 + i] + 0.5 * T * T * pull
            rate = p.state[6 + i] + T * pull
            error = p.weights[i] * (x - p.reference[k, i])
            rate_error = p.weights[6 + i] * (rate - p.reference[k, 6 + i])
            qp.errors[k, :, i] = qp.errors[k + 1, :, i] + vec3(error, T * error, rate_error)


@stage
def _condense(p: MpcProblem, qp: _Condensed) -> None:
    """Fill H and g.

    An impulse centred at time t changes a rate at any later T by itself, and the coordinate by
    (T − t) times itself. So every sum over the horizon is a polynomial in the forces' times.
    """
    _sum_over_horizon(p, qp)
    S = mat(p.surface)
    W = p.weights
    shove_by_position = S.T @ diagonal(W[3], W[4], W[5]) @ S / p.mass**2
    shove_by_velocity = S.T @ diagonal(W[9], W[10], W[11]) @ S / p.mass**2
    for i in range(p.count):
        k = p.step[i]
        span = p.duration[i]
        t_i = p.start[i] + 0.5 * span
        qp.spin[i] = spin = span * (p.inverse_inertia[k] @ skew(p.lever[i]) @ S)
        by_time = vec3(-t_i, 1.0, 1.0)
        effort = p.force_weight * span / p.step_time
        qp.gradient[3 * i :] = (
            spin.T @ (by_time @ qp.errors[k, :, :3])
            + S.T @ (by_time @ qp.errors[k, :, 3:]) * (span / p.mass)
            - effort * p.nominal[i] * S[2]
        )
        steps = qp.moments[k, 0]
        sum_T = qp.moments[k, 1]
        sum_T2 = qp.moments[k, 2]
        for j in range(i + 1):
            t_j = p.start[j] + 0.5 * p.duration[j]
            overlap = sum_T2 - (t_i + t_j) * sum_T + t_i * t_j * steps  # Σ (T − t_i)(T − t_j)
            angular = overlap * vec(W[:3]) + steps * vec(W[6:])
            linear = overlap * shove_by_position + steps * shove_by_velocity
            block = (spin.T * angular) @ qp.spin[j] + span * p.duration[j] * linear
            qp.blocks[i, j] = block
        qp.blocks[i, i] = qp.blocks[i, i] + diagonal(effort, effort, effort)


@kernel
def _factorize(qp: _Condensed, count: int) -> None:
    """H = L D Lᵀ, in 3×3 blocks."""
    L = qp.factor
    LD = qp.scaled_row
    for i in range(count):
        for j in range(i + 1):
            rest = mat(qp.blocks[i, j])
            for k in range(j):
                rest = rest - LD[k] @ mat(L[j, k]).T
            LD[j] = rest
            L[i, j] = rest @ L[j, j] if j < i else inverse(rest)


@stage
def _solve_without_limits(p: MpcProblem, qp: _Condensed) -> bool:
    """Solve H f = −g. If every force is within its limits, fill `solution` and return True."""
    _factorize(qp, p.count)
    L = qp.factor
    forces = qp.forces
    for i in range(p.count):
        f = -vec(qp.gradient[3 * i :])
        for k in range(i):
            f = f - L[i, k] @ vec(forces[k])
        forces[i] = f
    for i in range(p.count - 1, -1, -1):
        f = L[i, i] @ vec(forces[i])
        for k in range(i + 1, p.count):
            f = f - vec(forces[k]) @ L[k, i]
        forces[i] = f
        limit = p.friction * f[2]
        if not (abs(f[0]) <= limit and abs(f[1]) <= limit and 0.0 <= f[2] <= p.max_force):
            return False
    for i in range(p.count):
        p.solution[3 * i :] = vec(forces[i])
    return True


@stage
def _write_hessian(p: MpcProblem, qp: _Condensed) -> None:
    n = 3 * p.count
    for i in range(p.count):
        for j in range(i + 1):
            block = mat(qp.blocks[i, j])
            for row in range(3):
                qp.hessian[(3 * i + row) * n + 3 * j :] = block[row]
                qp.hessian[(3 * j + row) * n + 3 * i :] = block.T[row]
