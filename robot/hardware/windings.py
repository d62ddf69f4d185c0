"""Windings: how hot the motors are by the model of their heat, for those that do not tell."""

import collections
import math

import numpy as np

from cheetah.dynamics.actuator import delivered_torque
from cheetah.dynamics.heat import AMBIENT_TEMPERATURE, heat_windings
from cheetah.jit import Array, Record, shape, stage
from cheetah.model.multibody import Multibody
from cheetah.records import Sensors
from robot.hardware.torque_cap import KD, KP, Q_DES, QD_DES, TAU_FF

_ROUND_TRIP = 5  # periods from a command to the reading of the moment at which it acted


class _Heat(Record):
    stiffening: Array = shape(12)  # the gains that a joint gets ÷ those that its driver is given
    timeout: float  # [s] after which a reading says nothing
    acting: Array = shape(5, 12)  # the targets
    tau: Array = shape(4, 3)  # [N·m]
    temperature: Array = shape(4, 3)  # [°C]


class Windings:
    """They start cold. A torque that is not measured is taken from the boards' law."""

    def __init__(self, bodies: Multibody, stiffening: Array, timeout: float) -> None:
        heat = self._heat = _Heat()
        heat.stiffening = stiffening
        heat.timeout = timeout
        heat.temperature[:] = AMBIENT_TEMPERATURE
        self.temperature = np.reshape(heat.temperature, 12)  # [°C] of each of JOINTS
        self._bodies = bodies
        self._sent = collections.deque[Array](maxlen=_ROUND_TRIP + 1)
        self._time = math.inf  # [s] of the last step

    def advance(self, sensors: Sensors, sent: Array) -> None:
        """Reach `sensors.time`. `sent` are this period's targets, (5, 12), which it keeps."""
        self._sent.append(sent)
        self._heat.acting[:] = self._sent[0]
        _advance(self._bodies, sensors, max(sensors.time - self._time, 0.0), self._heat)
        self._time = sensors.time


@stage
def _advance(bodies: Multibody, sensors: Sensors, dt: float, heat: _Heat) -> None:
    for leg in range(4):
        heard = sensors.time - sensors.leg_time[leg] <= heat.timeout
        for j in range(3):
            i = 3 * leg + j
            tau = sensors.tau[leg, j]
            qd = sensors.qd[leg, j]
            if tau == 0.0:
                spring = heat.acting[KP, i] * (heat.acting[Q_DES, i] - sensors.q[leg, j])
                damper = heat.acting[KD, i] * (heat.acting[QD_DES, i] - qd)
                asked = heat.stiffening[i] * (spring + damper) + heat.acting[TAU_FF, i]
                tau = delivered_torque(bodies, leg, j, asked, qd)
            # A NaN would blind the guard for good.
            heat.tau[leg, j] = tau if heard and math.isfinite(tau) else 0.0
    heat_windings(bodies, heat.tau, dt, heat.temperature)
