"""The contacts of one physics step, as rows of a Jacobian."""

from cheetah.dynamics.equations import Dynamics
from cheetah.jit import (
    Array,
    Integers,
    Record,
    Vec3,
    cross,
    diagonal,
    from_rows,
    kernel,
    mat,
    shape,
    vec3,
)
from cheetah.math.rotations import norm
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import Multibody

MAX_CONTACTS = 48
# What touches: a trunk corner, a leg's knee or foot, or a joint at its limit.
CORNER, KNEE, FOOT, JOINT_LIMIT, PARTS = 0, 8, 12, 16, 28


class ContactSet(Record):
    """Contacts that touch, or may within this step. Each has a normal and two tangents."""

    count: int
    part: Integers = shape(MAX_CONTACTS)
    gap: Array = shape(MAX_CONTACTS)  # [m] negative when it has sunk in
    friction: Array = shape(MAX_CONTACTS)
    axes: Array = shape(MAX_CONTACTS, 3, 3)  # rows: normal and tangents, world frame
    jacobian: Array = shape(MAX_CONTACTS, 3, 18)  # ν to the velocity along each axis
    impulse: Array = shape(MAX_CONTACTS, 3)  # [N·s] along each axis


@kernel
def _new_contact(contacts: ContactSet, part: int, gap: float, friction: float) -> int:
    """Append a contact with a zero Jacobian, and return its index."""
    i = min(contacts.count, MAX_CONTACTS - 1)
    contacts.count, contacts.part[i] = i + 1, part
    contacts.gap[i], contacts.friction[i] = gap, friction
    J = contacts.jacobian[i]
    for k in range(18):
        J[0, k] = J[1, k] = J[2, k] = 0.0
    return i


@kernel
def add_contact(
    contacts: ContactSet,
    frames: LegFrames,
    d: Dynamics,
    part: int,
    point: Vec3,
    normal: Vec3,
    gap: float,
    friction: float,
) -> None:
    """Append a contact at `point` (trunk frame), with a unit `normal` (world frame)."""
    i = _new_contact(contacts, part, gap, friction)
    J = contacts.jacobian[i]
    side = cross(normal, vec3(1.0, 0.0, 0.0) if abs(normal[0]) < 0.7 else vec3(0.0, 1.0, 0.0))
    side = side / norm(side)
    contacts.axes[i] = axes = from_rows(normal, side, cross(normal, side))
    in_trunk = axes @ mat(d.rotation)
    for k in range(3):
        J[k, :3], J[k, 3:] = cross(point, in_trunk[k]), in_trunk[k]
    if part >= KNEE:
        leg = part % 4
        for j in range(2 if part < FOOT else 3):
            sweep = cross(frames.axis[leg, j], point - frames.pivot[leg, j])
            J[:, 6 + 3 * leg + j] = in_trunk @ sweep


@kernel
def add_joint_limits(
    contacts: ContactSet, bodies: Multibody, frames: LegFrames, margin: float
) -> None:
    """Append a frictionless contact for each joint within `margin` [rad] of a limit."""
    for leg in range(4):
        for j in range(3):
            q = frames.q[leg, j]
            below, above = q - bodies.q_min[leg, j], bodies.q_max[leg, j] - q
            if min(below, above) < margin:
                i = _new_contact(contacts, JOINT_LIMIT + 3 * leg + j, min(below, above), 0.0)
                contacts.jacobian[i, 0, 6 + 3 * leg + j] = 1.0 if below < above else -1.0
                contacts.axes[i] = diagonal(1.0, 1.0, 1.0)
