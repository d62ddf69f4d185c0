"""A simulator and a controller, each in a process of its own."""

import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from tests.programs import PATIENCE

NOTICE = 2.0  # [s] within which a death is reported

FAILING = """
from robot import RobotController, main

class Failing(RobotController):
    def run(self):
        self.legs.command.q_des = self.robot.stand_pose
        self.legs.command.kp_joint = 60.0
        self.legs.command.kd_joint = 1.0
        if self.time >= 0.1:
            return 1 / 0

if __name__ == "__main__":
    main(Failing)
"""

# Leaves a reference cycle on every tick, and says how many of them are alive at the end.
LITTERING = """
import gc, weakref
from robot import RobotController

class Litter:
    pass

class Littering(RobotController):
    alive, collections = weakref.WeakSet(), []

    def initialize(self):
        self.inside = False
        gc.callbacks.append(lambda *_: self.inside and self.collections.append(self.time))

    def run(self):
        self.inside = True
        for _ in range(20):
            litter = Litter()
            litter.cycle = litter
            self.alive.add(litter)
        self.inside = False
        if self.time == 4:
            self.notify(f"alive {len(self.alive)} collections {len(self.collections)}")
"""


@pytest.fixture
def play(start, tmp_path):
    """Start a simulator on a scenario's text."""

    def play(text, *options):
        (tmp_path / "scenario.yaml").write_text(text)
        return start("cheetah-sim", "--headless", "--scenario", "scenario.yaml", *options)

    return play


@pytest.fixture
def pair(play, start):
    """A simulator and a controller, in the middle of a long run."""
    simulator, controller = play("duration: 600"), start("mit-ctrl", "m", "s")
    return simulator.expect("has attached"), controller


def fast_demo():
    demo = Path(__file__).parents[3] / "config/scenarios/demo.yaml"
    return demo.read_text() + "  - {at: 0, set: {simulation_speed: 1000}}\n"


@pytest.mark.heavy
def test_either_may_start_first_and_the_trace_is_that_of_one_process(play, start, tmp_path):
    simulator = play(fast_demo(), "--trace", "a.csv").expect("Waiting for a controller")
    assert (start("mit-ctrl", "m", "s").status(), simulator.status()) == (0, 0)
    assert "stayed up" in simulator.output

    controller = start("mit-ctrl", "m", "s").expect("Waiting for the simulator")
    assert (play(fast_demo(), "--trace", "b.csv").status(), controller.status()) == (0, 0)

    assert start("cheetah-sim", "run", "demo", "--trace", "c.csv").status() == 0
    assert len({(tmp_path / f"{name}.csv").read_bytes() for name in "abc"}) == 1


@pytest.mark.parametrize("victim", ["simulator", "controller"])
def test_a_death_is_noticed_and_said(pair, victim):
    killed, survivor = pair if victim == "simulator" else reversed(pair)
    killed.process.kill()
    survivor.expect(f"the {victim} is gone", within=NOTICE)
    assert survivor.status() == 1
    assert "Traceback" not in survivor.output


def test_a_crash_of_both_leaves_nothing_for_the_next_run(pair, play, start):
    shared = Path(f"/proc/{pair[0].process.pid}/maps").read_text().splitlines()
    shared = [line for line in shared if "/dev/shm/" in line]
    assert len(shared) >= 3 and all(line.endswith("(deleted)") for line in shared)
    for which in (signal.SIGSTOP, signal.SIGKILL):  # neither gets to clean up after the other
        for program in pair:
            program.process.send_signal(which)
    pair[0].status()
    simulator, controller = play("duration: 0.1"), start("mit-ctrl", "m", "s")
    assert (simulator.status(), controller.status()) == (0, 0)


@pytest.mark.heavy
def test_a_stopped_controller_is_waited_for(play, start, tmp_path):
    simulator, controller = play("duration: 1", "--trace", "t.csv"), start("mit-ctrl", "m", "s")
    simulator.expect("has attached")
    controller.process.send_signal(signal.SIGSTOP)
    time.sleep(NOTICE + 0.5)
    assert simulator.running
    controller.process.send_signal(signal.SIGCONT)
    assert (simulator.status(), controller.status()) == (0, 0)
    trace = np.genfromtxt(tmp_path / "t.csv", delimiter=",", names=True)
    assert len(trace) == 501 and not trace["estop"].any()


@pytest.mark.heavy
def test_an_open_simulator_refuses_strangers_and_outlives_controllers(start):
    simulator = start("cheetah-sim", "--headless")
    wrong = start("mit-ctrl", "3", "s")
    assert wrong.status() == 2
    for program in (wrong, simulator):
        program.expect("cheetah-3, but the simulator has mini-cheetah")

    first = start("mit-ctrl", "m", "s")
    simulator.expect("has attached")
    second, twin = start("mit-ctrl", "m", "s"), start("cheetah-sim", "--headless")
    assert second.expect("already has a controller").status() == 2
    assert twin.expect("CHEETAH_SIM_NAME").status() == 1

    first.process.kill()
    simulator.expect("the controller is gone", within=NOTICE)
    third = start("mit-ctrl", "m", "s")
    simulator.expect("has attached", count=2)

    os.killpg(simulator.process.pid, signal.SIGINT)
    assert (simulator.status(), third.status()) == (0, 0)
    assert "Traceback" not in simulator.output + third.output


def test_ctrl_c_ends_a_controller_cleanly(pair):
    simulator, controller = pair
    os.killpg(controller.process.pid, signal.SIGINT)
    assert (controller.status(), simulator.status()) == (0, 1)
    assert "Traceback" not in simulator.output + controller.output


def test_ctrl_c_fails_a_run_and_keeps_whole_rows(start, tmp_path):
    (tmp_path / "long.yaml").write_text("{duration: 80000, link: shared-memory}")
    run, trace = start("cheetah-sim", "run", "long.yaml", "--trace", "t.csv"), tmp_path / "t.csv"
    deadline = time.monotonic() + PATIENCE
    while not (trace.exists() and trace.stat().st_size):
        assert run.running and time.monotonic() < deadline, run.output
        time.sleep(0.02)
    os.killpg(run.process.pid, signal.SIGINT)
    assert (run.status(), run.output) == (1, "Stopped.\n")
    times = np.genfromtxt(trace, delimiter=",", names=True)["t"]
    np.testing.assert_allclose(times, 0.002 * np.arange(len(times)))


def test_a_controller_whose_simulator_died_does_not_wait_for_the_next(start):
    orphan = start("python", "-m", "robot", "mit", "m", "s", f"--parent={os.getppid()}")
    assert orphan.expect("the simulator is gone").status() == 1


def test_an_exception_is_shown_and_the_legs_damp(play, start, tmp_path):
    (tmp_path / "failing.py").write_text(FAILING)
    simulator = play("duration: 0.6", "--trace", "t.csv")
    controller = start("python", "failing.py", "m", "s")
    assert (simulator.status(), controller.status()) == (1, 1)
    for output in (simulator.output, controller.output):
        assert output.count("Traceback") == 1
        assert "return 1 / 0" in output and "ZeroDivisionError" in output
    trace = np.genfromtxt(tmp_path / "t.csv", delimiter=",", names=True)
    np.testing.assert_array_equal(trace["estop"], trace["t"] >= 0.1)
    sinking = trace[trace["t"] > 0.2]
    assert (sinking["tau2"] * sinking["qd2"]).mean() < -0.1  # the knee brakes
    assert trace["t"][-1] == 0.6


def test_garbage_is_collected_but_never_inside_a_tick(start, tmp_path):
    (tmp_path / "littering.py").write_text(LITTERING)
    (tmp_path / "s.yaml").write_text("{controller: littering.py, link: shared-memory, duration: 4}")
    run = start("cheetah-sim", "run", "s.yaml")
    assert run.status() == 0, run.output
    alive, _, collections = run.output.partition("alive ")[2].split()[:3]
    assert int(alive) < 4000 and int(collections) == 0  # of 40,000 made


@pytest.mark.heavy
def test_set_on_the_command_line_is_in_force(start):
    start("cheetah-sim", "--headless")
    start("mit-ctrl", "m", "s", "--set", "Body-Height=0.25", "--set", "kp_body=90, 80, 70").expect(
        "Attached"
    )
    got = start("cheetah-robot", "param", "get", "body_height", "kp_body")
    assert got.status() == 0 and got.output == "0.25\n90, 80, 70\n"
    assert start("mit-ctrl", "m", "s", "--set", "body_height=9").expect("--set: ").status() == 2
