"""The same rows wherever they are made, whoever dies on the way."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest

from sim.experiments.grid import Grid
from sim.experiments.runs import perform
from sim.scenario.format import load_scenario
from tests.programs import PATIENCE

psutil = pytest.importorskip("psutil", reason="it comes with the extra `cluster`")


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def lines(name):
    return Path(name).read_text().splitlines() if Path(name).exists() else []


def waiting():
    """Return the processes whose run is held at the gate."""
    return [int(path.stem) for path in Path().glob("*.pid")]


@pytest.fixture
def sweep(project, tmp_path):
    """Return a sweep of four runs, the last of which waits until there is a file `open`."""
    varied = [f"gate={tmp_path}", "word=fine,=oops,good,wait"]
    return ["sweep", "project/hold.yaml", *(f"--vary={each}" for each in varied)]


def in_one_process(command, sweep):
    Path("open").touch()
    command("", *sweep, "--jobs=1", "--out=one.csv")
    assert len(lines("one.csv")) == 5
    return lines("one.csv")


def test_a_killed_sweep_keeps_its_rows_leaves_no_worker_and_resumes(start, command, sweep):
    program = start("cheetah-sim", *sweep, "--jobs=2")
    until(lambda: waiting() and len(lines("results.csv")) == 4)
    workers = psutil.Process(program.process.pid).children(recursive=True)
    assert waiting()[0] in [each.pid for each in workers]
    program.process.kill()

    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    until(lambda: not any(map(alive, workers)))
    expected = in_one_process(command, sweep)
    assert "already has 3 of the 4" in command("", *sweep, "--jobs=1")
    assert lines("results.csv") == expected


@pytest.mark.heavy
def test_ctrl_c_ends_a_run_that_hangs_and_a_crash_is_a_row(start, sweep):
    program = start("cheetah-sim", *sweep[:-1], "--vary=word=wait,die,fine", "--jobs=2")
    until(lambda: waiting() and len(lines("results.csv")) == 3)
    os.killpg(program.process.pid, signal.SIGINT)
    assert program.status() == 1 and "Traceback" not in program.output
    assert not psutil.pid_exists(waiting()[0])
    assert ["its process died" in line for line in lines("results.csv")[1:]] == [True, False]


def test_a_cluster_that_loses_a_worker_and_sees_no_files(start, command, sweep, project):
    distributed = pytest.importorskip("distributed")
    expected = in_one_process(command, sweep)
    for path in [Path("open"), *Path().glob("*.pid")]:
        path.unlink()
    local = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}  # of its health page
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", scheduler_port=0, scheduler_kwargs=local
    ) as cluster:
        address = cluster.scheduler_address
        program = start("cheetah-sim", *sweep, "--scheduler", address)
        program.expect("Waiting for a worker")
        shutil.rmtree(project)
        options = "--nthreads 1 --no-nanny --host 127.0.0.1 --no-dashboard"
        options += " --dashboard-address 127.0.0.1:0 --local-directory dask"
        worker = ["python", "-m", "dask", "worker", address, *options.split()]
        workers = {each.process.pid: each for each in (start(*worker), start(*worker))}
        workers[until(waiting)[0]].process.kill()
        Path("open").touch()
        assert program.status() == 0, program.output
        assert lines("results.csv") == expected

        Path("mine.yaml").write_text("imu_delay: 0.1")  # which stops every trial at once
        command(f"score estimate --parameters mine.yaml --json a.json --scheduler {address}")
    assert json.loads(Path("a.json").read_text())["estimate"]["native"] is None


def test_a_file_that_changes_during_a_sweep_does_not_change_its_rows(project):
    grid = Grid(load_scenario(project / "hold.yaml"), ["table=project/code/scale.txt"])
    before = perform(grid.bundle, grid.run((0,)))
    (project / "code" / "parts" / "gains.py").write_text("KP, uses = 3.0, 0")
    assert before.figures and perform(grid.bundle, grid.run((0,))) == before
    edited = Grid(load_scenario(project / "hold.yaml"), ["table=project/code/scale.txt"])
    assert perform(edited.bundle, edited.run((0,))).figures["torque"] != before.figures["torque"]
