"""Finding where the robot touches the ground."""

from cheetah.dynamics.equations import Dynamics
from cheetah.jit import Vec3, dot, kernel, vec, vec3
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import Multibody
from sim.physics.contacts import CORNER, FOOT, KNEE, ContactSet, add_contact

PLANE_FRICTION = 0.5


@kernel
def find_contacts(
    bodies: Multibody, frames: LegFrames, d: Dynamics, margin: float, contacts: ContactSet
) -> None:
    """Append the trunk's corners, the knees and the feet that are within `margin` [m] of it."""
    for corner in range(8):
        _collide(
            frames, d, CORNER + corner, vec(bodies.trunk_corners[corner]), 0.0, margin, contacts
        )
    for leg in range(4):
        _collide(frames, d, KNEE + leg, vec(frames.pivot[leg, 2]), 0.0, margin, contacts)
        _collide(
            frames, d, FOOT + leg, vec(frames.foot[leg]), bodies.foot_radius[leg], margin, contacts
        )


@kernel
def _collide(
    frames: LegFrames,
    d: Dynamics,
    part: int,
    center: Vec3,
    radius: float,
    margin: float,
    contacts: ContactSet,
) -> None:
    up = vec(d.rotation[2])
    gap = d.position[2] + dot(up, center) - radius
    if gap < margin:
        point, normal = center - radius * up, vec3(0.0, 0.0, 1.0)
        add_contact(contacts, frames, d, part, point, normal, gap, PLANE_FRICTION)
