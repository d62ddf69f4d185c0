"""Which feet are planted, for a controller that has no plan of its steps."""

from cheetah.control.leg_controller import LegData
from cheetah.estimation.contact import ContactState
from cheetah.estimation.estimate import Estimator, StateEstimate
from cheetah.records import Sensors

_MID_STANCE = 0.5  # the phase at which ContactEstimator trusts a foot most


class TouchEstimator(Estimator):
    """Takes a foot to be in stance while it feels the ground. It runs before ContactEstimator."""

    def __init__(self, contact: ContactState) -> None:
        self._contact, self._phase, self._load = contact, contact.phase, contact.force[:, 2]

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        self._phase[:] = _MID_STANCE * (self._load > self._contact.threshold)
