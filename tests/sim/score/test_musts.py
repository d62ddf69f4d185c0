"""The least that the default controller must do, on every trial of the scorecard."""

import pytest

from sim.score.card import TESTS

HEALTHY = {"trot": 3.6, "flying_trot": 4.1, "latency": 25, "rotor_inertia": 3, "strength": 0.55}
WORN = {"trot": 3.1, "kick_sideways": 2.0, "step": 12}
CASES = [("healthy", *each) for each in HEALTHY.items()] + [("worn", *c) for c in WORN.items()]


@pytest.mark.heavy
@pytest.mark.parametrize("physics", ["native", "mujoco"])
@pytest.mark.parametrize(("condition", "test", "value"), CASES)
def test_it_passes(condition, test, value, physics):
    shared = {"condition": condition, "physics": physics}
    assert None not in [trial(shared) for trial in TESTS[test].trials(value)]
