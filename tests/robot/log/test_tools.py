import collections
import csv
import json

import lcm
import numpy as np
import pytest
import scipy.io
from click.testing import CliRunner

import lcm_types
from cheetah.dynamics.actuator import delivered_torque
from cheetah.jit import stage
from cheetah.model.multibody import Multibody
from cheetah.model.robot import load_robot
from robot.cli.main import main
from robot.log.analysis.energy import envelope
from robot.log.analysis.motion import motion_of
from robot.log.analysis.plots import COLOURS, PLOTS, Series, draw
from robot.log.read import tables
from robot.log.read.reader import Log
from robot.log.write.recorder import Recorder
from tests.robot.log.loops import Loop


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch, tmp_path):
    monkeypatch.setattr(tables, "_BLOCK", 2**20)
    monkeypatch.chdir(tmp_path)


def tool(*arguments, status=0):
    result = CliRunner().invoke(main, ["log", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def read_csv(path):
    with path.open(newline="") as file:
        names, *rows = csv.reader(file)
    return dict(zip(names, np.array(rows, float).T, strict=True))


@pytest.fixture
def original(tmp_path):
    """A second of the original's channels, by LCM's own writer: yawed 90°, going along y."""
    log = lcm.EventLog(str(path := tmp_path / "lcmlog-2019-01-01.00"), "w")
    for tick in range(500):
        legs, estimate = lcm_types.leg_control_data_lcmt(), lcm_types.state_estimator_lcmt()
        legs.q, legs.qd, legs.tau_est = [0, -0.8, 1.6] * 4, [tick / 100] * 12, list(range(12))
        estimate.p, estimate.vWorld, estimate.quat = (
            (0, tick / 500, 0.3),
            (0, 1, 0),
            (0.5**0.5, 0, 0, 0.5**0.5),
        )
        log.write_event(10**15 + 2000 * tick, "leg_control_data", legs.encode())
        if tick % 2 == 0:
            log.write_event(10**15 + 2000 * tick, "state_estimator", estimate.encode())
            log.write_event(10**15 + 2000 * tick, "someone's", b"unknown")
    log.close()
    return path


def test_info(trot, tmp_path):
    said = tool("info", trot[0], "--json", "info.json")
    assert "MITController on mini-cheetah" in said and "1,001 of 2 ms" in said
    assert "0.998 s    Set swing_height = 0.08" in said and "In mode 4 Locomotion" in said
    assert json.loads((tmp_path / "info.json").read_text())["runs"][0]["ticks"] == 1001


def test_csv_has_the_traces_numbers_exactly(trot, tmp_path):
    tool("export", trot[0], "--out", "run.CSV")
    table, trace = read_csv(tmp_path / "run.CSV"), trot[1]
    np.testing.assert_allclose(table["t"], trace["t"], atol=1e-12)
    pairs = {"true.position.y": "y", "true.qd.HR.hip": "qd7", "report.rpy.yaw": "est_yaw"}
    for ours, theirs in pairs.items():
        np.testing.assert_array_equal(table[ours], trace[theirs])


def test_scipy_reads_the_matlab_file(trot, tmp_path):
    tool("export", trot[0], "--out", "run.mat", "--from", 0.5)
    file, trace = scipy.io.loadmat(tmp_path / "run.mat"), trot[1][250:]
    assert file["t"].shape == (751, 1) and file["report_swing_path"].shape == (751, 4, 3, 3)
    np.testing.assert_array_equal(file["true_qd"][:, 2, 1], trace["qd7"])
    np.testing.assert_array_equal(file["report_control_mode"][:, 0], trace["control_mode"])
    assert json.loads(file["header"][0])["robot"]["name"] == "mini-cheetah"


def test_mcap_reads_its_file(trot, tmp_path):
    reading = pytest.importorskip("mcap.reader")
    tool("export", trot[0], "--out", "run.mcap")
    topics = collections.defaultdict(list)
    with (tmp_path / "run.mcap").open("rb") as file:
        reader = reading.make_reader(file, validate_crcs=True)
        for schema, channel, message in reader.iter_messages():
            topics[channel.topic].append((message.log_time, content := json.loads(message.data)))
            assert json.loads(schema.data)["properties"].keys() == content.keys()
        assert "header" in next(reader.iter_metadata()).metadata
    assert set(topics) == {"/true", "/sensors", "/operator", "/command", "/report"}
    assert set(np.diff([time for time, _ in topics["/true"]])) == {2_000_000}
    assert [content["qd"][2][1] for _, content in topics["/true"]] == trot[1]["qd7"].tolist()


def test_a_controllers_signals_are_nan_until_it_records_them(tmp_path):
    Loop(Recorder.to_file(tmp_path / "log")).run(80).recorder.close()
    tool("export", "log", "-o", "run.csv", "--only", "signal,command.q_des")
    table = read_csv(tmp_path / "run.csv")
    assert len(table) == 1 + 12 + 3 and np.isnan(table["signal.bend"][:50]).all()
    np.testing.assert_array_equal(table["signal.bend"][50:], -table["command.q_des.FR.hip"][50:])
    assert table["signal.a, pair[1]"][-1] == 2


def test_the_originals_channels_open_everywhere(original, tmp_path):
    lines = [line.split() for line in tool("info", original).splitlines()]
    assert ["state_estimator", "state_estimator_lcmt", "250", "250.0"] in lines
    assert ["someone's", "unknown", "250", "250.0"] in lines
    for name in ["old.csv", "old.mat"] * 2:  # each takes the place of its own earlier output
        tool("export", original, "-o", name)
    assert read_csv(tmp_path / "old-leg_control_data.csv")["tau_est.7"].tolist() == [7] * 500
    y = scipy.io.loadmat(tmp_path / "old.mat")["state_estimator_p"][:, 1]
    np.testing.assert_allclose(y, np.arange(250) / 250, rtol=1e-6)
    run = Log(original).recording()
    np.testing.assert_allclose(motion_of(run.read(), run.robot).twist, [[1, 0, 0]] * 500, atol=1e-6)
    tool("plot", original, "-o", "old.svg", "--robot", "cheetah-3")
    assert (tmp_path / "old.svg").stat().st_size > 10_000


def test_two_runs_are_drawn_with_what_the_trace_has(trot, tmp_path):
    run, trace = Log(trot[0]).recording(), trot[1]
    series = [Series.of(run, "_$a", COLOURS[0], None, None), Series.of(run, "b", COLOURS[1], 1, 2)]
    figure = draw(series, list(PLOTS), tmp_path / "both.pdf")
    first, command, second, _ = figure.subfigs[0].axes[0].lines
    forward = trace["vx"] * np.cos(trace["yaw"]) + trace["vy"] * np.sin(trace["yaw"])
    np.testing.assert_allclose(first.get_ydata(), forward, atol=1e-12)
    np.testing.assert_allclose(second.get_ydata(), forward[500:], atol=1e-12)
    np.testing.assert_allclose(series[0].motion.twist[:, 2], trace["wz"], atol=1e-12)
    assert set(command.get_ydata()) == {0.6}
    assert (tmp_path / "both.pdf").read_bytes().startswith(b"%PDF")


def test_without_truth_the_torque_is_the_boards_law(trot):
    run = Log(trot[0]).recording()
    fields = run.read()
    blind = motion_of({k: v for k, v in fields.items() if "true." not in k}, run.robot)
    assert not blind.is_true
    assert np.corrcoef(blind.tau[:-1].ravel(), fields["true.tau"][1:].ravel())[0, 1] > 0.95


@stage
def _knee_torque(bodies: Multibody, request: float, qd: float) -> float:
    return delivered_torque(bodies, 0, 2, request, qd)


def test_the_envelope_is_the_simulators():
    robot, rates = load_robot("m"), np.linspace(-60, 60, 41)
    reached = [[_knee_torque(robot.bodies, request, qd) for qd in rates] for request in (-1e3, 1e3)]
    np.testing.assert_allclose(envelope(robot, 0, 2, rates), reached)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("info nothing", "no such log file"),
        ("info empty", "no whole event"),
        ("info log --json log", "overwrite an input"),
        ("export log -o old.xls", ".csv, .mat or .mcap"),
        ("export log -o no/old.csv", "no folder"),
        ("export log -o old.csv --from 9", "ends at 2 s"),
        ("export log -o old.csv --to nan", "finite"),
        ("export log -o old.csv --only true.postion", "Did you mean 'true.position'"),
        ("export log -o old.csv --run 0", "runs 1 to 1"),
        ("plot log -o old.csv", ".png, .pdf or .svg"),
        ("plot log --from 1 --to 0", "nothing to plot"),
        ("plot log --robot 3", "leave out --robot"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(trot, tmp_path, arguments, message):
    (tmp_path / "log").symlink_to(trot[0])
    (tmp_path / "empty").touch()
    (tmp_path / "old.csv").write_text("t,true.q")
    assert message in tool(*arguments.split(), status=2)
    assert (tmp_path / "old.csv").read_text() == "t,true.q" and len(list(tmp_path.iterdir())) == 3
