"""How far each foot can be trusted to be planted."""

from cheetah.control.leg_controller import LegData
from cheetah.estimation.estimate import Estimator, StateEstimate
from cheetah.jit import Array, Record, shape, stage
from cheetah.records import Sensors

_TRUST_WINDOW = 0.2  # the part of a stance, at each end, over which trust rises and falls


class ContactState(Record):
    """What the controller plans for each foot."""

    phase: Array = shape(4)  # progress through stance, from 0 to 1; 0 in swing


class ContactEstimator(Estimator):
    """Trusts a foot in the middle of its planned stance. Until told, it trusts all four."""

    def __init__(self) -> None:
        self.state = ContactState()
        self.state.phase[:] = 0.5

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        _estimate_contact(self.state, estimate)


@stage
def _estimate_contact(state: ContactState, estimate: StateEstimate) -> None:
    for leg in range(4):
        edge = min(state.phase[leg], 1.0 - state.phase[leg])
        estimate.contact[leg] = min(max(edge / _TRUST_WINDOW, 0.0), 1.0)
