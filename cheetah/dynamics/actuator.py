"""The actuator model: a motor whose torque is limited by current and by back-EMF."""

from cheetah.jit import kernel
from cheetah.math.rotations import clip
from cheetah.model.multibody import Multibody


@kernel
def motor_torque(bodies: Multibody, leg: int, j: int, request: float, qd: float) -> float:
    """Return the joint torque [N·m] that the motor gives for a request, at the joint rate qd."""
    stall = bodies.stall_torque[leg, j]
    peak = bodies.peak_torque[leg, j]
    back_emf = qd / bodies.no_load_speed[leg, j]  # as a fraction of the supply
    return clip(clip(request, stall * (-1.0 - back_emf), stall * (1.0 - back_emf)), -peak, peak)


@kernel
def delivered_torque(bodies: Multibody, leg: int, j: int, request: float, qd: float) -> float:
    """Return the torque [N·m] after the board's limit and the motor's."""
    limit = bodies.torque_limit[leg, j]
    return motor_torque(bodies, leg, j, clip(request, -limit, limit), qd)


@kernel
def friction_torque(bodies: Multibody, leg: int, j: int, qd: float) -> float:
    """Return the torque [N·m] that viscous and dry friction take from a joint."""
    direction = int(qd > 0.0) - int(qd < 0.0)
    return bodies.damping[leg, j] * qd + bodies.friction[leg, j] * direction
