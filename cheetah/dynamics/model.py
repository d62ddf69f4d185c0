"""FloatingBaseModel: the dynamics kernels behind a checked interface."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from cheetah.dynamics.equations import Dynamics, update_equation_of_motion, update_feet
from cheetah.dynamics.factor import copy_mass_matrix, factorize, unwhiten, whiten
from cheetah.files.errors import InputError
from cheetah.jit import Array, Record, shape, stage
from cheetah.math.arrays import checked
from cheetah.math.rotations import rotation_from_quat
from cheetah.model.kinematics import LegFrames
from cheetah.model.robot import Robot


@dataclass(frozen=True)
class RobotState:
    """The state of the trunk and the joints. What is left out is zero, and level."""

    position: ArrayLike = (0.0, 0.0, 0.0)  # [m] world
    quat: ArrayLike = (1.0, 0.0, 0.0, 0.0)  # (w, x, y, z), trunk to world
    omega_body: ArrayLike = (0.0, 0.0, 0.0)  # [rad/s]
    v_body: ArrayLike = (0.0, 0.0, 0.0)  # [m/s]
    q: ArrayLike = (0.0,) * 12  # [rad]
    qd: ArrayLike = (0.0,) * 12  # [rad/s]


class Workspace(Record):
    """The inputs, result and scratch of FloatingBaseModel's own kernels."""

    quat: Array = shape(4)
    tau: Array = shape(12)  # [N·m]
    nu_dot: Array = shape(18)
    factor: Array = shape(18, 18)


@stage
def _set_rotation(work: Workspace, d: Dynamics) -> None:
    d.rotation[:] = rotation_from_quat(work.quat)


@stage
def accelerate(d: Dynamics, work: Workspace) -> None:
    """Find ν̇ = M⁻¹ (τ − h)."""
    for i in range(18):
        work.nu_dot[i] = (work.tau[i - 6] if i >= 6 else 0.0) - d.coriolis[i] - d.gravity[i]
    copy_mass_matrix(d.mass_matrix, work.factor)
    factorize(work.factor)
    whiten(work.factor, work.nu_dot)
    unwhiten(work.factor, work.nu_dot)


class FloatingBaseModel:
    """The rigid-body dynamics of a robot, rotors included: M ν̇ + C + G = τ.

    ν is (ω_body, v_body, q̇), of size 18. A generalised force is (moment, force) on the trunk in
    its own frame, then the joint torques. Every method returns a new array.
    """

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.frames = LegFrames()  # with `dynamics`, what kernels read in place
        self.dynamics = Dynamics()
        self._work = Workspace()
        self.set_state(RobotState())

    def set_state(self, state: RobotState) -> None:
        """Move the model to `state`."""
        position = checked("position", state.position, (3,))
        quat = checked("quat", state.quat, (4,))
        omega = checked("omega_body", state.omega_body, (3,))
        v = checked("v_body", state.v_body, (3,))
        q = checked("q", state.q, (4, 3))
        qd = checked("qd", state.qd, (12,))
        if not quat @ quat > 1e-12:
            raise InputError(f"quat: got {quat.tolist()}; expected a unit quaternion (w, x, y, z)")
        d = self.dynamics
        d.position[:] = position
        self._work.quat[:] = quat
        self.frames.q[:] = q
        d.nu[:3] = omega
        d.nu[3:6] = v
        d.nu[6:] = qd
        _set_rotation(self._work, d)
        update_equation_of_motion(self.robot.bodies, self.frames, d)
        update_feet(self.frames, d)

    def mass_matrix(self) -> Array:
        """Return M, (18, 18)."""
        return self.dynamics.mass_matrix.copy()

    def gravity_force(self) -> Array:
        """Return G, (18,)."""
        return self.dynamics.gravity.copy()

    def coriolis_force(self) -> Array:
        """Return C, the Coriolis and centrifugal force, (18,)."""
        return self.dynamics.coriolis.copy()

    def inverse_dynamics(self, nu_dot: ArrayLike) -> Array:
        """Return the generalised force (18,) that gives the acceleration ν̇ (18,)."""
        d = self.dynamics
        return d.mass_matrix @ checked("nu_dot", nu_dot, (18,)) + d.coriolis + d.gravity

    def forward_dynamics(self, tau: ArrayLike) -> Array:
        """Return ν̇ (18,) under the joint torques τ (12,), without contact or friction."""
        self._work.tau[:] = checked("tau", tau, (12,))
        accelerate(self.dynamics, self._work)
        return self._work.nu_dot.copy()

    def center_of_mass(self) -> Array:
        """Return the whole robot's centre of mass in the world [m], (3,)."""
        return self.dynamics.position + self.dynamics.rotation @ self.dynamics.com

    def foot_positions(self) -> Array:
        """Return the feet in the world [m], (4, 3)."""
        return self.dynamics.foot_position.copy()

    def foot_velocities(self) -> Array:
        """Return the feet's velocities in the world [m/s], (4, 3)."""
        return self.dynamics.foot_velocity.copy()

    def foot_jacobians(self) -> Array:
        """Return the Jacobians J that take ν to the feet's world velocities, (4, 3, 18)."""
        return self.dynamics.foot_jacobian.copy()

    def foot_drifts(self) -> Array:
        """Return J̇ν [m/s²], (4, 3): a foot's world acceleration is J ν̇ + J̇ν."""
        return self.dynamics.foot_drift.copy()
