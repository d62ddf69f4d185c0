"""Windings: how hot the motors are by the model of their heat, for those that do not tell."""

import itertools
import math

from cheetah.dynamics.actuator import delivered_torque
from cheetah.dynamics.heat import AMBIENT_TEMPERATURE, heat_windings
from cheetah.jit import Array, Record, shape, stage
from cheetah.model.multibody import Multibody
from cheetah.records import Sensors
from robot.drivers.joint_table import KD, KP, Q_DES, QD_DES, TAU_FF

_ROUND_TRIP = 5  # periods from a command to the reading of the moment at which it acted


class Heat(Record):
    """The model's state."""

    stiffening: Array = shape(12)  # the gains that a joint gets ÷ those that its driver is given
    timeout: float  # [s] after which a reading says nothing
    sent: Array = shape(_ROUND_TRIP + 1, 5, 12)  # the targets of the last periods, as a ring
    time: float  # [s] of the last step
    tau: Array = shape(4, 3)  # [N·m]
    temperature: Array = shape(4, 3)  # [°C]


class Windings:
    """They start cold. A torque that is not measured is taken from the boards' law."""

    def __init__(self, bodies: Multibody, stiffening: Array, timeout: float) -> None:
        heat = self.heat = Heat()
        heat.stiffening = stiffening
        heat.timeout = timeout
        heat.time = math.inf
        heat.temperature[:] = AMBIENT_TEMPERATURE
        self._bodies = bodies
        self._slots = itertools.cycle(range(_ROUND_TRIP + 1))

    def advance(self, sensors: Sensors, sent: Array) -> None:
        """Reach `sensors.time`. `sent` are this period's targets, (5, 12)."""
        newest = next(self._slots)
        self.heat.sent[newest] = sent
        _advance(self._bodies, sensors, newest, self.heat)


@stage
def _advance(bodies: Multibody, sensors: Sensors, newest: int, heat: Heat) -> None:
    acting = heat.sent[(newest + 1) % (_ROUND_TRIP + 1)]
    dt = max(sensors.time - heat.time, 0.0)
    heat.time = sensors.time
    for leg in range(4):
        heard = sensors.time - sensors.leg_time[leg] <= heat.timeout
        for j in range(3):
            i = 3 * leg + j
            tau = sensors.tau[leg, j]
            qd = sensors.qd[leg, j]
            if tau == 0.0:
                spring = acting[KP, i] * (acting[Q_DES, i] - sensors.q[leg, j])
                damper = acting[KD, i] * (acting[QD_DES, i] - qd)
                asked = heat.stiffening[i] * (spring + damper) + acting[TAU_FF, i]
                tau = delivered_torque(bodies, leg, j, asked, qd)
            # A NaN would blind the guard for good.
            heat.tau[leg, j] = tau if heard and math.isfinite(tau) else 0.0
    heat_windings(bodies, heat.tau, dt, heat.temperature)
