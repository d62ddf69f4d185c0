"""`identify` against a simulator's truth, and against a real Go2."""

import gzip
import json

import numpy as np
import pytest
from click.testing import CliRunner

from cheetah import load_robot
from robot.bringup.identify import motion
from robot.bringup.identify.actuators import Actuators
from robot.cli.main import main
from sim.engine.run import simulate
from sim.physics.true_robot import load_true_robot
from sim.scenario.format import make_scenario
from tests.cheetah.model.test_real_go2 import torque_errors
from tests.reference import shared_file

HEADER = "t," + ",".join(f"{name}{j}" for name in ("q", "q_des") for j in range(12))


def identify(folder, *arguments):
    outputs = "-o", folder / "found.yaml", "--json", folder / "found.json"
    return CliRunner().invoke(main, ["identify", *map(str, (*arguments, *outputs))])


def results(folder):
    return json.loads((folder / "found.json").read_text())


@pytest.mark.parametrize(
    ("robot", "like"),
    [("go2", "healthy"), pytest.param("go1", "worn", marks=pytest.mark.heavy)],
)
def test_it_finds_a_simulated_robots_values(robot, like, tmp_path):
    scenario = make_scenario(
        {
            "robot": robot,
            "condition": {"like": like, "rotor_inertia": 2, "friction": 0.5, "latency": 0.01},
            "controller": f"{motion.__file__}:Excitation",
            "duration": 25,
            "events": [{"set": {"go_home": True}}],
        }
    )
    trace = simulate(scenario, tmp_path / "stand.lcmlog")
    assert not trace["estop"].any() and not trace["self_contact"].any()
    assert identify(tmp_path, tmp_path / "stand.lcmlog").exit_code == 0
    true = Actuators.of(load_true_robot(scenario, load_robot(robot)))
    found = Actuators.of(load_robot(tmp_path / "found.yaml"))
    assert found.inertia == pytest.approx(true.inertia, rel=0.15)
    assert found.friction == pytest.approx(true.friction, rel=0.15)
    assert results(tmp_path)["delay"] == pytest.approx(0.01, rel=0.15)


def test_it_explains_a_real_go2s_knees(tmp_path):
    urdf = shared_file("urdf/go2.urdf")
    recording = shared_file("recordings/go2_hanging.csv.gz")
    assert identify(tmp_path, recording, "--robot", urdf, "--kp", 20, "--kd", 0.5).exit_code == 0
    _, error = torque_errors(load_robot(tmp_path / "found.yaml"))
    assert error[2] < 0.4
    found = results(tmp_path)
    assert found["delay"] == pytest.approx(0.004, abs=0.001)
    assert found["joints"]["FL_abad"]["rotor_inertia_error"] is None


def test_a_robot_that_walks_is_left_alone(tmp_path):
    done = identify(tmp_path, shared_file("recordings/go2_walking.csv.gz"), "--robot", "go2")
    assert done.exit_code == 1 and not (tmp_path / "found.yaml").exists()


def still(rows=600, step=0.005):
    pose = ",".join(map(str, np.tile([0, -0.8, 1.6], 8)))
    return "\r\n".join([f"\ufeff{HEADER}", *(f"{i * step},{pose}" for i in range(rows))]).encode()


@pytest.mark.parametrize(
    ("content", "gains", "message"),
    [
        (still(), False, "--kp and --kd"),
        (gzip.compress(still()), True, "no joint could be fitted"),
        (gzip.compress(still())[:-20], True, "cannot be unpacked"),
        (still(20), True, "less than 2 s"),
        (still(step=0.1), True, "every 20 ms"),
        (still(step=0), True, "times increase"),
        (still().replace(b"q7,", b"x,"), True, "lacks the column q7"),
    ],
    ids=range(7),
)
def test_what_cannot_be_fitted_is_explained(content, gains, message, tmp_path):
    (tmp_path / "given.csv").write_bytes(content)
    options = ["--robot", "go2", *gains * ["--kp", 20, "--kd", 0.5]]
    done = identify(tmp_path, tmp_path / "given.csv", *options)
    assert done.exit_code and message in done.output and not (tmp_path / "found.yaml").exists()
