import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.image import imread

from cheetah import InputError
from robot import read_log
from robot.cli.main import main
from robot.log.analysis.plots import COLOURS, Series, draw
from robot.log.read.reader import Log
from sim import simulate
from tests.reference import shared_file
from tests.sim.library.test_simulator import Hold
from tests.test_docs import block


@pytest.fixture
def command(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def command(*words, status=0):
        result = CliRunner().invoke(main, ["log", *map(str, words)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return command


def table(name="estimate.csv"):
    return np.genfromtxt(name, delimiter=",", names=True)


def as_csv(path, groups=("gyro_", "accel_", "q", "tau", "true_pos_"), rows=slice(None)):
    """Return the lines of a recording with some of a log's readings."""
    log = read_log(path)
    fields = {"gyro_": "sensors.omega_body", "accel_": "sensors.accel_body"}
    fields |= {"true_pos_": "true.position", "quat_": "sensors.quat"}
    columns = {"t": log["t"]}
    for start in groups:
        values = log[fields.get(start, f"sensors.{start}")].reshape(len(log["t"]), -1)
        ends = {3: "xyz", 4: "wxyz", 12: range(12)}[values.shape[1]]
        columns |= {f"{start}{end}": each for end, each in zip(ends, values.T, strict=True)}
    numbers = np.column_stack(list(columns.values()))[rows].tolist()
    return [",".join(columns), *(",".join(map(repr, row)) for row in numbers)]


def test_the_reader_gives_the_numbers_of_the_trace(trot):
    path, trace = trot
    log = read_log(path, ["true", "report.position"], 0.5, 1)
    assert log["t"] == pytest.approx(trace["t"][250:501]) and "sensors.q" not in log
    assert log["true.q"][:, 1, 2].tolist() == trace["q5"][250:501].tolist()
    assert log["report.position"][:, 0].tolist() == trace["est_x"][250:501].tolist()
    assert log.robot.name == "mini-cheetah" and log.parameters["gait"] == "trot"
    assert any("swing_height" in text for _, text in log.notes)
    with pytest.raises(InputError, match=r"Did you mean 'report\.position'"):
        read_log(path, "report.positon")
    with pytest.raises(InputError, match="from 0 to 2 s"):
        read_log(path, start=3)


def test_a_logs_estimate_follows_its_truth_and_the_errors_are_reported(command, trot):
    path, trace = trot
    assert "The true distance" in command("estimate", path, "--json", "figures.json")
    rows = table()
    error = np.hypot(rows["est_x"] - trace["x"], rows["est_y"] - trace["y"])
    figures = json.loads(Path("figures.json").read_text())
    assert figures["end_error"] == pytest.approx(error[-1], abs=0.002) and error.max() < 0.08
    assert np.mean((rows["contact0"] > 0.5) == trace["contact0"]) > 0.8
    assert imread("estimate.png").std() > 0.02


def test_the_users_estimator_runs_in_place_of_ours(command, trot, tmp_path):
    code = block("docs/start/tutorials.md", "python", "class WalkByOdometry")
    (tmp_path / "mine.py").write_text(code.replace("+= self.dt * est", "+= 2 * self.dt * est"))
    command("estimate", trot[0], "--controller", "mine.py:WalkByOdometry")
    assert table()["est_x"][-1] == pytest.approx(2 * trot[1]["x"][-1], rel=0.15)


@pytest.mark.parametrize(
    ("groups", "rows", "derived"),
    [
        (("gyro_", "accel_", "q", "tau", "true_pos_"), slice(None), "the attitude"),
        (("quat_", "q", "qd", "tau"), np.arange(1001) % 7 != 3, "interpolation; the angular"),
    ],
)
def test_what_a_recording_lacks_is_derived(command, trot, tmp_path, groups, rows, derived):
    (tmp_path / "a.csv").write_text("\n".join(as_csv(trot[0], groups, rows)))
    assert derived in command("estimate", "a.csv", "--robot", "m")
    last, true = table()[-1], trot[1][-1]
    assert [last["est_x"], last["est_y"]] == pytest.approx([true["x"], true["y"]], abs=0.15)
    assert last["est_yaw"] == pytest.approx(true["yaw"], abs=0.03)


def test_a_recording_reads_alike_however_it_was_saved(trot, tmp_path):
    header, *rows = as_csv(trot[0], rows=slice(9))
    clean = "\n".join([header, *rows])
    european = clean.replace(",", ";").replace(".", ",").upper()
    variants = [
        clean.encode(),
        gzip.compress(clean.encode()),
        f"Trot, 2 May\n\n{european}\n;;;\n".replace("\n", "\r\n").encode("utf-8-sig"),
        clean.replace(",", "\t").encode("utf-16"),
        "\n".join([f"remark,{header}", *(f'"a, b",{row}' for row in rows)]).encode(),
    ]
    expected = read_log(trot[0], end=0.016)
    for content in variants:
        (tmp_path / "a.csv").write_bytes(content)
        found = read_log(tmp_path / "a.csv")
        assert len(found) == 6 and all((found[name] == expected[name]).all() for name in found)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace(",q7,", ",hip,"), "lacks the column q7"),
        (lambda text: text.replace("gyro", "spin"), "has no IMU"),
        (lambda text: text.replace("tau", "amps"), "nothing that shows contact"),
        (lambda text: text.replace("\n0.004,", "\n#N/A,"), "line 4, column t: got '#N/A'"),
        (lambda text: text.replace("\n0.004,", "\n0.001,"), "line 4: t goes back"),
        (lambda text: text.replace("\n0.00", "\n"), "with t in s"),
        (lambda text: text[:-200], "line 6, column"),
        (lambda text: "hello", "is not an LCM log, nor a CSV"),
    ],
)
def test_a_bad_recording_is_refused_with_the_cause(command, trot, tmp_path, change, cause):
    (tmp_path / "a.csv").write_text(change("\n".join(as_csv(trot[0], rows=slice(5)))))
    assert cause in command("estimate", "a.csv", "--robot", "m", status=2)
    assert not (tmp_path / "estimate.csv").exists()


def test_a_recording_needs_its_robot_and_is_never_overwritten(command, trot, tmp_path):
    (tmp_path / "a.csv").write_text("\n".join(as_csv(trot[0], rows=slice(5))))
    assert "Add --robot" in command("estimate", "a.csv", status=2)
    assert "overwrite an input" in command("estimate", "a.csv", "-o", "a.csv", status=2)


def test_a_go1s_square_agrees_with_motion_capture(command):
    command("estimate", shared_file("recordings/go1_square.csv.gz"), "--robot", "go1")
    rows = table()
    rows = rows[np.searchsorted(rows["t"], [2, 8, 12, 16, 21])]
    x, y, z = (rows[f"est_{axis}"][1:] - rows[f"est_{axis}"][0] for axis in "xyz")
    assert np.hypot(x, y)[:3] == pytest.approx([2.78, 4.09, 2.99], rel=0.03)
    assert np.hypot(x, y)[3] == pytest.approx(0.19, abs=0.12)
    assert z == pytest.approx([0.042, 0.045, 0.029, 0.025], abs=0.05)


def test_a_recorded_signal_is_plotted(command, tmp_path):
    simulate(controller=Hold, duration=0.1, log=tmp_path / "a.lcmlog")
    series = Series.of(Log("a.lcmlog").recording(), "a", COLOURS[0], None, None)
    late, height = draw([series], [], tmp_path / "b.png", ["late", "true.position.z"]).axes
    assert [line.get_ydata()[-1] for line in late.lines] == pytest.approx([0.1, 1, 2, 3, 4, 5])
    assert len(height.lines) == 1
    assert "Drawn" in command("plot", "a.lcmlog", "--signal", "signal.late")
    assert "signal.late" in command("plot", "a.lcmlog", "--signal", "signal.lat", status=2)
