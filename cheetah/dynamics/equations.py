"""The equation of motion, M ν̇ + h = τ, and the feet's Jacobians.

ν is (ω_body, v_body, q̇). This is recursive Newton-Euler and the composite-rigid-body algorithm
(Featherstone, Rigid Body Dynamics Algorithms, chapters 5 and 6), with every quantity in trunk
axes about the trunk's origin, so that sums over bodies need no transforms.
"""

from cheetah.jit import (
    Array,
    Mat3,
    Record,
    Vec3,
    cross,
    diagonal,
    dot,
    kernel,
    mat,
    outer,
    shape,
    skew,
    stage,
    vec,
    vec3,
)
from cheetah.math import GRAVITY
from cheetah.math.linalg import dot18
from cheetah.math.rotations import rotation_about
from cheetah.model.kinematics import LegFrames, forward_kinematics
from cheetah.model.multibody import LINK, ROTOR, Multibody

__all__ = ["Dynamics"]


class Dynamics(Record):
    """A state, and the terms of the equation of motion there. Joint angles are in LegFrames."""

    position: Array = shape(3)  # [m] world
    rotation: Array = shape(3, 3)  # trunk to world
    nu: Array = shape(18)  # ω_body [rad/s], v_body [m/s], q̇ [rad/s]
    mass_matrix: Array = shape(18, 18)  # M, in kg, kg·m and kg·m²
    coriolis: Array = shape(18)  # C: moment [N·m], force [N], joint torques [N·m]
    gravity: Array = shape(18)  # G, in the same units
    com: Array = shape(3)  # [m] of the whole robot, trunk frame
    foot_position: Array = shape(4, 3)  # [m] world
    foot_velocity: Array = shape(4, 3)  # [m/s] world
    foot_jacobian: Array = shape(4, 3, 18)  # ν to foot_velocity
    foot_drift: Array = shape(4, 3)  # [m/s²] J̇ν, world
    # Each link's motion when ν̇ = 0, seen from a frame that coasts with the trunk's origin.
    link_omega: Array = shape(4, 3, 3)  # [rad/s] trunk axes
    link_alpha: Array = shape(4, 3, 3)  # [rad/s²]
    pivot_acceleration: Array = shape(4, 3, 3)  # [m/s²]


# A body, or a sum of bodies: mass, first moment and inertia, then the moment and force that its
# motion needs.
Bulk = tuple[float, Vec3, Mat3, Vec3, Vec3]


@kernel
def _bulk(m: float, com: Vec3, I_com: Mat3, omega: Vec3, alpha: Vec3, a_com: Vec3) -> Bulk:
    h = m * com
    force = m * a_com
    shift = dot(h, com)
    inertia = I_com + diagonal(shift, shift, shift) - outer(h, com)
    moment = I_com @ alpha + cross(omega, I_com @ omega) + cross(com, force)
    return m, h, inertia, moment, force


@kernel
def _sum(a: Bulk, b: Bulk) -> Bulk:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4]


@kernel
def _carried(a_pivot: Vec3, omega: Vec3, alpha: Vec3, arm: Vec3) -> Vec3:
    """Return the acceleration of the point at `arm` from a turning body's pivot."""
    return a_pivot + cross(alpha, arm) + cross(omega, cross(omega, arm))


@kernel
def _turn(bulk: Bulk, s: Vec3, pivot: Vec3) -> tuple[Vec3, Vec3, float, float]:
    """For a bulk on a joint of axis s, return I S as (moment, force), Sᵀ I S, and Sᵀ f."""
    m, h, inertia, moment, force = bulk
    v = cross(pivot, s)
    angular = inertia @ s + cross(h, v)
    linear = m * v + cross(s, h)
    return angular, linear, dot(s, angular) + dot(v, linear), dot(s, moment) + dot(v, force)


@kernel
def _move_links(frames: LegFrames, d: Dynamics, leg: int) -> None:
    """Pass outward along a leg."""
    omega = vec(d.nu)
    alpha = vec3(0.0, 0.0, 0.0)
    pivot = a_pivot = vec3(0.0, 0.0, 0.0)
    for j in range(3):
        a_pivot = _carried(a_pivot, omega, alpha, frames.pivot[leg, j] - pivot)
        pivot = vec(frames.pivot[leg, j])
        spin = d.nu[6 + 3 * leg + j] * vec(frames.axis[leg, j])
        omega, alpha = omega + spin, alpha + cross(omega, spin)
        d.link_omega[leg, j] = omega
        d.link_alpha[leg, j] = alpha
        d.pivot_acceleration[leg, j] = a_pivot


@kernel
def _link(bodies: Multibody, frames: LegFrames, d: Dynamics, leg: int, j: int) -> Bulk:
    R = mat(frames.rotation[leg, j])
    omega = vec(d.link_omega[leg, j])
    alpha = vec(d.link_alpha[leg, j])
    arm = R @ bodies.com[leg, j, LINK]
    a_com = _carried(vec(d.pivot_acceleration[leg, j]), omega, alpha, arm)
    I_com = R @ bodies.inertia[leg, j, LINK] @ R.T
    return _bulk(bodies.mass[leg, j, LINK], frames.pivot[leg, j] + arm, I_com, omega, alpha, a_com)


@kernel
def _rotor(
    bodies: Multibody, frames: LegFrames, d: Dynamics, leg: int, j: int
) -> tuple[Bulk, Vec3, Vec3]:
    """Return a rotor's bulk, its axis times the gear ratio, and its pivot."""
    R = diagonal(1.0, 1.0, 1.0)
    omega = vec(d.nu)
    pivot = a_pivot = alpha = vec3(0.0, 0.0, 0.0)
    if j > 0:
        R = mat(frames.rotation[leg, j - 1])
        pivot = vec(frames.pivot[leg, j - 1])
        omega = vec(d.link_omega[leg, j - 1])
        alpha = vec(d.link_alpha[leg, j - 1])
        a_pivot = vec(d.pivot_acceleration[leg, j - 1])
    mount = R @ bodies.offset[leg, j, ROTOR]
    axis = vec(bodies.axis[leg, j, ROTOR])
    pivot = pivot + mount
    a_pivot = _carried(a_pivot, omega, alpha, mount)
    ratio = bodies.ratio[leg, j, ROTOR]
    s = ratio * (R @ axis)
    spin = d.nu[6 + 3 * leg + j] * s
    omega, alpha = omega + spin, alpha + cross(omega, spin)
    R = R @ rotation_about(axis, ratio * frames.q[leg, j])
    arm = R @ bodies.com[leg, j, ROTOR]
    I_com = R @ bodies.inertia[leg, j, ROTOR] @ R.T
    a_com = _carried(a_pivot, omega, alpha, arm)
    return _bulk(bodies.mass[leg, j, ROTOR], pivot + arm, I_com, omega, alpha, a_com), s, pivot


@kernel
def _gather_leg(bodies: Multibody, frames: LegFrames, d: Dynamics, leg: int) -> Bulk:
    """Pass inward along a leg, filling its rows of M and h. Return the whole leg's bulk."""
    M = d.mass_matrix
    zero = vec3(0.0, 0.0, 0.0)
    outboard = (0.0, zero, diagonal(0.0, 0.0, 0.0), zero, zero)
    for j in range(2, -1, -1):
        row = 6 + 3 * leg + j
        outboard = _sum(outboard, _link(bodies, frames, d, leg, j))
        rotor, rotor_axis, rotor_pivot = _rotor(bodies, frames, d, leg, j)
        by_link = _turn(outboard, vec(frames.axis[leg, j]), vec(frames.pivot[leg, j]))
        by_rotor = _turn(rotor, rotor_axis, rotor_pivot)
        angular = by_link[0] + by_rotor[0]
        linear = by_link[1] + by_rotor[1]
        M[row, row] = by_link[2] + by_rotor[2]
        d.coriolis[row] = by_link[3] + by_rotor[3]
        for k in range(3):
            M[row, k] = M[k, row] = angular[k]
            M[row, 3 + k] = M[3 + k, row] = linear[k]
        for i in range(j):
            coupling = dot(frames.axis[leg, i], angular - cross(frames.pivot[leg, i], linear))
            M[row, row - j + i] = M[row - j + i, row] = coupling
        outboard = _sum(outboard, rotor)
    return outboard


@stage
def update_equation_of_motion(bodies: Multibody, frames: LegFrames, d: Dynamics) -> None:
    """Fill the frames, the mass matrix, the Coriolis and gravity forces, and the centre of mass."""
    forward_kinematics(bodies, frames)
    omega = vec(d.nu)
    com = vec(bodies.trunk_com)
    zero = vec3(0.0, 0.0, 0.0)
    a_com = _carried(zero, omega, zero, com)
    total = _bulk(bodies.trunk_mass, com, mat(bodies.trunk_inertia), omega, zero, a_com)
    for leg in range(4):
        _move_links(frames, d, leg)
        total = _sum(total, _gather_leg(bodies, frames, d, leg))
    m, h, inertia, d.coriolis[:3], d.coriolis[3:6] = total
    M = d.mass_matrix
    M[:3, :3] = inertia
    M[:3, 3:6] = skew(h)
    M[3:6, :3] = -skew(h)
    M[3:6, 3:6] = diagonal(m, m, m)
    d.com[:] = h / m

    # Gravity, and the turning of v_body, each act as an acceleration of the trunk's origin.
    up = GRAVITY * vec(d.rotation[2])
    turning = cross(omega, d.nu[3:6])
    for row in range(18):
        d.gravity[row] = dot(M[row, 3:6], up)
        d.coriolis[row] += dot(M[row, 3:6], turning)


@stage
def update_feet(frames: LegFrames, d: Dynamics) -> None:
    """Fill the feet's positions, velocities, Jacobians and drifts, after the equation of motion."""
    R = mat(d.rotation)
    turning = cross(d.nu[:3], d.nu[3:6])
    for leg in range(4):
        foot = vec(frames.foot[leg])
        J = d.foot_jacobian[leg]
        d.foot_position[leg] = d.position + R @ foot
        J[:, :3] = -(R @ skew(foot))
        J[:, 3:6] = R
        J[:, 6 + 3 * leg :] = R @ frames.jacobian[leg]
        d.foot_velocity[leg] = vec3(dot18(J[0], d.nu), dot18(J[1], d.nu), dot18(J[2], d.nu))
        omega = vec(d.link_omega[leg, 2])
        alpha = vec(d.link_alpha[leg, 2])
        a_knee = d.pivot_acceleration[leg, 2] + turning
        d.foot_drift[leg] = R @ _carried(a_knee, omega, alpha, foot - frames.pivot[leg, 2])


@kernel
def centroidal_inertia(d: Dynamics) -> Mat3:
    """Return the inertia of the whole robot about its centre of mass [kg·m²], in trunk axes."""
    arm = skew(d.com)
    return mat(d.mass_matrix) + d.mass_matrix[3, 3] * (arm @ arm)


@kernel
def angular_momentum(d: Dynamics) -> Vec3:
    """Return the whole robot's angular momentum about its centre of mass [N·m·s], in trunk axes."""
    M = d.mass_matrix
    nu = d.nu
    linear = vec3(dot18(M[3], nu), dot18(M[4], nu), dot18(M[5], nu))
    return vec3(dot18(M[0], nu), dot18(M[1], nu), dot18(M[2], nu)) - cross(d.com, linear)
