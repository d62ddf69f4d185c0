import numpy as np
import pytest

from cheetah.files.errors import InputError
from robot.log.analysis.rerun import rerun_log
from robot.log.read.reader import Log
from robot.log.write.recorder import Recorder
from sim.client import Client
from sim.engine.run import simulate
from tests.robot.log.loops import MINE, Loop
from user.mit_controller.fsm import VISION

WALK = {"at": 0, "set": {"control_mode": 4}, "velocity": [0.4, 0, 0]}


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "mine.lcmlog"
    loop = Loop(Recorder.to_file(path)).run(100)
    loop.runner.deliver("nudge", b"abc")
    loop.run(100).runner.set_parameters({"Depth": "0.3"})
    loop.run(100).recorder.close()
    return Log(path)


def edited(tmp_path, old, new):
    assert old in MINE.read_text()
    (tmp_path / "edited.py").write_text(MINE.read_text().replace(old, new))
    return str(tmp_path / "edited.py")


def test_the_direct_link(trot):
    assert rerun_log(Log(trot[0])) == {"same": True, "ticks": 1001}


@pytest.mark.parametrize("link", ["direct", "spine", "can", "ethercat"])
def test_faults_and_their_release(link, tmp_path):
    events = [
        WALK,
        {"at": 0.2, "fault": "controller_exception", "for": 0.002},
        {"at": 0.25, "set": {"control_mode": 0}},
        {"at": 0.3, "set": {"control_mode": 1}},
        {"at": 0.4, "fault": "controller_stall", "for": 0.004},
        {"at": 0.45, "fault": "imu_nan"},
    ]
    trace = simulate({"link": link, "duration": 0.5, "events": events}, tmp_path / "log")
    assert np.count_nonzero(np.diff(trace["estop"])) == 3
    assert rerun_log(Log(tmp_path / "log")) == {"same": True, "ticks": 249}


def test_maps(tmp_path):
    events = [{"at": 0, "set": {"control_mode": VISION}, "velocity": [0.3, 0, 0]}]
    simulate({"terrain": "stepping-stones", "duration": 1, "events": events}, tmp_path / "log")
    log = Log(tmp_path / "log")
    assert log.recording().messages["local_heightmap"] > 5
    assert rerun_log(log)["same"]


def test_shared_memory_with_live_edits_and_a_reset_is_logged_at_both_ends(start, tmp_path):
    simulator = start("cheetah-sim", "--headless", "--log", "simulator.lcmlog")
    controller = start("mit-ctrl", "m", "s", "--log", "controller.lcmlog")
    simulator.expect("has attached")
    with Client() as client:
        client.pause()
        for height in (0.25, 0.27):
            client.reset()
            client.set(control_mode=4)
            client.drive(0.3)
            client.step(100)
            client.set(body_height=height, gait="pace")
            client.step(113)
    simulator.process.terminate()
    assert simulator.status() == controller.status() == 0
    logs = [Log(tmp_path / f"{name}.lcmlog") for name in ("simulator", "controller")]
    for log in logs:
        assert [len(run.times) for run in log.runs[-2:]] == [213, 213]
        assert any(note.content.set.get("body_height") == 0.27 for note in log.runs[-1].notes)
        assert rerun_log(log)["same"]
    np.testing.assert_array_equal(*(log.recording().read()["command.tau_ff"] for log in logs))


def test_messages_edits_and_a_controller_that_writes_into_its_operator(mine):
    assert rerun_log(mine, controller=str(MINE)) == {"same": True, "ticks": 300}


def test_the_first_difference_is_named_however_small(mine, tmp_path, capsys):
    line = "self.legs.command.kd_joint[:] = 1.0"
    more = "; self.legs.command.kd_joint[2, 1] += 1e-15 * (self.time > 0.301)"
    controller = edited(tmp_path, line, line + more)
    assert not rerun_log(mine, controller=controller)["same"]
    said = capsys.readouterr().out
    assert "tick 151 (0.302 s), in command.kd.HR.hip" in said and "controller's file" in said
    assert rerun_log(mine, controller=controller, tolerance=1e-12)["same"]


def test_a_changed_default_is_a_changed_controller(mine, tmp_path, capsys):
    controller = edited(tmp_path, "float = 0.2", "float = 0.25")
    assert rerun_log(mine, controller=controller)["signal"] == "command.q_des.FR.hip"
    assert "default of depth was 0.2, and is now 0.25" in capsys.readouterr().out
    assert rerun_log(mine, controller=controller, values={"depth": 0.2})["same"]


def test_a_log_never_runs_the_file_that_it_names(tmp_path):
    mark = tmp_path / "ran"
    controller = edited(tmp_path, "import math", f"import math; open({str(mark)!r}, 'w').close()")
    simulate({"controller": controller, "duration": 0.01}, path := tmp_path / "log")
    mark.unlink()
    log = Log(path)
    for entry_point in (None, controller):
        log.runs[0].header.controller.entry_point = entry_point
        with pytest.raises(InputError, match=r"--controller FILE\.py"):
            rerun_log(log)
    assert not mark.exists()
