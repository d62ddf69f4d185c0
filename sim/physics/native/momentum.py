"""Keeping the robot's momentum what the forces on it have made it.

A step of Euler's method changes the pose, and with it the momentum that the velocities stand for.
That error is of order dt², and the next step gives it back as an impulse, so it never adds up.
"""

from cheetah.dynamics.equations import Dynamics
from cheetah.jit import Array, Record, Vec3, cross, dot, kernel, mat, shape, vec, vec3
from cheetah.math.linalg import dot18
from sim.physics.base import Truth


class Momentum(Record):
    """What the momentum should be, in world axes."""

    linear: Array = shape(3)  # [N·s]
    angular: Array = shape(3)  # [N·m·s] about the centre of mass
    state: float  # a fingerprint of the state that the last step left


@kernel
def restore_momentum(momentum: Momentum, d: Dynamics, truth: Truth, impulse: Array) -> None:
    """Add what is owed to a generalised impulse, unless someone has moved or kicked the robot."""
    if momentum.state == _fingerprint(truth):
        angular, linear = _of(d, d.nu)
        should = vec(momentum.linear) @ d.rotation
        impulse[:3] = impulse + (
            vec(momentum.angular) @ d.rotation + cross(d.com, should) - angular
        )
        impulse[3:] = impulse[3:] + (should - linear)


@kernel
def note_momentum(d: Dynamics, change: Array, dt: float, truth: Truth, momentum: Momentum) -> None:
    """Note the momentum after a step that changed ν by `change`, and has left `truth`."""
    before = _of(d, d.nu)
    added = _of(d, change)
    R = mat(d.rotation)
    angular = before[0] + added[0] + dt * vec(d.coriolis)
    linear = before[1] + added[1] + dt * vec(d.coriolis[3:])
    momentum.linear[:] = R @ linear
    momentum.angular[:] = R @ (angular - cross(d.com, linear))
    momentum.state = _fingerprint(truth)


@kernel
def _of(d: Dynamics, nu: Array) -> tuple[Vec3, Vec3]:
    """Return the angular momentum about the trunk's origin, and the linear, in trunk axes."""
    M = d.mass_matrix
    angular = vec3(dot18(M[0], nu), dot18(M[1], nu), dot18(M[2], nu))
    return angular, vec3(dot18(M[3], nu), dot18(M[4], nu), dot18(M[5], nu))


@kernel
def _fingerprint(truth: Truth) -> float:
    """Return a sum with weights so unrelated that any change made by hand alters it."""
    total = (
        1.0
        + vec(truth.v_world)
        + 2.7182818 * vec(truth.omega_body)
        + 0.5772157 * vec(truth.quat[1:])
    )
    for leg in range(4):
        total = 1.1892071 * total + truth.qd[leg] + 0.6931472 * vec(truth.q[leg])
    return dot(total, vec3(1.0, 1.4142136, 1.7320508))
