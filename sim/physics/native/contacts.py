"""The contacts of one physics step, as rows of a Jacobian."""

from cheetah.dynamics.equations import Dynamics
from cheetah.jit import (
    Array,
    Integers,
    Mat3,
    Record,
    Vec3,
    cross,
    diagonal,
    dot,
    from_rows,
    kernel,
    mat,
    shape,
    vec,
    vec3,
)
from cheetah.math.rotations import norm
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import Multibody
from sim.physics.native.collision import (
    FOOT,
    ITSELF,
    JOINT_LIMIT,
    KNEE,
    MAX_TOUCHES,
    THIGH,
    TRUNK_EDGE,
    Touches,
)
from sim.physics.native.terrain_arrays import TerrainArrays
from sim.physics.self_collision import BOXES, MAX_SELF_CONTACTS, SELF_FRICTION, SHAPES, SelfContacts

MAX_CONTACTS = MAX_TOUCHES + 12 + MAX_SELF_CONTACTS
_PERSISTS = 0.9  # the cosine of the most that a contact's normal turns in a step


class ContactSet(Record):
    """Contacts that touch, or may within this step. Each has a normal and two tangents."""

    count: int
    part: Integers = shape(MAX_CONTACTS)
    gap: Array = shape(MAX_CONTACTS)  # [m] negative when it has sunk in
    friction: Array = shape(MAX_CONTACTS)
    restitution: Array = shape(MAX_CONTACTS)
    axes: Array = shape(MAX_CONTACTS, 3, 3)  # rows: normal and tangents, world frame
    jacobian: Array = shape(MAX_CONTACTS, 3, 18)  # ν to the velocity along each axis
    impulse: Array = shape(MAX_CONTACTS, 3)  # [N·s] along each axis; at first, the last step's
    stretch: Array = shape(MAX_CONTACTS, 3)  # [m] of a soft floor along each tangent
    joint_impulse: Array = shape(18)  # [N·m·s] of dry friction, indexed as ν is
    # The last step's contacts, with their normal, impulse and stretch in the world frame.
    earlier: int
    earlier_part: Integers = shape(MAX_CONTACTS)
    earlier_state: Array = shape(MAX_CONTACTS, 3, 3)


@kernel
def gather_contacts(
    bodies: Multibody,
    frames: LegFrames,
    d: Dynamics,
    terrain_arrays: TerrainArrays,
    touches: Touches,
    self_contacts: SelfContacts,
    joint_margin: float,
    c: ContactSet,
) -> None:
    """Replace the contacts by touches, self-contacts and joints within `joint_margin` of a stop."""
    c.earlier = c.count
    for i in range(c.count):
        axes = mat(c.axes[i])
        c.earlier_part[i] = c.part[i]
        c.earlier_state[i] = from_rows(axes[0], c.impulse[i] @ axes, c.stretch[i] @ axes)
    c.count = 0
    for touch in range(touches.count):
        i = _new_contact(c, touches.part[touch])
        surface = touches.surface[touch]
        c.friction[i] = terrain_arrays.friction[surface]
        c.restitution[i] = terrain_arrays.restitution[surface]
        c.gap[i] = touches.gap[touch]
        _fill_jacobian(frames, d, touches, c, i)
    for joint in range(12):
        leg = joint // 3
        j = joint % 3
        q = frames.q[leg, j]
        below = q - bodies.q_min[leg, j]
        above = bodies.q_max[leg, j] - q
        if min(below, above) < joint_margin:
            i = _new_contact(c, JOINT_LIMIT + joint)
            c.gap[i] = min(below, above)
            c.friction[i] = 0.0
            c.restitution[i] = 0.0
            c.jacobian[i, 0, 6 + joint] = 1.0 if below < above else -1.0
            c.axes[i] = diagonal(1.0, 1.0, 1.0)
    for pair in range(self_contacts.count):
        _add_self_contact(frames, d, self_contacts, pair, c)
    for i in range(c.count):
        _recall(c, i)


@kernel
def _new_contact(c: ContactSet, part: int) -> int:
    """Append a contact with a zero Jacobian, and return its index."""
    i = c.count
    J = c.jacobian[c.count]
    c.count = i + 1
    c.part[i] = part
    for k in range(18):
        J[0, k] = 0.0
        J[1, k] = 0.0
        J[2, k] = 0.0
    return i


@kernel
def _fill_jacobian(frames: LegFrames, d: Dynamics, touches: Touches, c: ContactSet, i: int) -> None:
    J = c.jacobian[i]
    part = c.part[i]
    R = mat(d.rotation)
    c.axes[i] = axes = _axes(vec(touches.normal[i]))
    in_trunk = axes @ R
    point = (vec(touches.point[i]) - d.position) @ R
    for k in range(3):
        J[k, :3] = cross(point, in_trunk[k])
        J[k, 3:] = in_trunk[k]
    if KNEE <= part < TRUNK_EDGE:
        leg = part % 4
        for j in range(3 if FOOT <= part < THIGH else 2):
            sweep = cross(frames.axis[leg, j], point - frames.pivot[leg, j])
            J[:, 6 + 3 * leg + j] = in_trunk @ sweep


@kernel
def _add_self_contact(
    frames: LegFrames, d: Dynamics, m: SelfContacts, k: int, c: ContactSet
) -> None:
    """The trunk's motion carries both shapes alike, so only joints move them apart."""
    i = _new_contact(c, ITSELF + SHAPES * m.pair[k, 0] + m.pair[k, 1])
    in_trunk = _axes(vec(m.normal[k]))
    c.gap[i] = m.gap[k]
    c.friction[i] = SELF_FRICTION
    c.restitution[i] = 0.0
    c.axes[i] = in_trunk @ mat(d.rotation).T
    for side in range(2 if m.pair[k, 1] < BOXES else 1):
        leg = m.pair[k, side] // 3
        is_thigh = m.pair[k, side] % 3 == 0
        for j in range(2 if is_thigh else 3):
            sweep = cross(frames.axis[leg, j], vec(m.point[k]) - frames.pivot[leg, j])
            c.jacobian[i][:, 6 + 3 * leg + j] = (1.0 - 2.0 * side) * (in_trunk @ sweep)


@kernel
def _axes(normal: Vec3) -> Mat3:
    side = cross(normal, vec3(1.0, 0.0, 0.0) if abs(normal[0]) < 0.7 else vec3(0.0, 1.0, 0.0))
    side = side / norm(side)
    return from_rows(normal, side, cross(normal, side))


@kernel
def _recall(c: ContactSet, i: int) -> None:
    """Give a contact the impulse and stretch that it had, if it was there a step ago."""
    axes = mat(c.axes[i])
    best = _PERSISTS
    c.impulse[i] = c.stretch[i] = vec3(0.0, 0.0, 0.0)
    for old in range(c.earlier):
        state = c.earlier_state[old]
        if c.earlier_part[old] == c.part[i] and dot(state[0], axes[0]) > best:
            best = dot(state[0], axes[0])
            c.impulse[i] = axes @ state[1]
            c.stretch[i] = axes @ state[2]
