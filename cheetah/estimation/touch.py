"""Which feet are planted, for a controller that has no plan of its steps."""

from cheetah.control.leg_controller import LegData
from cheetah.dynamics.equations import Dynamics
from cheetah.estimation.contact import ContactState
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.estimate import Estimator, StateEstimate
from cheetah.jit import Array, Record, kernel, shape, stage
from cheetah.records import Sensors

__all__ = ["TouchEstimator"]

_MID_STANCE = 0.5  # the phase at which ContactEstimator trusts a foot most
_PRESSED = 0.1  # of the way from a pad's lowest reading to its highest
_WORKING = 0.6  # of its highest reading: the range of a pad that has been in the air and loaded
_PAD_MEMORY = 60.0  # × the robot's time_scale, while the leg moves


class _Pads(Record):
    """The range of each foot's pad, whose zero and unit are not known."""

    forgetting: float  # share of its range that a tick takes from each end
    low: Array = shape(4)
    high: Array = shape(4)


class TouchEstimator(Estimator):
    """Takes a foot to be in stance while it measures contact. It runs before ContactEstimator.

    A foot's pad decides, once it has shown that it works. Otherwise the leg's torque does.
    """

    def __init__(self, container: StateEstimatorContainer) -> None:
        self._contact = container.contact.state
        self._dynamics = container.model.dynamics
        self._pads = _Pads()
        self._pads.forgetting = self._contact.dt / (_PAD_MEMORY * container.model.robot.time_scale)
        self._pads.low[:] = float("inf")

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        _detect_stance(sensors, self._dynamics, self._pads, self._contact)


@stage
def _detect_stance(sensors: Sensors, d: Dynamics, pads: _Pads, contact: ContactState) -> None:
    for leg in range(4):
        reading = sensors.foot_force[leg]
        _follow_range(pads, leg, reading, abs(d.foot_velocity[leg, 2]) > contact.still_speed)
        span = pads.high[leg] - pads.low[leg]
        if span > _WORKING * abs(pads.high[leg]):
            down = reading > pads.low[leg] + _PRESSED * span
            contact.landed[leg] = down
        elif contact.phase[leg] > 0.0:
            down = contact.force[leg, 2] > contact.threshold
        else:
            down = contact.touching[leg] != 0
        contact.phase[leg] = _MID_STANCE * down


@kernel
def _follow_range(pads: _Pads, leg: int, reading: float, moving: bool) -> None:
    """A pad drifts, so its range shrinks while the robot walks, and each step renews it."""
    pads.low[leg] = min(pads.low[leg], reading)
    pads.high[leg] = max(pads.high[leg], reading)
    if moving:
        shrinking = pads.forgetting * (pads.high[leg] - pads.low[leg])
        pads.low[leg] += shrinking
        pads.high[leg] -= shrinking
