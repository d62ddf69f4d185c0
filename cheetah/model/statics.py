"""What it takes to hold a pose, in plain NumPy."""

import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.math import GRAVITY
from cheetah.model.chains import Chains
from cheetah.model.description import JOINT_KINDS, LEG_NAMES, Description
from cheetah.model.multibody import LINK, ROTOR, Multibody, build_multibody

_TROT = 2.5  # × the torque of a stance: two feet carry the robot, and push it along


def center_of_mass(bodies: Multibody, q: Array) -> Array:
    """Return the centre of mass [m] in the trunk frame. Rotors count as at their joints."""
    moment = bodies.trunk_mass * bodies.trunk_com + link_moments(bodies, q).sum(axis=(0, 1))
    com: Array = moment / (bodies.trunk_mass + bodies.mass.sum())
    return com


def standing_torques(bodies: Multibody, q: Array) -> Array:
    """Return the torques [N·m], (4, 3), with which four feet carry a level robot equally."""
    pose = Chains.of(bodies).pose(q)
    masses = bodies.mass.sum(axis=2)
    share = (bodies.trunk_mass + masses.sum()) / 4
    pivots = pose.points[:, :3]
    moments_beyond = link_moments(bodies, q)[:, ::-1].cumsum(axis=1)[:, ::-1]
    masses_beyond = masses[:, ::-1].cumsum(axis=1)[:, ::-1, None]
    levers = moments_beyond - masses_beyond * pivots - share * (pose.feet[:, None] - pivots)
    return GRAVITY * np.cross(pose.axes, levers)[..., 2]


def check_strength(description: Description, stand: Array) -> list[str]:
    """Raise InputError if the motors cannot hold the stance. Return a warning if they barely do."""
    bodies = build_multibody(description)
    needed = np.abs(standing_torques(bodies, stand))
    limits = np.minimum(bodies.torque_limit, bodies.peak_torque)
    leg, j = divmod(int((needed / limits).argmax()), 3)
    name = description.legs.in_order()[leg].joints[j].name or f"{LEG_NAMES[leg]}_{JOINT_KINDS[j]}"
    facts = (
        f"{name} gives {limits[leg, j]:.3g} N·m, and needs {needed[leg, j]:.3g} N·m to hold "
        f"{bodies.trunk_mass + bodies.mass.sum():.3g} kg on four feet"
    )
    if needed[leg, j] > limits[leg, j]:
        raise InputError(f"its motors are too weak to stand: {facts}")
    weak = _TROT * needed[leg, j] > limits[leg, j]
    return [f"Its motors may be too weak to trot: {facts}."] if weak else []


def link_moments(bodies: Multibody, q: Array) -> Array:
    """Return mass × position of each link with its rotor [kg·m], (..., 4, 3, 3)."""
    pose = Chains.of(bodies).pose(q)
    pivots = pose.points[..., :3, :]
    centers = pivots + np.matvec(pose.rotations, bodies.com[:, :, LINK])
    moments: Array = bodies.mass[..., LINK, None] * centers + bodies.mass[..., ROTOR, None] * pivots
    return moments
