"""Windings: how hot the motors are by the model of their heat, for those that do not tell."""

import numpy as np

from cheetah.dynamics.heat import AMBIENT_TEMPERATURE, heat_windings
from cheetah.jit import Array, Record, shape, stage
from cheetah.model.multibody import Multibody


class _Heat(Record):
    commanded: Array = shape(4, 3)  # [N·m]
    measured: Array = shape(4, 3)  # [N·m]
    tau: Array = shape(4, 3)  # [N·m] the larger of those
    temperature: Array = shape(4, 3)  # [°C]


class Windings:
    """They start cold. Arrays have an entry for each of JOINTS."""

    def __init__(self, bodies: Multibody) -> None:
        self._bodies, self._heat = bodies, _Heat()
        self._heat.temperature = AMBIENT_TEMPERATURE
        self._commanded = np.reshape(self._heat.commanded, 12)
        self._measured = np.reshape(self._heat.measured, 12)
        self.temperature = np.reshape(self._heat.temperature, 12)  # [°C]

    def heat(self, commanded: Array, measured: Array, dt: float) -> None:
        """Advance by dt seconds at these torques [N·m]. One that is not measured is 0."""
        self._commanded[:], self._measured[:] = commanded, measured
        _advance(self._bodies, dt, self._heat)


@stage
def _advance(bodies: Multibody, dt: float, heat: _Heat) -> None:
    for leg in range(4):
        for j in range(3):
            tau = 0.0
            for each in (abs(heat.commanded[leg, j]), abs(heat.measured[leg, j])):
                if each > tau:  # never a NaN, which would blind the guard for good
                    tau = min(each, bodies.torque_limit[leg, j])
            heat.tau[leg, j] = tau
    heat_windings(bodies, heat.tau, dt, heat.temperature)
