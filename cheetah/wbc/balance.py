"""BalanceController: ground forces for a standing robot, taken as one rigid body.

After Focchi et al. (2017), "High-slope terrain locomotion for torque-controlled quadruped robots".
PD laws give the accelerations wanted of the trunk, and with them a wrench b. The forces

    minimise ‖A f − b‖² + α ‖f‖²

within their friction pyramids, where A sums them into a wrench about the centre of mass.
"""

import numpy as np
import quadprog

from cheetah.control.leg_controller import LegCommand
from cheetah.dynamics.equations import Dynamics, centroidal_inertia
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.jit import Array, Record, cross, mat, shape, skew, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.linalg import damped_solve
from cheetah.math.rotations import rotation_log
from cheetah.model.kinematics import LegFrames
from cheetah.wbc.contacts import Contacts
from cheetah.wbc.tasks import OrientationTarget, PositionTarget

__all__ = ["BalanceController"]

_ALPHA = 1e-3
_LEVER = 0.3  # × the standing height: a moment costs as much as the force that gives it there


class _Wrench(Record):
    arms: Array = shape(4, 3, 3)  # [m] from the centre of mass to each foot, as cross products
    b: Array = shape(6)  # [N, N·m] world frame


class BalanceController:
    """A lighter stand-in for the whole-body controller, with the same targets.

    Args:
        model: The model, which must be at the present state when `run` is called.
        contacts: Which feet stand.
        orientation: The trunk's desired rotation and its derivatives, world frame.
        position: The trunk's desired position and its derivatives, world frame.
    """

    def __init__(
        self,
        model: FloatingBaseModel,
        contacts: Contacts,
        orientation: OrientationTarget,
        position: PositionTarget,
    ) -> None:
        self.force = np.zeros((4, 3))  # [N] from the ground on each foot, world frame
        self._model = model
        self._contacts = contacts
        self._targets = (orientation, position)
        self._wrench = _Wrench()
        self._A = np.tile(np.eye(3), (2, 4))
        self._lever = _LEVER * model.robot.stand_height
        self._cost = _ALPHA * np.eye(12)

    def run(self, command: LegCommand) -> None:
        """Write the feet's forces, the torques that carry the legs, and their rates."""
        d = self._model.dynamics
        contacts = self._contacts
        A = self._A
        b = self._wrench.b
        _wanted_wrench(d, *self._targets, self._model.robot.mass, self._wrench)
        A[3:] = np.hstack(tuple(self._wrench.arms)) / self._lever
        b[3:] = b[3:] / self._lever
        x, y, z = contacts.surface.T
        limit = contacts.friction * z
        faces = np.zeros((4, 5, 4, 3))
        bounds = np.zeros((4, 5))
        faces[range(4), :, range(4)] = limit - x, limit + x, limit - y, limit + y, -z
        # A foot in the air keeps a sliver of room, as the solver cannot take an empty interior.
        bounds[:, 4] = -contacts.max_force * np.maximum(contacts.standing, 1e-9)
        H = A.T @ A + self._cost
        C = faces.reshape(20, 12)
        self.force[:] = quadprog.solve_qp(H, A.T @ b, C.T, bounds.ravel())[0].reshape(4, 3)
        command.force_ff = -self.force @ d.rotation
        command.tau_ff = d.gravity[6:].reshape(4, 3)
        _planted_rates(self._model.frames, d, *self._targets, command)


@stage
def _planted_rates(
    frames: LegFrames, d: Dynamics, turn: OrientationTarget, move: PositionTarget, out: LegCommand
) -> None:
    """Set the joints' rates at which the trunk moves as its targets do."""
    R = mat(d.rotation)
    for leg in range(4):
        hip_frame = move.velocity @ R + cross(turn.omega @ R, frames.foot[leg])
        out.qd_des[leg] = damped_solve(mat(frames.jacobian[leg]), -1.0 * hip_frame)


@stage
def _wanted_wrench(
    d: Dynamics, turn: OrientationTarget, move: PositionTarget, mass: float, out: _Wrench
) -> None:
    R = mat(d.rotation)
    spring = vec(move.position) - d.position
    damper = move.velocity - R @ d.nu[3:6]
    acceleration = move.acceleration + move.kp * spring + move.kd * damper
    spring = rotation_log(turn.rotation @ R.T)
    damper = turn.omega - R @ d.nu[:3]
    alpha = turn.alpha + turn.kp * spring + turn.kd * damper
    out.b[:3] = mass * (acceleration + vec3(0.0, 0.0, GRAVITY))
    out.b[3:] = R @ (centroidal_inertia(d) @ (alpha @ R))
    for leg in range(4):
        out.arms[leg] = skew(vec(d.foot_position[leg]) - d.position - R @ d.com)
