"""The four things about walking that a subclass of Locomotion can each change alone, in NumPy."""

import numpy as np
from numpy.typing import ArrayLike

from cheetah.control.desired_state import DesiredState
from cheetah.gait.footholds import Feet
from cheetah.gait.gaits import Gait
from cheetah.gait.scheduler import Schedule
from cheetah.gait.swing import APEX, LANDING, LIFTOFF
from cheetah.jit import Array
from cheetah.math.arrays import checked
from cheetah.model.multibody import rpy_matrix

_MAX_TILT_RATE = 2.0  # [rad/s]


class Hooks:
    """Override any of these. One that returns None keeps the standard choice."""

    def choose_gait(self) -> Gait | None:
        """Return the gait to walk in. It is asked again whenever a parameter changes."""
        return None

    def choose_foothold(self, leg: int, usual: Array) -> ArrayLike | None:
        """Return where a swinging foot is to land [m], (3,), in the estimator's world frame.

        Args:
            leg: 0 to 3, for FR, FL, HR, HL.
            usual: The standard rule's foothold [m], (3,).
        """
        return None

    def swing_point(
        self, leg: int, progress: float, liftoff: Array, landing: Array
    ) -> ArrayLike | None:
        """Return where a swinging foot is to be [m], (3,), in the estimator's world frame.

        It is called for neighbouring values too, to find the velocity and the acceleration.

        Args:
            leg: 0 to 3, for FR, FL, HR, HL.
            progress: The swing's phase, from 0 to 1.
            liftoff: Where the foot left the ground [m], (3,).
            landing: Its foothold [m], (3,).
        """
        return None

    def body_offset(self) -> ArrayLike | None:
        """Return the rise [m], roll and pitch [rad] to add to the trunk's reference."""
        return None

    def overrides(self, hook: str) -> bool:
        """Return whether this class has its own hook of that name. If not, it is never called."""
        return getattr(type(self), hook) is not getattr(Hooks, hook)


def apply_footholds(hooks: Hooks, s: Schedule, feet: Feet) -> None:
    """Replace the footholds of the swinging feet."""
    for leg in range(4):
        if s.in_stance[leg]:
            continue
        if (place := hooks.choose_foothold(leg, feet.foothold[leg].copy())) is not None:
            feet.foothold[leg] = checked("choose_foothold()", place, (3,))


def apply_swings(hooks: Hooks, s: Schedule, feet: Feet) -> None:
    """Replace the feet's targets, but for a foot that is held up, or steps high after a stumble."""
    for leg in range(4):
        if s.in_stance[leg] or feet.high_step[leg] or s.duty[leg] == 0.0:
            continue
        path = feet.path[leg]
        tick = min(s.dt / (s.elapsed[leg] + s.remaining[leg]), 0.5)
        centre = min(max(s.progress[leg], tick), 1.0 - tick)
        points = [
            hooks.swing_point(leg, float(progress), path[LIFTOFF].copy(), path[LANDING].copy())
            for progress in (centre - tick, centre, min(centre + tick, 1.0), 0.5)
        ]
        if any(point is None for point in points):
            continue
        before, now, after, path[APEX] = (checked("swing_point()", p, (3,)) for p in points)  # type: ignore[arg-type]
        feet.position[leg] = before if s.progress[leg] < tick / 2 else now
        feet.velocity[leg] = (after - before) / (2 * s.dt)
        feet.acceleration[leg] = (after - 2 * now + before) / s.dt**2


class BodyOffset:
    """Follows `body_offset` at limited rates, so that a jump in it does not jolt the trunk."""

    def __init__(self) -> None:
        self.value = np.zeros(3)  # rise [m], roll and pitch [rad]

    def apply(self, wanted: ArrayLike | None, max_rise_rate: float, desired: DesiredState) -> None:
        """Move one tick toward `wanted`, and add the result to a freshly updated reference."""
        goal = 0.0 if wanted is None else checked("body_offset()", wanted, (3,))
        most = desired.dt * np.array([max_rise_rate, _MAX_TILT_RATE, _MAX_TILT_RATE])
        step = (goal - self.value).clip(-most, most)
        self.value += step
        rise, roll, pitch = self.value
        desired.position[2] += rise
        desired.velocity[2] += step[0] / desired.dt
        desired.rotation = desired.rotation @ rpy_matrix((roll, pitch, 0.0))
