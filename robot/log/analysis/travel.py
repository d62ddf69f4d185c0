"""Travel: distance, top speed and cost of transport, as every report defines them."""

import numpy as np
from numpy.typing import ArrayLike

from cheetah.jit import Array
from cheetah.math import GRAVITY
from cheetah.model.robot import Robot

SLOWEST = 0.1  # [m/s] below which a robot is not going anywhere
_STRIDE = 1.5  # × time_scale: about one cycle of a trot, within which the trunk's sway cancels


def spent_power(robot: Robot, tau: Array, qd: Array) -> Array:
    """Return the joints' positive work and the windings' heat together [W], for rows of 12.

    Heat is 1.5 R i² at a torque of 1.5 N Kt i. A joint with no `motor` adds none.
    """
    actuators = [joint.actuator for leg in robot.legs for joint in leg.joints]
    per_torque_squared = [
        a.motor.resistance / (1.5 * (a.gear_ratio * a.motor.torque_constant) ** 2) if a.motor else 0
        for a in actuators
    ]
    watts: Array = np.maximum(tau * qd, 0).sum(axis=1) + tau**2 @ per_torque_squared
    return watts


class Travel:
    """Sums over a run, block by block. A speed is a mean over one stride."""

    def __init__(self, robot: Robot) -> None:
        self.top_speed = 0.0  # [m/s]
        self._stride = _STRIDE * robot.time_scale  # [s]
        self._times = np.empty(0)  # [s] the latest ones
        # At each, the integrals of vx and vy in the world, of those along the heading, and of power
        self._integrals = np.empty((0, 5))
        self._counted_to = 0.0  # [s]
        self._sums = np.zeros(3)  # distance [m]; and in motion, distance [m] and energy [J]

    def add(self, t: Array, v_world: Array, yaw: Array, watts: ArrayLike = 0.0) -> None:
        """Take times [s], with the trunk's velocity (n, 2) [m/s], its yaw, and the power spent."""
        along = (v_world[:, 0] + 1j * v_world[:, 1]) * np.exp(-1j * yaw)
        rates = np.column_stack([v_world, along.real, along.imag, np.broadcast_to(watts, len(t))])
        rates[~np.isfinite(rates).all(axis=1)] = 0.0
        if not len(self._times):
            self._times = t[:1].copy()
            self._integrals = np.zeros((1, 5))
            self._counted_to = t[0]
        steps = np.diff(t, prepend=self._times[-1])[:, None] * rates
        self._integrals = np.vstack([self._integrals, self._integrals[-1] + steps.cumsum(axis=0)])
        self._times = np.concatenate([self._times, t])
        fastest = self._between(t - self._stride, t)[0].max() / self._stride
        self.top_speed = max(self.top_speed, float(fastest))
        edges = np.arange(self._counted_to, t[-1], self._stride)
        if len(edges) > 1:
            self._sums = self._sums + self._count(edges)
            self._counted_to = edges[-1]
        first = max(int(np.searchsorted(self._times, t[-1] - 2 * self._stride)) - 1, 0)
        self._times = self._times[first:]
        self._integrals = self._integrals[first:]

    @property
    def distance(self) -> float:
        """The length of the path along the ground [m]."""
        return float(self._totals()[0])

    def cost_of_transport(self, mass: float) -> float | None:
        """Return energy ÷ (weight × distance) over the time in motion, if there was a stride's."""
        _, distance, energy = self._totals()
        moved = distance > SLOWEST * self._stride
        return float(energy / (mass * GRAVITY * distance)) if moved else None

    def _totals(self) -> Array:
        if not len(self._times):
            return self._sums
        return self._sums + self._count(np.array([self._counted_to, self._times[-1]]))

    def _count(self, edges: Array) -> Array:
        distance, energy = self._between(edges[:-1], edges[1:])
        moving = distance > SLOWEST * np.diff(edges)
        return np.array([distance.sum(), distance[moving].sum(), energy[moving].sum()])

    def _between(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Return distances and energies. In the world a turn would be cut short by its chord."""
        x, y, forward, left, energy = (
            np.interp(ends, self._times, each) - np.interp(starts, self._times, each)
            for each in self._integrals.T
        )
        return np.maximum(np.hypot(x, y), np.hypot(forward, left)), energy
