"""The impulses of the contacts and of the joints' dry friction, by block Gauss-Seidel.

Between its sweeps, the impulses move on along a conjugate direction (Silcowitz-Hansen, Niebe and
Erleben, A Nonsmooth Nonlinear Conjugate Gradient Method for Interactive Contact Force Problems).

A soft floor pushes with √d (K d + D ḋ) at depth d, and holds with −√d (K u + D u̇) when stretched
by u. Taken at the end of a step, each law reads v + c λ = v₀: a rigid contact with a compliance c.
"""

import math

from cheetah.jit import (
    Array,
    Integers,
    Record,
    Vec3,
    diagonal,
    dot,
    kernel,
    mat,
    shape,
    vec,
    vec3,
    vec18,
)
from cheetah.math.linalg import add_scaled18, dot18
from cheetah.math.rotations import clip
from sim.physics.actuation import Actuation
from sim.physics.native.collision import JOINT_LIMIT
from sim.physics.native.contacts import MAX_CONTACTS, ContactSet
from sim.physics.native.coulomb import contact_impulse
from sim.physics.native.mobility import Mobility, respond

SOFT_LAYER = 0.003  # [m] of a soft floor, with rigid ground beneath
_MAX_SWEEPS = 60
_PLAIN_SWEEPS = 2  # in which contacts still start and stop sliding
_TOLERANCE = 1e-6  # [m/s] the largest change in a sweep that ends the iteration
_JOINT_TOLERANCE = 1e-5  # [rad/s] likewise
_RECOVERY = 0.2  # the part of a penetration that one step undoes
_MAX_RECOVERY_SPEED = 0.3  # [m/s]
_SLOWEST_BOUNCE = 0.1  # [m/s] so that bouncing ends
_LEAST_COMPLIANCE = 1e-9  # [1/kg] for an axis along which no joint moves a self-contact


class ImpulseSolver(Record):
    """What a step's iteration works with."""

    soft: bool
    kp: float  # [N/m^1.5] K
    kd: float  # [N·s/m^1.5] D
    compliance: Array = shape(MAX_CONTACTS)  # [1/kg] c
    # A contact has two laws: that of the rigid ground, and that of the soft layer on it.
    excess: Array = shape(MAX_CONTACTS, 2, 3)  # [m/s] J ν before the step, less v₀
    kappa: Array = shape(MAX_CONTACTS)  # [1/kg] the slip ÷ the friction
    # Only a contact that pushes needs the next two.
    prepared: Integers = shape(MAX_CONTACTS)
    response: Array = shape(MAX_CONTACTS, 3, 18)  # J M⁻¹
    mobility: Array = shape(MAX_CONTACTS, 3, 3)  # W = J M⁻¹ Jᵀ
    # What the last sweep changed, and the conjugate direction: of the impulses, and of Δν.
    contact_steps: Array = shape(MAX_CONTACTS, 2, 3)
    joint_steps: Array = shape(2, 18)
    velocity_steps: Array = shape(2, 18)


@kernel
def solve_impulses(
    contacts: ContactSet,
    solver: ImpulseSolver,
    mobility: Mobility,
    drive: Actuation,
    nu: Array,
    dt: float,
    change: Array,
) -> None:
    """Find the impulses, starting from the last ones, and add their effect to `change`, Δν."""
    for i in range(contacts.count):
        _set_laws(contacts, solver, nu, dt, i)
        _apply(contacts, solver, mobility, i, vec(contacts.impulse[i]), change)
    for k in range(6, 18):
        if not abs(contacts.joint_impulse[k]) < math.inf:  # it diverged, and has been put back
            contacts.joint_impulse[k] = 0.0
        add_scaled18(change, contacts.joint_impulse[k], mobility.matrix[k])
    before = 0.0
    for sweep in range(1, _MAX_SWEEPS + 1):
        start = vec18(change)
        joints = _sweep_joints(contacts, solver, mobility, drive, nu, dt, change)
        touches = _sweep_contacts(contacts, solver, mobility, change)
        if (joints[0] < _JOINT_TOLERANCE and touches[0] < _TOLERANCE**2) or sweep == _MAX_SWEEPS:
            break
        solver.velocity_steps[0] = vec18(change) - start
        energy = joints[1] + touches[1]
        beta = energy / before if sweep > _PLAIN_SWEEPS and energy <= before else 0.0
        _move_on(contacts, solver, beta, change)
        before = energy


@kernel
def _sweep_joints(
    contacts: ContactSet,
    solver: ImpulseSolver,
    mobility: Mobility,
    drive: Actuation,
    nu: Array,
    dt: float,
    change: Array,
) -> tuple[float, float]:
    """Stop each joint, as far as its friction can. Return the largest Δq̇, and Σ Δλ Δq̇."""
    largest = energy = 0.0
    for leg in range(4):
        for j in range(3):
            k = 6 + 3 * leg + j
            most = dt * drive.friction[leg, j]
            old = contacts.joint_impulse[k]
            new = clip(old - (nu[k] + change[k]) / mobility.matrix[k, k], -most, most)
            solver.joint_steps[0, k] = step = new - old
            if step != 0.0:
                contacts.joint_impulse[k] = new
                add_scaled18(change, step, mobility.matrix[k])
                largest = max(largest, abs(step) * mobility.matrix[k, k])
                energy += step * step * mobility.matrix[k, k]
    return largest, energy


@kernel
def _sweep_contacts(
    contacts: ContactSet, solver: ImpulseSolver, mobility: Mobility, change: Array
) -> tuple[float, float]:
    """Make each contact obey its law. Return the largest |Δv|², and Σ Δλ · Δv."""
    largest = energy = 0.0
    for i in range(contacts.count):
        old = vec(contacts.impulse[i])
        J = contacts.jacobian[i]
        closing = dot18(J[0], change)
        if not solver.prepared[i]:
            if min(solver.excess[i, 0, 0], solver.excess[i, 1, 0]) + closing >= 0.0:
                continue
            _prepare(contacts, solver, mobility, i)
        W = mat(solver.mobility[i])
        moved = vec3(closing, dot18(J[1], change), dot18(J[2], change)) - W @ old
        c = solver.compliance[i]
        least = _LEAST_COMPLIANCE
        new = old
        for law in range(int(c > 0.0), -1, -1):
            yielding = W + diagonal(law * c + least, c + least, c + least)
            free = solver.excess[i, law] + moved
            new, solver.kappa[i] = contact_impulse(
                yielding, free, contacts.friction[i], solver.kappa[i]
            )
            if solver.excess[i, 0, 0] + moved[0] + dot(W[0], new) >= 0.0:
                break  # it does not reach the rigid ground
        contacts.impulse[i] = new
        solver.contact_steps[i, 0] = step = new - old
        effect = W @ step
        largest = max(largest, dot(effect, effect))
        energy += dot(step, effect)
        _apply(contacts, solver, mobility, i, step, change)
    return largest, energy


@kernel
def _move_on(contacts: ContactSet, solver: ImpulseSolver, beta: float, change: Array) -> None:
    """Go β times the old direction further. That and the sweep's step are the new direction."""
    for i in range(contacts.count):
        if solver.prepared[i]:
            further = beta * vec(solver.contact_steps[i, 1])
            contacts.impulse[i] = contacts.impulse[i] + further
            solver.contact_steps[i, 1] = solver.contact_steps[i, 0] + further
    _extend(contacts.joint_impulse, solver.joint_steps, beta)
    _extend(change, solver.velocity_steps, beta)


@kernel
def _extend(x: Array, steps: Array, beta: float) -> None:
    if beta > 0.0:
        further = beta * vec18(steps[1])
        x[:] = vec18(x) + further
        steps[1] = vec18(steps[0]) + further
    else:  # the old direction may be that of a robot that diverged
        steps[1] = vec18(steps[0])


@kernel
def _set_laws(contacts: ContactSet, solver: ImpulseSolver, nu: Array, dt: float, i: int) -> None:
    gap = contacts.gap[i]
    v = _along(contacts.jacobian[i], nu)
    c = 0.0
    stretch = vec3(0.0, 0.0, 0.0)
    bounce = -contacts.restitution[i] * v[0]
    solver.excess[i, 1, 0] = math.inf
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
    solver.kappa[i] = 0.0
    solver.prepared[i] = 0
    solver.contact_steps[i, 1] = vec3(0.0, 0.0, 0.0)


@kernel
def _prepare(contacts: ContactSet, solver: ImpulseSolver, mobility: Mobility, i: int) -> None:
    for k in range(3):
        respond(mobility, contacts.jacobian[i, k], solver.response[i, k])
        solver.mobility[i, k] = _along(contacts.jacobian[i], solver.response[i, k])
    solver.prepared[i] = 1


@kernel
def stretch_floor(contacts: ContactSet, solver: ImpulseSolver, dt: float) -> None:
    """Give each contact the stretch u for which a soft floor holds with the force just found."""
    kept = solver.kd / (solver.kd + dt * solver.kp) if solver.soft else 0.0
    for i in range(contacts.count):
        pull = dt * solver.compliance[i] * vec(contacts.impulse[i])
        u = kept * vec(contacts.stretch[i]) - pull
        contacts.stretch[i] = vec3(0.0, u[1], u[2])


@kernel
def _along(rows: Array, x: Array) -> Vec3:
    return vec3(dot18(rows[0], x), dot18(rows[1], x), dot18(rows[2], x))


@kernel
def _apply(
    contacts: ContactSet,
    solver: ImpulseSolver,
    mobility: Mobility,
    i: int,
    impulse: Vec3,
    change: Array,
) -> None:
    if dot(impulse, impulse) > 0.0:
        if not solver.prepared[i]:
            _prepare(contacts, solver, mobility, i)
        rows = solver.response[i]
        tangents = impulse[1] * vec18(rows[1]) + impulse[2] * vec18(rows[2])
        change[:] = vec18(change) + impulse[0] * vec18(rows[0]) + tangents
