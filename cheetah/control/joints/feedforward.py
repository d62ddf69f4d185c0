"""The torque that a motion needs, so that the gains are left with only the errors."""

import numpy as np
from numpy.typing import ArrayLike

from cheetah.dynamics.model import FloatingBaseModel, RobotState
from cheetah.jit import Array
from cheetah.math.arrays import checked
from cheetah.model.robot import Robot

_LEVEL = (1.0, 0.0, 0.0, 0.0)
_AT_REST = np.zeros((4, 3))


def friction_compensation(
    qd: ArrayLike, viscous: ArrayLike, dry: ArrayLike, smoothing: float = 0.05
) -> Array:
    """Return the torque viscous × qd + dry × tanh(qd / smoothing) [N·m].

    Args:
        qd: The desired rate [rad/s]. The measured one would feed its noise back.
        viscous: The viscous friction [N·m·s/rad].
        dry: The Coulomb friction [N·m].
        smoothing: The rate over which the Coulomb term changes sign [rad/s].
    """
    rate = np.asarray(qd, float)
    return np.multiply(viscous, rate) + np.multiply(dry, np.tanh(rate / smoothing))


class FeedForward:
    """Model-based torques (4, 3) for legs in the air, on a trunk that is held still.

    The methods take q [rad], qd [rad/s] and qdd [rad/s²], each (4, 3), and the trunk's attitude
    `quat`, (w, x, y, z).
    """

    def __init__(self, robot: Robot) -> None:
        self._model = FloatingBaseModel(robot)
        self._bodies = robot.bodies

    def gravity(self, q: ArrayLike, quat: ArrayLike = _LEVEL) -> Array:
        """Return G(q) [N·m], which holds the legs still."""
        return self.inverse_dynamics(q, _AT_REST, _AT_REST, quat)

    def inverse_dynamics(
        self, q: ArrayLike, qd: ArrayLike, qdd: ArrayLike, quat: ArrayLike = _LEVEL
    ) -> Array:
        """Return M(q) q̈ + C(q, q̇) + G(q) [N·m], rotors included."""
        self._model.set_state(RobotState(quat=quat, q=q, qd=qd))
        d = self._model.dynamics
        inertial = d.mass_matrix[6:, 6:] @ checked("qdd", qdd, (12,))
        return (inertial + d.coriolis[6:] + d.gravity[6:]).reshape(4, 3)

    def friction(self, qd: ArrayLike) -> Array:
        """Return what the robot's joint friction takes [N·m] at the rates qd."""
        rate = checked("qd", qd, (4, 3))
        return friction_compensation(rate, self._bodies.damping, self._bodies.friction)

    def inertia(self, q: ArrayLike) -> Array:
        """Return the inertia at each joint while the others are locked [kg·m²], (4, 3)."""
        self._model.set_state(RobotState(q=q))
        return self._model.mass_matrix().diagonal()[6:].reshape(4, 3)
