"""WBIC: torques that give the tasks' accelerations with forces near the planned ones.

First the accelerations follow by priority, with dynamically consistent inverses. Then a QP
reconciles them with the forces, by a change δ of the trunk's acceleration:

    minimise w ‖δ‖² + ‖f − f_planned‖²   with   M_bb δ + (M ν̇ + h)_b = J_bᵀ f,

within the friction pyramids and the torque limits. The equality gives δ = G f − δ₀, which leaves
the forces as the only unknowns.
"""

import math
from functools import partial

import numpy as np
import quadprog

from cheetah.dynamics.actuator import delivered_torque
from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.factor import copy_mass_matrix, factorize, unwhiten, whiten
from cheetah.jit import Array, Record, dot, kernel, mat, shape, stage, vec, vec3, vec18
from cheetah.math.linalg import cholesky, cholesky_solve, copy, dot18
from cheetah.model.multibody import Multibody
from cheetah.wbc.contacts import Contacts
from cheetah.wbc.stack import Hierarchy, TaskStack, add_level, begin

_CUTOFF = 1e-2  # singular values of J N M^(−1/2) below this are dropped
_ROWS_PER_FOOT = 12  # four faces, the normal force both ways, and three torques both ways


class WbicResult(Record):
    """WBIC's result."""

    tau: Array = shape(4, 3)  # [N·m]
    force: Array = shape(4, 3)  # [N] from the ground on the foot, world frame
    nu_dot: Array = shape(18)


class _Problem(Record):
    """Minimise ½ fᵀ H f − aᵀ f with C f ≥ b, over the forces of the standing feet."""

    trunk_weight: float  # w [N²/(m/s²)²]
    size: int
    H: Array = shape(12, 12)
    a: Array = shape(12)
    C: Array = shape(4 * _ROWS_PER_FOOT, 12)
    b: Array = shape(4 * _ROWS_PER_FOOT)
    f: Array = shape(12)
    G: Array = shape(12, 6)  # δ per newton of each force
    delta_0: Array = shape(6)
    needed: Array = shape(18)  # M ν̇ + h
    factor: Array = shape(18, 18)  # scratch


class WBIC:
    """Whole-body impulse control. The QP solver runs only when a limit is in the way."""

    def __init__(
        self, bodies: Multibody, d: Dynamics, contacts: Contacts, stack: TaskStack
    ) -> None:
        self.result = WbicResult()
        self.problem = _Problem()
        self.failures = 0  # QPs that had no solution
        self._dynamics = d
        self._contacts = contacts
        self._solve_without_limits = partial(
            _solve_without_limits,
            bodies,
            d,
            contacts,
            stack,
            Hierarchy(),
            self.problem,
            self.result,
        )

    def solve(self) -> None:
        """Fill `result`. If the limits contradict each other, the planned forces are kept."""
        if self._solve_without_limits():
            return
        qp = self.problem
        contacts = self._contacts
        n = qp.size
        m = qp.size // 3 * _ROWS_PER_FOOT
        try:
            qp.f[:n] = quadprog.solve_qp(qp.H[:n, :n], qp.a[:n], qp.C[:m, :n].T, qp.b[:m])[0]
        except ValueError:
            self.failures += 1
            qp.f[:n] = contacts.force[np.flatnonzero(contacts.standing)].ravel()
        _find_torques(self._dynamics, contacts, qp, self.result)


@stage
def _solve_without_limits(
    bodies: Multibody,
    d: Dynamics,
    contacts: Contacts,
    stack: TaskStack,
    h: Hierarchy,
    qp: _Problem,
    out: WbicResult,
) -> bool:
    """Return whether the limits hold anyway. If not, `qp` is ready for the solver."""
    _accelerate(d, stack, h, qp, out)
    if not _relax(bodies, d, contacts, qp):
        return False
    _find_torques(d, contacts, qp, out)
    return True


@kernel
def _accelerate(d: Dynamics, stack: TaskStack, h: Hierarchy, qp: _Problem, out: WbicResult) -> None:
    """ν̇_i = ν̇_{i−1} + bar(J_i N_{i−1}) (ẍ_i − J̇_i ν − J_i ν̇_{i−1})."""
    copy_mass_matrix(d.mass_matrix, qp.factor)
    factorize(qp.factor)
    begin(h)
    row = 0
    while row < stack.count:
        size = stack.level_size[row]
        if stack.active[row]:
            for i in range(size):
                h.basis[h.rank + i] = vec18(stack.jacobian[row + i])
                whiten(qp.factor, h.basis[h.rank + i])
                h.targets[i, 0] = stack.acceleration[row + i] - stack.drift[row + i]
                h.targets[i, 1] = 0.0
            add_level(h, size, _CUTOFF)
        row += size
    out.nu_dot[:] = vec18(h.x[0])
    unwhiten(qp.factor, out.nu_dot)
    for i in range(18):
        qp.needed[i] = dot18(d.mass_matrix[i], out.nu_dot) + d.coriolis[i] + d.gravity[i]


@kernel
def _eliminate_trunk(d: Dynamics, contacts: Contacts, qp: _Problem) -> None:
    """Find G and δ₀, and from them H = 1 + w Gᵀ G and a = f_planned + w Gᵀ δ₀."""
    L = qp.factor
    n = 0
    for i in range(6):
        qp.delta_0[i] = qp.needed[i]
        for j in range(6):
            L[i, j] = d.mass_matrix[i, j]
    cholesky(L, 6)
    cholesky_solve(L, 6, qp.delta_0)
    for leg in range(4):
        for axis in range(3 * contacts.standing[leg]):
            copy(d.foot_jacobian[leg, axis], qp.G[n])
            cholesky_solve(L, 6, qp.G[n])
            qp.a[n] = contacts.force[leg, axis] + qp.trunk_weight * _dot6(qp.G[n], qp.delta_0)
            for j in range(n + 1):
                qp.H[n, j] = qp.H[j, n] = qp.trunk_weight * _dot6(qp.G[n], qp.G[j]) + (j == n)
            n += 1
    qp.size = n


@kernel
def _dot6(a: Array, b: Array) -> float:
    return dot(a[:3], b[:3]) + dot(a[3:], b[3:])


@kernel
def _limit_foot(
    bodies: Multibody, d: Dynamics, contacts: Contacts, qp: _Problem, leg: int, foot: int
) -> None:
    """Fill the rows of C and b for the `foot`th standing foot."""
    C = qp.C[_ROWS_PER_FOOT * foot :]
    b = qp.b[_ROWS_PER_FOOT * foot :]
    at = 3 * foot
    axes = mat(contacts.surface).T
    limit = contacts.friction * axes[2]
    for row in range(6):
        b[row] = 0.0
        for k in range(12):
            C[row, k] = 0.0
    C[0, at:] = limit - axes[0]
    C[1, at:] = limit + axes[0]
    C[2, at:] = limit - axes[1]
    C[3, at:] = limit + axes[1]
    C[4, at:] = axes[2]
    C[5, at:] = -axes[2]
    b[5] = -contacts.max_force
    for j in range(3):  # τ = τ₀ + (M_jb G − J_jᵀ) f
        joint = 6 + 3 * leg + j
        above = C[6 + j]
        below = C[9 + j]
        for k in range(qp.size):
            above[k] = _dot6(d.mass_matrix[joint], qp.G[k])
        above[at:] = above[at:] - vec(d.foot_jacobian[leg, :, joint])
        for k in range(qp.size):
            below[k] = -above[k]
        tau_0 = qp.needed[joint] - _dot6(d.mass_matrix[joint], qp.delta_0)
        least = delivered_torque(bodies, leg, j, -math.inf, d.nu[joint])
        most = delivered_torque(bodies, leg, j, math.inf, d.nu[joint])
        # f = 0 is always allowed.
        b[6 + j] = min(least, -abs(tau_0)) - tau_0
        b[9 + j] = tau_0 - max(most, abs(tau_0))


@kernel
def _relax(bodies: Multibody, d: Dynamics, contacts: Contacts, qp: _Problem) -> bool:
    """Build the QP and solve it without its inequalities. Return whether they hold anyway."""
    _eliminate_trunk(d, contacts, qp)
    for i in range(qp.size):
        qp.f[i] = qp.a[i]
        for j in range(i + 1):
            qp.factor[i, j] = qp.H[i, j]
    cholesky(qp.factor, qp.size)
    cholesky_solve(qp.factor, qp.size, qp.f)
    foot = 0
    for leg in range(4):
        if contacts.standing[leg]:
            _limit_foot(bodies, d, contacts, qp, leg, foot)
            foot += 1
    for row in range(_ROWS_PER_FOOT * foot):
        slack = -qp.b[row]
        for k in range(qp.size):
            slack += qp.C[row, k] * qp.f[k]
        if slack < 0.0:
            return False
    return True


@stage
def _find_torques(d: Dynamics, contacts: Contacts, qp: _Problem, out: WbicResult) -> None:
    """τ = (M ν̇ + h − Jᵀ f) in the joints' rows, with δ added to ν̇."""
    for i in range(6):
        delta = -qp.delta_0[i]
        for k in range(qp.size):
            delta += qp.G[k, i] * qp.f[k]
        out.nu_dot[i] += delta
        for joint in range(6, 18):
            qp.needed[joint] += d.mass_matrix[i, joint] * delta
    at = 0
    for leg in range(4):
        force = vec3(0.0, 0.0, 0.0)
        hip = 6 + 3 * leg
        if contacts.standing[leg]:
            force = vec(qp.f[at:])
            at = at + 3
        out.force[leg] = force
        out.tau[leg] = qp.needed[hip:] - force @ d.foot_jacobian[leg, :, hip:]
