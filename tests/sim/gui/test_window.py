"""The real window on a virtual screen, used through its keyboard."""

import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from sim import Client
from sim.cli.main import main
from tests.programs import until, xdotool

WALK = "duration: 2\nevents: [{set: {control_mode: 4}, velocity: [0.5, 0, 0.5]}]"


def children(program):
    pid = program.process.pid
    return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


@pytest.fixture
def window(screen, start):
    if not shutil.which("xdotool"):
        pytest.skip("needs a virtual keyboard: apt install xdotool")
    screen()
    program = start("cheetah-sim").expect("Waiting for a controller")
    found = xdotool("search", "--sync", "--onlyvisible", "--name", "Cheetah simulator")
    xdotool("windowfocus", "--sync", found)
    return program


def test_the_window_stands_drives_and_tunes_a_controller_that_is_killed_and_restarted(
    window, start
):
    controller = start("mit-ctrl", "m", "s")
    with Client() as sim:

        def choose_mode(key):
            until(lambda: xdotool("key", key) or sim.wait(0.1).report.control_mode == int(key))

        sim.wait_for_controller()
        choose_mode("0")
        until(lambda: sim.state().position[2] < 0.12)
        choose_mode("1")
        until(lambda: sim.state().position[2] > 0.27)
        choose_mode("4")
        x = sim.state().position[0]
        xdotool("keydown", "w")
        until(lambda: sim.state().command[0] > 0)
        assert sim.wait(1.5).position[0] - x > 0.6
        xdotool("keyup", "w")
        until(lambda: not sim.state().command.any())

        xdotool("key", "ctrl+f")
        xdotool("type", "body_height\r0.22\r")
        until(lambda: sim.get("body_height") == 0.22)
        assert sim.wait(1.0).position[2] == pytest.approx(0.22, abs=0.015)
        for keys in (["space"], ["ctrl+f", "space", "Escape"]):  # the second in a text box
            xdotool("key", *keys)
            until(lambda: "operator" in sim.state().estop)
            sim.request("release")
            until(lambda: not sim.state().estop)

        controller.process.kill()
        window.expect("the controller is gone")
        until(lambda: sim.state().position[2] < 0.12)
        controller = start("mit-ctrl", "m", "s")
        sim.wait_for_controller()
        choose_mode("1")
        until(lambda: sim.state().position[2] > 0.27)

    os.kill(controller.process.pid, signal.SIGSTOP)  # as at a breakpoint
    xdotool("key", "ctrl+q")
    assert window.status() == 0 and "Traceback" not in window.output


def test_closing_the_window_ends_the_controller_that_its_button_started(window):
    with Client() as sim:
        sim.state()
        xdotool("mousemove", "50", "18", "click", "1")
        sim.wait_for_controller()
    started = children(window)
    assert len(started) == 2  # the window and the controller
    xdotool("key", "ctrl+q")
    assert window.status() == 0
    for pid in started:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.mark.heavy
def test_a_scenario_outlives_its_window(screen, start, tmp_path):
    screen()
    (tmp_path / "wait.yaml").write_text("duration: 0.2")
    simulator = start("cheetah-sim", "--scenario", "wait.yaml").expect("Waiting for a controller")
    (window,) = children(simulator)
    os.kill(window, signal.SIGKILL)
    start("mcspi-ctrl", "m", "s")
    assert simulator.status() == 0 and "0.2 s simulated" in simulator.output


@pytest.mark.heavy
def test_the_trace_is_that_of_a_headless_run_and_the_screenshot_shows_a_robot(
    screen, start, tmp_path
):
    from PyQt5.QtGui import QImage

    screen()
    (tmp_path / "walk.yaml").write_text(WALK)
    shot = ["--screenshot", "a.png", "--size", "1200x700"]
    watched = start("cheetah-sim", "--scenario", "walk.yaml", "--trace", "a.csv", *shot, "--at", 2)
    assert watched.status() == 0, watched.output
    assert start("cheetah-sim", "run", "walk.yaml", "--trace", "b.csv").status() == 0
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()

    image = QImage(str(tmp_path / "a.png")).convertToFormat(QImage.Format_RGB888)
    pixels = np.frombuffer(image.bits().asstring(image.sizeInBytes()), np.uint8)
    middle = pixels.reshape(700, 1200, 3)[150:400, 400:700]
    assert 0.03 < (middle.max(axis=2) < 130).mean() < 0.5  # a dark robot on a light floor


@pytest.mark.parametrize(
    ("lacking", "words"),
    [("DISPLAY", "no display"), ("server", "no display"), ("OpenGL", "libgl1-mesa-dri")],
)
def test_what_is_missing_is_explained(screen, start, monkeypatch, tmp_path, lacking, words):
    screen()
    if lacking == "DISPLAY":
        monkeypatch.delenv("DISPLAY")
        monkeypatch.delenv("QT_QPA_PLATFORM")
    elif lacking == "server":
        monkeypatch.setenv("DISPLAY", "closed")  # not of the form [host]:number
    else:
        monkeypatch.setenv("QT_XCB_GL_INTEGRATION", "none")
    program = start("cheetah-sim")
    assert program.status() == 1
    assert words in program.output and "--headless" in program.output
    assert "Traceback" not in program.output and "Waiting" not in program.output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--headless --screenshot a.png", "leave out --headless"),
        ("--screenshot a.gif", "ends in .png"),
        ("--screenshot nowhere/a.png", "no folder"),
        ("--demo --screenshot a.png --at 99", "from 0 to 14"),
        ("--at 1", "needs --screenshot"),
        ("--size big", "1024x576"),
    ],
)
def test_bad_options_are_explained(arguments, words, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, arguments.split())
    assert result.exit_code == 2 and words in result.output
