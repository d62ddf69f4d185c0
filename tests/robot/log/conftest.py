import pytest

from sim.engine.run import simulate

TROT = {
    "duration": 2,
    "events": [
        {"at": 0, "set": {"control_mode": 4, "gait": "trot"}, "velocity": [0.6, 0, 0.4]},
        {"at": 1, "set": {"swing_height": 0.08, "simulation_speed": 2}},
    ],
}


@pytest.fixture(scope="session")
def trot(tmp_path_factory):
    """A log of two seconds' trot, and the trace of the same run."""
    path = tmp_path_factory.mktemp("logs") / "trot.lcmlog"
    return path, simulate(TROT, path)
