import numpy as np
import pytest

from cheetah.files.errors import InputError
from cheetah.records import Operator, Sensors
from robot import RobotRunner
from sim.engine.run import simulate
from user.mcspi_controller import MiniCheetahSpiController


@pytest.fixture
def bench():
    runner, sensors = RobotRunner(MiniCheetahSpiController, "mini-cheetah"), Sensors()
    sensors.quat, sensors.accel_body = (1, 0, 0, 0), (0, 0, 9.81)
    sensors.q = runner.robot.stand_pose
    return runner, sensors


def test_it_starts_limp(bench):
    runner, sensors = bench
    sent = runner.step(sensors)
    assert not (sent.kp.any() or sent.kd.any() or sent.tau_ff.any())


def test_only_an_enabled_joint_is_driven_and_its_target_moves_at_the_rate(bench):
    runner, sensors = bench
    runner.set_parameters({"joint_enable": [i == 4 for i in range(12)], "joint_target": [0] * 12})
    path = np.array([runner.step(sensors).q_des[1, 1] for _ in range(600)])
    assert np.flatnonzero(runner.commands.kp).tolist() == [4]
    assert np.abs(np.diff(path, prepend=sensors.q[1, 1])).max() == pytest.approx(0.002)
    assert path[-1] == 0


@pytest.mark.parametrize("pause", [{"joint_enable": [0] * 12}, {"joint_kp": [0] * 12}, "estop"])
def test_after_a_pause_it_starts_from_where_the_joint_is(bench, pause):
    runner, sensors = bench
    driving = {"joint_enable": [1] * 12, "joint_kp": [5] * 12, "control_mode": 0}
    runner.set_parameters(driving)
    runner.step(sensors)
    operator = Operator()
    operator.estop = pause == "estop"
    runner.set_parameters({} if operator.estop else pause)
    runner.step(sensors, operator)
    sensors.q += 0.3
    runner.set_parameters(driving)
    sent = runner.step(sensors)
    assert sent.kp.all() and np.abs(sent.q_des - sensors.q).max() < 0.00201


@pytest.mark.parametrize(
    "edit", [{"joint_kp": [-1] * 12}, {"joint_kd": [1] * 11}, {"joint_target": [7] * 12}]
)
def test_bad_values_are_refused(bench, edit):
    with pytest.raises(InputError, match=next(iter(edit))):
        bench[0].set_parameters(edit)


def test_a_simulated_knee_reaches_its_target():
    edit = {"joint_enable": [1] * 12, "joint_target": [0, -0.8, 1.0] * 4, "joint_rate": 3}
    scenario = {"controller": "mcspi", "start": {"pose": "back"}, "duration": 3}
    trace = simulate(scenario | {"events": [{"set": edit}]})
    assert trace["q2"][-1] == pytest.approx(1.0, abs=0.05)
