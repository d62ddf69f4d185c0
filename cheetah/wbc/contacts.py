"""ContactSpec: the feet that stand, as the task above all others."""

import numpy as np

from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.jit import Array, Integers, Record, shape, stage
from cheetah.wbc.stack import TaskStack
from cheetah.wbc.tasks import Task, foot_rows

__all__ = ["ContactSpec"]


class Contacts(Record):
    """Which feet stand, the forces wanted of them, and the limits of those."""

    standing: Integers = shape(4)
    force: Array = shape(4, 3)  # [N] from the ground on the foot, world frame
    surface: Array = shape(3, 3)  # the friction pyramid's axes, as columns; z is the normal
    friction: float
    max_force: float  # [N] along the normal


class ContactSpec(Task):
    """Point contacts: a standing foot does not accelerate, and its force stays in a pyramid.

    Args:
        friction: The coefficient of the friction pyramid.
        max_force: The largest normal force on a foot [N].
    """

    size = 12
    levels = 4

    def __init__(self, friction: float, max_force: float) -> None:
        self.target = Contacts()
        self.target.friction = friction
        self.target.max_force = max_force
        self.target.surface = np.eye(3)

    def update(self, model: FloatingBaseModel) -> None:
        contact_rows(model.dynamics, self.target, self.stack, self.first)


@stage
def contact_rows(d: Dynamics, contacts: Contacts, stack: TaskStack, first: int) -> None:
    """Fill the rows of a ContactSpec."""
    for leg in range(4):
        stack.active[first + 3 * leg] = contacts.standing[leg]
        if contacts.standing[leg]:
            foot_rows(d, leg, stack, first + 3 * leg)
