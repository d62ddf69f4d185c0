"""Landing: stops a falling robot with the feet that have touched, without taking a step."""

import numpy as np
import quadprog

from cheetah.jit import Array
from cheetah.locomotion.locomotion import Walker

__all__ = ["Landing"]

# Gains are in the robot's time_scale: stiffness × time_scale², and damping × time_scale.
_STIFFNESS = np.array([6.0, 6.0, 0.0, 0.5, 1.0, 2.0])  # roll, pitch, yaw, x, y, z
_DAMPING = np.array([5.0, 5.0, 3.0, 3.0, 3.0, 2.2])
_FOOT_DAMPING = 0.3  # × mass ÷ time_scale: holds a foot that slides or bounces
_MOMENT_WEIGHT = 3.0  # when friction cannot give everything, staying level comes first
_EVENNESS = 1e-3  # the weight of the forces' own size
_TOUCH = 2.0  # × contact_force, since legs that swing fast measure some force in the air
_EDGES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])  # of the friction pyramid
_LEVI_CIVITA = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(3, 9)


class Landing:
    """A spring and damper on the trunk, whose wrench is shared among the feet's friction cones."""

    def __init__(self, owner: Walker) -> None:
        self._owner = owner
        self._robot = owner.estimator.model.robot
        self.touched = np.zeros(4, dtype=bool)

    def detect_touchdown(self) -> bool:
        """Detect touchdown, and return whether any foot has touched the ground yet."""
        contact = self._owner.estimator.contact.state
        self.touched |= contact.force[:, 2] > _TOUCH * contact.threshold
        return bool(self.touched.any())

    def run(self) -> None:
        """Command the legs that have touched. The others keep the command that they have."""
        owner = self._owner
        robot = self._robot
        down = self.touched
        estimate = owner.estimator.estimate
        d = owner.estimator.model.dynamics
        command = owner.legs.command
        R = estimate.rotation
        feet = owner.estimator.model.frames.foot
        arms = (feet - d.com) @ R.T
        x, y, z = robot.stance_feet.mean(axis=0)
        offset = R @ (feet.mean(axis=0) - (x, y, 0)) - (0, 0, z)  # from the trunk to its place
        error = np.append((R[1, 2], -R[0, 2], 0.0), offset)
        rate = np.append(estimate.omega_world, estimate.v_world)
        wanted = (_STIFFNESS * error / robot.time_scale - _DAMPING * rate) / robot.time_scale
        moment = R @ d.mass_matrix[:3, :3] @ R.T @ wanted[:3]
        force = robot.mass * wanted[3:] + (0, 0, robot.weight)

        edges = np.column_stack([owner.parameters.friction * _EDGES, np.ones(4)])
        count = int(down.sum())
        weight = _MOMENT_WEIGHT / robot.stand_height
        moments = _crosses(arms[down], edges)
        A = np.vstack([weight * moments.T, np.tile(edges.T, count)])
        b = np.append(weight * moment, force)
        each = np.eye(4 * count)  # least squares of A s − b, with every share s ≥ 0
        shares = quadprog.solve_qp(A.T @ A + _EVENNESS * each, b @ A, each, np.zeros(4 * count))[0]
        forces = shares.reshape(count, 4) @ edges

        command.force_ff[down] = -forces @ R
        command.tau_ff[down] = d.gravity[6:].reshape(4, 3)[down]
        command.kp_joint[down] = 0.0
        command.kd_joint[down] = 0.0
        command.v_des[down] = -estimate.v_body - _crosses(estimate.omega_body, feet[down])
        command.kd_cartesian[down] = _FOOT_DAMPING * robot.mass / robot.time_scale
        owner.estimator.contact.state.phase[:] = 0.5 * down
        owner.report.planned_contact[:] = down
        owner.report.planned_force[down] = forces


def _crosses(a: Array, b: Array) -> Array:
    """Return a × b for every pair of their rows, since np.cross is too slow for a tick."""
    return (b @ (a @ _LEVI_CIVITA).reshape(-1, 3, 3)).reshape(-1, 3)
