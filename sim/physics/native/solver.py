"""Contact with a round friction cone, by block Gauss-Seidel on velocities.

A soft floor pushes with √d (K d + D ḋ) at depth d, and holds with −√d (K u + D u̇) when stretched
by u. Taken at the end of a step, each law reads v + c λ = v₀: a rigid contact with a compliance c.
"""

import math

from cheetah.dynamics.factor import whiten
from cheetah.jit import Array, Mat3, Record, Vec3, diagonal, dot, kernel, mat, shape, vec, vec3
from cheetah.math.linalg import add_scaled18, copy, dot18, inverse
from sim.physics.native.collision import JOINT_LIMIT
from sim.physics.native.contacts import MAX_CONTACTS, ContactSet

SOFT_LAYER = 0.003  # [m] of a soft floor, with rigid ground beneath
_MAX_SWEEPS = 60
_TOLERANCE = 1e-6  # [m/s] the largest change in a sweep that ends the iteration
_RECOVERY = 0.2  # the part of a penetration that one step undoes
_MAX_RECOVERY_SPEED = 0.3  # [m/s]
_SLOWEST_BOUNCE = 0.1  # [m/s] so that bouncing ends


class ImpulseSolver(Record):
    """The contacts in the coordinates where the mass matrix is the identity."""

    soft: bool
    kp: float  # [N/m^1.5] K
    kd: float  # [N·s/m^1.5] D
    rows: Array = shape(MAX_CONTACTS, 3, 18)  # L⁻ᵀ Jᵀ
    mobility: Array = shape(MAX_CONTACTS, 3, 3)  # W = J M⁻¹ Jᵀ
    compliance: Array = shape(MAX_CONTACTS)  # [1/kg] c
    # A contact has two laws: that of the rigid ground, and that of the soft layer on it.
    inertia: Array = shape(MAX_CONTACTS, 2, 3, 3)  # (W + c)⁻¹
    excess: Array = shape(MAX_CONTACTS, 2, 3)  # [m/s] J ν before the step, less v₀


@kernel
def solve_impulses(
    contacts: ContactSet, solver: ImpulseSolver, L: Array, nu: Array, dt: float, change: Array
) -> None:
    """Find the impulses, and add their effect to `change`, which is L Δν."""
    for i in range(contacts.count):
        _prepare(contacts, solver, L, nu, dt, i)
        _apply(solver.rows[i], vec(contacts.impulse[i]), change)
    for _ in range(_MAX_SWEEPS):
        largest = 0.0
        for i in range(contacts.count):
            old = vec(contacts.impulse[i])
            W = mat(solver.mobility[i])
            moved = _along(solver.rows[i], change) - W @ old
            c = solver.compliance[i]
            new = old
            for law in range(int(c > 0.0), -1, -1):
                yielding = W + diagonal(law * c, c, c)
                inertia = mat(solver.inertia[i, law])
                free = solver.excess[i, law] + moved
                new = _one_contact(yielding, inertia, free, contacts.friction[i], old)
                if solver.excess[i, 0, 0] + moved[0] + dot(W[0], new) >= 0.0:
                    break  # it does not reach the rigid ground
            effect = W @ (new - old)
            if dot(effect, effect) > 0.0:
                contacts.impulse[i] = new
                largest = max(largest, dot(effect, effect))
                _apply(solver.rows[i], new - old, change)
        if largest < _TOLERANCE**2:
            break


@kernel
def _prepare(
    contacts: ContactSet, solver: ImpulseSolver, L: Array, nu: Array, dt: float, i: int
) -> None:
    rows = solver.rows[i]
    gap = contacts.gap[i]
    for k in range(3):
        copy(contacts.jacobian[i, k], rows[k])
        whiten(L, rows[k])
    for k in range(3):
        solver.mobility[i, k] = _along(rows, rows[k])
    v = _along(contacts.jacobian[i], nu)
    c = 0.0
    stretch = vec3(0.0, 0.0, 0.0)
    bounce = -contacts.restitution[i] * v[0]
    if solver.soft and contacts.part[i] < JOINT_LIMIT:
        gain = solver.kd + dt * solver.kp
        depth = max(-gap, -gap - dt * v[0], 1e-8)
        c = 1.0 / (dt * gain * math.sqrt(min(depth, SOFT_LAYER)))
        u = contacts.stretch[i]
        stretch = solver.kp / gain * vec3(0.0, u[1], u[2])
        closing = gap / dt if gap > 0.0 else solver.kp / gain * gap
        solver.excess[i, 1] = v + stretch + vec3(closing, 0.0, 0.0)
        gap = gap + SOFT_LAYER
        bounce = 0.0
    # A point may close its gap within this step, and no more.
    least = -gap / dt if gap > 0.0 else min(-_RECOVERY * gap / dt, _MAX_RECOVERY_SPEED)
    if bounce > 0.0 and v[0] < min(least, -_SLOWEST_BOUNCE):
        least = max(least, bounce)
    solver.compliance[i] = c
    solver.excess[i, 0] = v + stretch - vec3(least, 0.0, 0.0)
    for law in range(1 + (c > 0.0)):
        yielding = solver.mobility[i] + diagonal(law * c, c + 1e-12, c + 1e-12)
        solver.inertia[i, law] = inverse(yielding)


@kernel
def stretch_floor(contacts: ContactSet, solver: ImpulseSolver, dt: float) -> None:
    """Give each contact the stretch u for which a soft floor holds with the force just found."""
    kept = solver.kd / (solver.kd + dt * solver.kp) if solver.soft else 0.0
    for i in range(contacts.count):
        pull = dt * solver.compliance[i] * vec(contacts.impulse[i])
        u = kept * vec(contacts.stretch[i]) - pull
        contacts.stretch[i] = vec3(0.0, u[1], u[2])


@kernel
def _one_contact(W: Mat3, W_inverse: Mat3, free: Vec3, friction: float, guess: Vec3) -> Vec3:
    """Return the impulse at one contact, whose velocity would be `free` without it."""
    if free[0] >= 0.0:
        return vec3(0.0, 0.0, 0.0)
    if friction == 0.0:
        return vec3(-free[0] / W[0][0], 0.0, 0.0)
    stick = -(W_inverse @ free)
    if stick[0] > 0.0 and stick[1] ** 2 + stick[2] ** 2 <= (friction * stick[0]) ** 2:
        return stick
    # It slides. One step size for both tangents makes the friction oppose the slip exactly.
    impulse = guess
    step = 1.0 / (max(W[1][1], W[2][2]) + abs(W[1][2]))
    damping = W[0][0] + friction * math.sqrt(W[0][1] ** 2 + W[0][2] ** 2)
    for _ in range(4):
        normal = max(impulse[0] - (free[0] + dot(W[0], impulse)) / damping, 0.0)
        v = free + W @ vec3(normal, impulse[1], impulse[2])
        a = impulse[1] - step * v[1]
        b = impulse[2] - step * v[2]
        scale = min(friction * normal / math.sqrt(a * a + b * b + 1e-300), 1.0)
        impulse = vec3(normal, scale * a, scale * b)
    return impulse


@kernel
def _along(rows: Array, x: Array) -> Vec3:
    return vec3(dot18(rows[0], x), dot18(rows[1], x), dot18(rows[2], x))


@kernel
def _apply(rows: Array, impulse: Vec3, change: Array) -> None:
    for k in range(3):
        add_scaled18(change, impulse[k], rows[k])
