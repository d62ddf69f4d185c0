"""What each joint needs beyond its model, learnt from swings in the air.

τ − τ_model = ΔI q̈ + Δc sign(q̇), by least squares over the last few steps. A swing cannot tell a
weak motor from a heavy rotor, and need not: both are ΔI, in the units of commanded torque.
"""

import numpy as np

from cheetah.jit import Array, Record, Vec3, kernel, shape, vec, vec3
from cheetah.math.rotations import clip
from cheetah.model.multibody import ROTOR
from cheetah.model.robot import Robot

# In units of the robot's time_scale:
_SMOOTHING_TIME = 0.05  # of each of two lags, on both sides of the equation
_MEMORY_TIME = 6.0  # of swinging
_PRIOR_TIME = 0.1  # of a typical swing: as much evidence as the description itself is
_TYPICAL_ACCELERATION = 3.0  # [rad]
_STICKING_RATE = 0.1  # [rad] below which dry friction has no clear direction
_LEAST_INERTIA = -0.7  # ΔI ÷ the described rotor's
_MOST_INERTIA = 0.06  # ΔI ÷ the robot's mass × height²
_MOST_FRICTION = 0.06  # of the robot's weight × height
_ACCELERATION = 0  # the terms of the equation
_DIRECTION = 1
_TORQUE = 2


class LegErrors(Record):
    """Arrays of shape (4, 3) are by leg and joint."""

    smoothing: float  # share of a new sample
    forgetting: float  # share of the sums that a tick of swinging drops
    inertia_prior: float  # [rad²/s⁴]
    friction_prior: float
    sticking_rate: float  # [rad/s]
    most_friction: float  # [N·m]
    most_inertia: float  # [kg·m²]
    rotor_inertia: Array = shape(4, 3)  # [kg·m²] at the joint, as described
    model_friction: Array = shape(4, 3)  # [N·m]
    model_damping: Array = shape(4, 3)  # [N·m·s/rad]
    terms: Array = shape(4, 2, 3, 3)  # [leg, lag, term, joint]
    products: Array = shape(4, 2, 3, 3)  # [leg, term, term, joint] their means
    inertia: Array = shape(4, 3)  # [kg·m²] ΔI
    friction: Array = shape(4, 3)  # [N·m] Δc


def make_leg_errors(robot: Robot, dt: float) -> LegErrors:
    """Return the record of a robot that is as described."""
    errors = LegErrors()
    unit = robot.time_scale
    errors.smoothing = dt / (dt + _SMOOTHING_TIME * unit)
    errors.forgetting = dt / (dt + _MEMORY_TIME * unit)
    errors.friction_prior = _PRIOR_TIME / _MEMORY_TIME
    errors.inertia_prior = errors.friction_prior * (_TYPICAL_ACCELERATION / unit**2) ** 2
    errors.sticking_rate = _STICKING_RATE / unit
    errors.most_friction = _MOST_FRICTION * robot.weight * robot.stand_height
    errors.most_inertia = _MOST_INERTIA * robot.mass * robot.stand_height**2
    rotors = robot.bodies.inertia[:, :, ROTOR], robot.bodies.axis[:, :, ROTOR]
    spin = np.einsum("ljab,lja,ljb->lj", rotors[0], rotors[1], rotors[1])
    errors.rotor_inertia = spin * robot.bodies.ratio[:, :, ROTOR] ** 2
    errors.model_friction = robot.bodies.friction
    errors.model_damping = robot.bodies.damping
    return errors


@kernel
def friction_direction(errors: LegErrors, qd: Vec3) -> Vec3:
    """Return sign(q̇), with a ramp through zero, so that noise in a rate does not switch it."""
    x = qd / errors.sticking_rate
    return vec3(clip(x[0], -1.0, 1.0), clip(x[1], -1.0, 1.0), clip(x[2], -1.0, 1.0))


@kernel
def begin_swing(errors: LegErrors, leg: int) -> None:
    """Empty the lags, which hold the last swing."""
    for term in range(3):
        errors.terms[leg, 0, term] = errors.terms[leg, 1, term] = vec3(0.0, 0.0, 0.0)


@kernel
def learn_leg(errors: LegErrors, leg: int, qd: Vec3, qdd: Vec3, excess: Vec3) -> None:
    """Take one tick of a swing, in which the torque was `excess` [N·m] above the model's."""
    first = errors.terms[leg, 0]
    x = errors.terms[leg, 1]
    means = errors.products[leg]
    for term, value in enumerate((qdd, friction_direction(errors, qd), excess)):
        first[term] = first[term] + errors.smoothing * (value - first[term])
        x[term] = x[term] + errors.smoothing * (vec(first[term]) - x[term])
    for row in range(2):
        for column in range(row, 3):
            product = vec(x[row]) * x[column]
            means[row, column] = means[row, column] + errors.forgetting * (
                product - means[row, column]
            )
    for j in range(3):  # the normal equations, each unknown within its bounds
        aa = means[_ACCELERATION, _ACCELERATION, j] + errors.inertia_prior
        dd = means[_DIRECTION, _DIRECTION, j] + errors.friction_prior
        ad = means[_ACCELERATION, _DIRECTION, j]
        inertia = (means[_ACCELERATION, _TORQUE, j] - ad * errors.friction[leg, j]) / aa
        least = _LEAST_INERTIA * errors.rotor_inertia[leg, j]
        errors.inertia[leg, j] = clip(inertia, least, errors.most_inertia)
        friction = (means[_DIRECTION, _TORQUE, j] - ad * errors.inertia[leg, j]) / dd
        errors.friction[leg, j] = clip(
            friction, -errors.model_friction[leg, j], errors.most_friction
        )
