"""Each command's outputs replace their own kind, and no other."""

import io
import itertools
import json
import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cheetah import InputError
from robot.cli.main import main as robot_main
from robot.parameter_files import save_parameter_file
from sim import simulate
from sim.cli.main import main as sim_main
from sim.engine.run import run_scenario
from sim.recording.summary import Summary
from sim.recording.trace import COLUMNS
from sim.scenario.format import make_scenario

FILES = {
    "s.yaml": "controller: trajectory\nduration: 0.02\nterrain: ground.yaml\n"
    "parameter_files: [mine.yaml]",
    "ground.yaml": "hill: {type: mesh, grid: 2, left_corner_loc: [-1, -1, 0], "
    "heightmap_file_name: heights.csv}",
    "heights.csv": "0,0\n0,0.01\n",
    "mine.yaml": "trajectory_file: kick.csv",
    "kick.csv": "t,FR_hip\n0,-0.8\n1,-1\n",
    "kick.json": '{\n  "joint_names": [],\n  "points": []\n}\n',
    "photo.png": "a photograph",
}
WRITERS = {
    "trace.csv": "sim run s.yaml --trace",
    "a.lcmlog": "sim run s.yaml --log",
    "export.csv": "robot log export a.lcmlog --only report -o",
    "export.mat": "robot log export a.lcmlog -o",
    "info.json": "robot log info a.lcmlog --json",
    "rerun.json": "sim replay a.lcmlog --rerun --json",
    "plot.png": "robot log plot a.lcmlog --only gait -o",
    "results.csv": "sim sweep s.yaml --vary seed=1 --jobs 1 --out",
    "rows.json": "sim sweep s.yaml --vary seed=1 --jobs 1 --json",
}


@pytest.fixture
def command(tmp_path, monkeypatch, compiled):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    for name, text in FILES.items():
        Path(name).write_text(text)

    def command(line, status=0):
        program, *words = line.split()
        result = CliRunner().invoke({"sim": sim_main, "robot": robot_main}[program], words)
        assert result.exit_code == status, f"{line}: {result.output}"
        return result.output

    return command


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.heavy
def test_every_command_runs_again_and_replaces_nothing_else(command):
    for name, line in WRITERS.items():
        for _ in "ab":
            command(f"{line} {name}")
    before = contents()
    assert Path("a.1.lcmlog") in before
    others = {"": "robot plan jump --out", "b": "sim bench --json", "c": "sim score --json"}
    for (own, line), path in itertools.product((WRITERS | others).items(), before):
        fits = path.suffix == Path(own).suffix or own in ("trace.csv", "a.lcmlog", *others)
        if fits and not path.match(own.replace(".", "*") or "-"):
            assert path.name in command(f"{line} {path}", status=2)
    for path in before.keys() - {Path("mine.yaml")}:
        with pytest.raises(InputError, match="not a parameter file"):
            save_parameter_file(path, {"kp": 1})
    assert contents() == before


def test_a_trace_of_the_first_release_is_replaced_but_not_one_with_a_column_of_yours(command):
    header = ",".join(COLUMNS[: COLUMNS.index("trunk_contact") + 1])
    Path("old.csv").write_text(f"{header}\n0\n")
    command("sim run s.yaml --trace old.csv")
    Path("old.csv").write_text(f"{header},my_sum\n0\n")
    command("sim run s.yaml --trace old.csv", status=2)


def test_a_trace_that_the_run_reads_by_way_of_other_files_is_an_input(command):
    command("sim run s.yaml --trace t.csv")
    Path("mine.yaml").write_text("reference: t.csv")
    assert "an input" in command("sim run s.yaml --trace t.csv", status=2)


def test_calls_from_python_keep_to_the_rule(command):
    with pytest.raises(InputError, match="not a log"):
        simulate({"duration": 0.01}, "kick.csv")
    with pytest.raises(InputError, match="not a trace"):
        run_scenario(make_scenario({"duration": 0.01}), Path("kick.csv"))


def test_new_runs_again_until_its_files_are_edited(command):
    for _ in "ab":
        command("robot new hop")
    Path("hop/hop.py").write_text("mine")
    assert "hop.py" in command("robot new hop", status=2)
    assert Path("hop/hop.py").read_text() == "mine"


def test_a_full_disk_is_named_and_leaves_whole_rows_and_the_old_results(command, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # Python would keep a .pyc that is cut
    command("sim run s.yaml --log a.lcmlog")
    command("robot log info a.lcmlog --json info.json")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
        said = command("sim run s.yaml --trace t.csv", status=1)
        said += command("robot log export a.lcmlog -o e.csv", status=1)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        said += command("robot log info a.lcmlog --json info.json", status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert all(f"{name}: cannot be written" in said for name in ("t.csv", "e.csv", "info.json"))
    text = Path("t.csv").read_text()
    assert text.endswith("\n") and len(np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)) > 1
    assert json.loads(Path("info.json").read_text())["runs"] and not list(Path().glob(".*"))


def test_ctrl_c_while_a_block_is_handed_on_loses_no_row(tmp_path, monkeypatch, compiled):
    monkeypatch.setattr(Summary, "__call__", lambda *_: signal.raise_signal(signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_scenario(make_scenario({"duration": 5}), tmp_path / "t.csv")
    finally:
        signal.signal(signal.SIGINT, before)
    times = np.loadtxt(tmp_path / "t.csv", delimiter=",", skiprows=1)[:, 0]
    np.testing.assert_allclose(times, 0.002 * np.arange(500))
