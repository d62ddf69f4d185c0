"""The sparse MPC: the states stay among the unknowns, so the time grows linearly with the horizon.

Each step has 24 unknowns: four forces in units of the weight, then the state at its end. A foot
that does not stand keeps its place with no effect, so OSQP is set up once and only updated.
"""

from importlib import import_module

import numpy as np

from cheetah.jit import Array
from cheetah.math import GRAVITY
from cheetah.mpc.problem import MpcProblem

_SETTINGS = {
    "eps_abs": 1e-5,
    "eps_rel": 1e-5,
    "max_iter": 4000,
    "polishing": True,
    "adaptive_rho_interval": 25,  # by default it depends on elapsed time
    "verbose": False,
}
_PYRAMID = np.array([[1, 0, -1], [-1, 0, -1], [0, 1, -1], [0, -1, -1], [0, 0, 1]], float)
_LEVI_CIVITA = np.cross(np.eye(3)[:, None], np.eye(3))  # [i, j, k] = (e_i × e_j)_k


class SparseMpc:
    """Solves the same problems as DenseMpc, for any horizon."""

    def __init__(self) -> None:
        self._horizon = 0
        # Only now, since they take a fifth of a second to load.
        self._osqp = import_module("osqp")
        self._sparse = import_module("scipy.sparse")

    def solve(self, problem: MpcProblem) -> bool:
        """Fill `problem.solution`, and return True; or leave it, and return False."""
        N = problem.horizon
        n = problem.count
        unit = problem.mass * GRAVITY
        at = problem.step[:n], problem.leg[:n]
        hessian, gradient = _cost(problem, unit)
        lower, upper = _bounds(problem, unit)
        entries = _constraint_entries(problem, unit)
        if not np.isfinite(entries.sum() + gradient.sum() + upper.sum()):
            return False
        if self._horizon != N:
            numbered = self._sparse.csc_matrix(
                (np.arange(1, len(entries) + 1), _constraint_places(N))
            )
            self._horizon = N
            self._order = numbered.data - 1
            self._solver = self._osqp.OSQP()
            A = self._sparse.csc_matrix((entries[self._order], numbered.indices, numbered.indptr))
            P = self._sparse.csc_matrix((hessian, np.arange(24 * N), np.arange(24 * N + 1)))
            self._solver.setup(P, gradient, A, lower, upper, **_SETTINGS)
        else:
            self._solver.update(q=gradient, l=lower, u=upper, Px=hessian, Ax=entries[self._order])
        result = self._solver.solve(raise_error=False)
        if not result.info.status.startswith("solved"):
            self._horizon = 0  # its warm start is no use
            return False
        problem.solution[: 3 * n] = unit * result.x.reshape(N, 8, 3)[at].ravel()
        return True


def _cost(p: MpcProblem, unit: float) -> tuple[Array, Array]:
    """Return the Hessian's diagonal, and the gradient."""
    N = p.horizon
    n = p.count
    hessian = np.ones((N, 8, 3))
    gradient = np.zeros((N, 8, 3))
    effort = (p.force_weight * unit**2 * p.duration[:n] / p.step_time)[:, None]
    hessian[p.step[:n], p.leg[:n]] = effort
    gradient[p.step[:n], p.leg[:n]] = -effort * np.outer(p.nominal[:n] / unit, p.surface[2])
    hessian[:, 4:] = p.weights.reshape(4, 3)
    gradient[:, 4:] = -(p.weights * p.reference[:N]).reshape(N, 4, 3)
    return hessian.ravel(), gradient.ravel()


def _bounds(p: MpcProblem, unit: float) -> tuple[Array, Array]:
    """Each step has 12 rows of x_k − A x_{k−1} − B f_k = gravity's part, and 5 for each foot."""
    dt = p.step_time
    lower = np.zeros((p.horizon, 32))
    upper = np.zeros((p.horizon, 32))
    lower[:, 3:6] = 0.5 * dt * dt * p.gravity
    lower[:, 9:12] = dt * p.gravity
    lower[0, :12] += p.state
    lower[0, :6] += dt * p.state[6:]
    upper[:, :12] = lower[:, :12]
    lower[:, 12:] = np.tile([-np.inf] * 4 + [0.0], 4)
    upper[:, 16::5] = p.max_force / unit
    return lower.ravel(), upper.ravel()


def _constraint_entries(p: MpcProblem, unit: float) -> Array:
    """Return the constraint matrix's entries, in the order of `_constraint_places`."""
    N = p.horizon
    n = p.count
    step = p.step[:n]
    duration = p.duration[:n]
    moment = np.einsum("ni,ijk->nkj", p.lever[:n], _LEVI_CIVITA) @ p.surface
    shove = np.broadcast_to(p.surface / p.mass, (n, 3, 3))
    by_rate = (
        np.hstack([p.inverse_inertia[step] @ moment, shove]) * (unit * duration)[:, None, None]
    )
    time_left = (step + 1) * p.step_time - (p.start[:n] + duration / 2)
    B = np.zeros((N, 4, 12, 3))
    B[step, p.leg[:n]] = np.hstack([time_left[:, None, None] * by_rate, by_rate])
    pyramid = _PYRAMID.copy()
    pyramid[:4, 2] *= p.friction
    coasting = np.repeat([-1.0, -p.step_time], [12 * (N - 1), 6 * (N - 1)])
    return np.concatenate([np.ones(12 * N), coasting, -B.ravel(), np.tile(pyramid.ravel(), 4 * N)])


def _constraint_places(N: int) -> tuple[Array, Array]:
    """Return the rows and columns of x_k, A's diagonal, A's upper block, B, and the pyramids."""
    k, i = np.indices((N, 12))
    places = [(32 * k + i, 24 * k + 12 + i), (32 * k[1:] + i[1:], 24 * k[:-1] + 12 + i[1:])]
    places.append((32 * k[1:, :6] + i[1:, :6], 24 * k[:-1, :6] + 18 + i[1:, :6]))
    k, leg, i, axis = np.indices((N, 4, 12, 3))
    places.append((32 * k + i, 24 * k + 3 * leg + axis))
    k, leg, i, axis = np.indices((N, 4, 5, 3))
    places.append((32 * k + 12 + 5 * leg + i, 24 * k + 3 * leg + axis))
    rows, columns = (np.concatenate(each, axis=None) for each in zip(*places, strict=True))
    return rows, columns
