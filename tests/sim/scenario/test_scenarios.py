"""What a scenario's keys mean, and what a trace holds."""

import math

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from cheetah import InputError
from cheetah.files.shipped import find_file
from sim.engine.run import run_scenario, simulate
from sim.scenario.format import load_scenario, make_scenario

WALK = {"at": 0, "set": {"control_mode": 4}}
FAULTS = ["imu_nan", "imu_silent", "bus_silent", "bus_corrupt"]
FAULTS += ["controller_stall", "controller_exception"]

# Shows `mark` and the commanded speed as its mode, which is in the trace on every link.
PROBE = """
from robot import RobotController

class Probe(RobotController):
    class Parameters(RobotController.Parameters):
        mark: int = 0
        torque: float = 0.0

    def initialize(self):
        self.notify(f"initialized with {self.parameters.mark}")

    def run(self):
        self.active_mode = self.parameters.mark + round(1000 * self.operator.velocity[0])
        self.legs.command.tau_ff = self.parameters.torque
"""


@pytest.fixture
def probe(tmp_path, compiled):
    """Run Probe from a scenario that is in another folder than we are."""
    (tmp_path / "probe.py").write_text(PROBE)

    def run(*events, **keys):
        content = {"controller": "probe.py:Probe", "duration": 0.02, "events": events} | keys
        return simulate(make_scenario(content, tmp_path / "scenario.yaml"))

    return run


def columns(trace, *names):
    return np.column_stack([trace[name] for name in names])


def test_an_empty_scenario_stands_at_rest_for_ten_seconds():
    trace = simulate({})
    np.testing.assert_allclose(trace["t"], 0.002 * np.arange(5001))
    assert trace["z"][0] == pytest.approx(0.29, abs=1e-6) and trace["vz"][0] == 0
    assert abs(columns(trace, "x", "y", "z") - (0, 0, 0.29)).max() < 0.01
    assert columns(trace, *(f"contact{leg}" for leg in range(4)))[10:].all()
    assert not trace["trunk_contact"].any() and (trace["control_mode"] == 1).all()


@pytest.mark.parametrize("link", ["direct", "shared-memory"])
def test_events_apply_on_the_first_tick_at_or_after_their_time_in_file_order(probe, link, capsys):
    times = {5: 0.014, 2: 0.004, 3: 0.0031, 1: 0, 4: 0.0081, 6: 99}
    trace = probe(*({"at": at, "set": {"mark": mark}} for mark, at in times.items()), link=link)
    assert trace["control_mode"].tolist() == [1, 1, 3, 3, 3, 4, 4, 5, 5, 5, 5]
    assert "initialized with 1" in capsys.readouterr().err


def test_a_ramp_is_linear_from_the_command_in_force(probe):
    trace = probe(
        {"at": 0, "velocity": [1, 0, 0], "ramp": 0.01},
        {"at": 0.006, "velocity": [0, 0, 0], "ramp": 0.006},
        {"at": 0.018, "velocity": [2, 0, 0]},
    )
    assert trace["control_mode"].tolist() == [0, 200, 400, 600, 400, 200, 0, 0, 0, 2000, 2000]


def test_events_override_parameter_files_and_later_files_earlier_ones(probe, tmp_path):
    (tmp_path / "a.yaml").write_text("mark: 1\ncontroller_dt: 0.004")
    (tmp_path / "b.yaml").write_text("mark: 2")
    trace = probe(parameter_files=["a.yaml", "b.yaml"])
    assert trace["control_mode"].tolist() == [2] * 6
    assert probe({"set": {"mark": 3}}, parameter_files=["a.yaml"])["control_mode"][0] == 3


def test_a_path_in_set_is_relative_to_the_scenario(tmp_path):
    gait = "gaits: {slow: {period: 0.4, duty: 0.5, touchdown: [0, 0.5, 0.5, 0]}}"
    (tmp_path / "mine.yaml").write_text(gait)
    content = {"duration": 2, "events": [WALK, {"set": {"gait_file": "mine.yaml", "gait": "slow"}}]}
    trace = simulate(make_scenario(content, tmp_path / "scenario.yaml"))[200:]
    lift = trace["q2"] - trace["q2"].mean()
    assert np.corrcoef(lift[:-200], lift[200:])[0, 1] > 0.9


def test_delay_holds_commands_back(probe):
    first = [
        probe({"set": {"torque": 1}}, delay=delay)["tau0"].nonzero()[0][0] for delay in (0, 0.006)
    ]
    assert first[1] - first[0] == 3


def test_a_kick_is_in_body_axes_and_the_trace_in_world_axes():
    start = {"yaw": math.pi / 2, "position": [3, -4]}
    trace = simulate({"duration": 0.2, "start": start, "events": [{"at": 0.1, "kick": [0, 1, 0]}]})
    assert columns(trace, "x", "y")[0].tolist() == [3, -4]
    np.testing.assert_allclose(np.diff(columns(trace, "vx", "vy"), axis=0)[49], [-1, 0], atol=0.02)
    assert not trace["estop"].any()


def test_rates_in_the_trace_are_those_of_its_poses():
    trace = simulate({"duration": 3, "events": [WALK, {"velocity": [0.5, 0, 2]}]})
    assert -math.pi < trace["yaw"].min() < -3 and 3 < trace["yaw"].max() <= math.pi
    turn = Rotation.from_euler("xyz", columns(trace, "roll", "pitch", "yaw"))
    steps = {
        ("wx", "wy", "wz"): (turn[1:] * turn[:-1].inv()).as_rotvec(),
        ("vx", "vy", "vz"): np.diff(columns(trace, "x", "y", "z"), axis=0),
    }
    for names, step in steps.items():
        rates = columns(trace, *names)
        assert abs(step / 0.002 - (rates[1:] + rates[:-1]) / 2).mean() < 0.02
    assert abs(trace["est_z"] - trace["z"])[100:].mean() < 0.01


@pytest.mark.parametrize("pose", ["lying", "back", "side", "drop"])
def test_the_trace_runs_to_its_duration_from_any_pose(pose):
    trace = simulate({"duration": 1.5, "start": {"pose": pose}})
    assert trace["t"][-1] == 1.5 and np.isfinite(trace.view(float)).all()
    assert trace["z"][-1] < 0.25 and not trace["control_mode"].any()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_damps_the_legs_until_it_is_over_and_released(fault):
    release = {"at": 0.4, "set": {"control_mode": 0}}
    brief = simulate(
        {"duration": 0.5, "events": [{"at": 0.1, "fault": fault, "for": 0.1}, release]}
    )
    stopped = brief["t"][brief["estop"] == 1]
    assert 0.1 <= stopped[0] <= 0.12 and stopped[-1] == pytest.approx(0.398)
    assert np.diff(stopped).max() < 0.003 and np.isfinite(brief.view(float)).all()
    assert (brief["tau2"] * brief["qd2"])[100:190].max() < 0
    endless = simulate({"duration": 0.5, "events": [{"at": 0.1, "fault": fault}, release]})
    assert endless["estop"][60:].all()


@pytest.mark.parametrize("fault", ["imu_silent", "bus_silent"])
def test_a_sensor_that_never_spoke_is_not_believed(fault):
    assert simulate({"duration": 0.02, "events": [{"fault": fault}]})["estop"].all()


def test_a_trace_is_the_same_bytes_in_every_run_and_on_both_links(tmp_path, compiled):
    events = [WALK, {"at": 0.1, "velocity": [0.7, 0.1, 0.3], "ramp": 0.5}]
    events += [{"at": 0.6, "kick": [0, 0.3, 0]}, {"at": 0.7, "set": {"gait": "walk"}}]
    events += [{"at": 0.8, "set": {"swing_height": 0.07, "vectornav_imu_gyro_noise": 0.01}}]
    for index, fault in enumerate(FAULTS):
        at = 1.5 + 0.2 * index
        events += [{"at": at, "fault": fault, "for": 0.03}, WALK | {"at": at + 0.06}]
        events += [{"at": at + 0.05, "set": {"control_mode": 0}}]

    def trace(**keys):
        content = {"duration": 3, "delay": 0.003, "payload": 1, "events": events} | keys
        (tmp_path / "s.yaml").write_text(yaml.safe_dump(content))
        run_scenario(load_scenario(tmp_path / "s.yaml"), tmp_path / "t.csv")
        return (tmp_path / "t.csv").read_bytes()

    first = trace()
    assert first == trace() == trace(link="shared-memory") != trace(seed=1)
    trunk = "x,y,z,roll,pitch,yaw,vx,vy,vz,wx,wy,wz"
    header = f"t,{trunk},est_{trunk.replace(',', ',est_')},control_mode,estop,q0,"
    assert first.decode().startswith(header) and first.count(b"\n") == 1 + 1501


def test_a_slip_in_a_robot_files_parameters_is_pointed_out(tmp_path, capsys):
    robot = find_file("robot", "mini-cheetah").read_text()
    robot = robot.replace("parameters:", "parameters:\n  swing_hieght: 0.1")
    (tmp_path / "r.yaml").write_text(robot)
    simulate({"robot": str(tmp_path / "r.yaml"), "duration": 0.01})
    assert "ignored 'swing_hieght'. Did you mean 'swing_height'?" in capsys.readouterr().err


def test_a_controller_may_not_take_a_simulator_parameters_name(probe, tmp_path):
    (tmp_path / "probe.py").write_text(PROBE.replace("mark", "dynamics_dt"))
    with pytest.raises(InputError, match="dynamics_dt is a simulator parameter"):
        probe()
