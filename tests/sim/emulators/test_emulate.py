"""`cheetah-sim emulate`, with real programs on the far side of the real libraries."""

import json
import os
import signal
import time
from pathlib import Path

import can
import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from pytest import approx

from robot.drivers.registry import build_drivers
from robot.rig.format import load_rig
from sim.cli.main import main
from sim.emulators.mit_motor import ENTER
from sim.emulators.spine_board import command_frame
from tests.marks import heavy
from tests.network import ip
from tests.programs import PATIENCE

TYPED = ["sh", "-c", 'exec "$@" < keyboard', "sh"]
STAND_UP = """
duration: 2
start: {pose: lying}
events: [{set: {control_mode: 6}}, {at: 1.2, fault: radio_lost}]
"""


def stand_up(start, folder, robot, rig, inside=()):
    """Have mit-ctrl obey the emulated radio, and check that the robot stood, and then damped."""
    (folder / "scenario.yaml").write_text(STAND_UP)
    outputs = ["--write-rig", "emulated.yaml", "--trace", "trace.csv", "--json", "results.json"]
    patient = {"sensor_timeout": 1, "command_timeout": 1, "radio_timeout": 2}
    content = load_rig(rig).model_dump(mode="json") | {"safety": patient}
    (folder / "patient.yaml").write_text(yaml.safe_dump(content))
    given = ["--rig", "patient.yaml", "--scenario", "scenario.yaml"]
    emulator = start("cheetah-sim", "emulate", *given, *outputs, prefix=inside).expect("Ready")
    arguments = robot, "r", "--rig", "emulated.yaml", "--lcm", "memq://"
    controller = start("mit-ctrl", *arguments, prefix=inside)
    assert emulator.status() == 0, emulator.output
    controller.process.terminate()
    assert controller.status() == 0, controller.output
    trace = np.genfromtxt(folder / "trace.csv", delimiter=",", names=True)
    results = json.loads((folder / "results.json").read_text())
    assert np.diff(trace["t"]) == approx(results["period"]) and trace["t"][-1] == approx(2)
    assert all(np.ptp(trace[f"q{knee}"]) > 0.5 for knee in (2, 5, 8, 11)), controller.output
    assert trace["z"].max() > 2 * trace["z"][0]
    fault, *later = (change for change in results["changes"] if change["faults"])
    assert (fault["time"], fault["faults"]) == (approx(1.2), ["radio_lost"])
    damped = next(change["monotonic"] for change in later if change["motors"] == "damping")
    assert fault["monotonic"] < damped < time.monotonic()


@pytest.mark.parametrize("rig", ["mini-cheetah", heavy("mini-cheetah-can")])
def test_mit_ctrl_stands_the_mini_cheetah_up(start, tmp_path, rig):
    stand_up(start, tmp_path, "m", rig)
    written = load_rig(tmp_path / "emulated.yaml")
    ports = [Path(each.port) for each in (*written.buses.values(), written.imu, written.radio)]
    assert not [left for port in ports for left in port.parent.glob(f"{port.stem}.*")]


@pytest.mark.heavy
def test_mit_ctrl_stands_cheetah_3_up_through_pysoem(start, tmp_path, cable):
    stand_up(start, tmp_path, "3", "cheetah-3", cable.robot)
    assert "ecat" not in ip(cable.robot, "link")


@pytest.fixture
def keyboard(tmp_path):
    """A file that a program started with the prefix TYPED reads as its standard input."""
    os.mkfifo(tmp_path / "keyboard")
    with (tmp_path / "keyboard").open("r+b", buffering=0) as file:
        yield lambda lines: file.write(f"{lines}\n".encode())


def test_a_slave_that_trips_is_named_and_returns_to_op(start, cable, keyboard):
    options = "--rig", "cheetah-3", "--stand", "--write-rig", "emulated.yaml"
    start("cheetah-sim", "emulate", *options, prefix=[*cable.robot, *TYPED]).expect("Ready")
    host = start("python", Path(__file__).with_name("ethercat_host.py"), prefix=cable.robot)
    assert host.status() == 0, host.output


def wait_for(drivers, condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        for _, driver in drivers:
            driver.step(time.monotonic())
        time.sleep(0.005)


def test_typed_commands_rehearse_a_calibration_on_wrong_wiring(start, tmp_path, keyboard):
    wiring = load_rig("mini-cheetah-can").model_dump(mode="json")
    wiring["joints"]["FR_abad"]["sign"] *= -1
    (tmp_path / "true.yaml").write_text(yaml.safe_dump(wiring))
    options = "--rig", "mini-cheetah-can", "--wiring", "true.yaml", "--write-rig", "emulated.yaml"
    emulator = start("cheetah-sim", "emulate", "--stand", *options, prefix=TYPED).expect("Ready")
    drivers = build_drivers(load_rig(tmp_path / "emulated.yaml"), 0.002)
    for _, driver in drivers:
        driver.open()
    leg, imu, radio = drivers.buses["FR"], drivers.imu, drivers.radio

    keyboard("Move fr_abad 0.3\r\nmove FR_hip -30deg\ntilt 0 0.4")
    off_zero = 0.01 + 1e-3  # [rad] a healthy robot's encoders, and rounding
    wait_for(drivers, lambda: leg.readings.q[:2] == approx((-0.3, -np.pi / 6), abs=off_zero))
    wait_for(drivers, lambda: imu.sample.quat[2] / imu.sample.quat[0] == approx(0.2, abs=0.02))
    keyboard("unplug FR_hip\nunplug radio\nfault imu_nan")
    wait_for(
        drivers, lambda: leg.readings.time[0] - 0.3 > max(leg.readings.time[1], radio.frame[0])
    )
    wait_for(drivers, lambda: np.isnan(imu.sample.quat[0]))
    keyboard("plug radio\nmend\nmode locomotion\nvelocity 3.5")
    wait_for(drivers, lambda: radio.frame.channels[0] == approx(1) and imu.sample.quat[0] ** 2 > 0)
    for _, driver in drivers:
        driver.close()

    wrong = ["fly", "move FR_hip", "kick nan", "gait gallop", "mode 2", "mode ²", "fault motor_hot"]
    keyboard("\n".join([*wrong, "help", "status", "quit"]))
    assert emulator.status() == 0
    assert emulator.output.count("Refused: ") == len(wrong)
    assert "move JOINT ANGLE" in emulator.output and "FR_abad  0.300" in emulator.output


def test_a_bench_motor_turns_for_python_can_and_a_hang_up_ends_it_tidily(start, tmp_path):
    options = "--bench", "mini-cheetah", "--id", 5, "--json", "results.json"
    emulator = start("cheetah-sim", "emulate", *options).expect("Ctrl-C")
    port, position = emulator.output.split(" at ")[-1].splitlines()[0], 0.0
    second = start("cheetah-sim", "emulate", *options)
    assert second.status() == 1 and "already running" in second.output
    with can.Bus(port, "serial", timeout=PATIENCE) as bus:
        deadline, frame = time.monotonic() + PATIENCE, ENTER
        while abs(position - 1) > 0.02:
            assert time.monotonic() < deadline
            bus.send(can.Message(arbitration_id=5, is_extended_id=False, data=frame))
            position = int.from_bytes(bus.recv().data[1:3]) * 25 / 65535 - 12.5
            frame = command_frame((1, 0, 20, 0.6, 0))
    emulator.process.send_signal(signal.SIGHUP)
    assert emulator.status() == 0 and not Path(port).is_symlink()
    assert json.loads((tmp_path / "results.json").read_text())["frames"] > 2


@pytest.mark.parametrize(
    ("options", "scenario", "message"),
    [
        ("", "", "give --write-rig"),
        ("--write-rig mine.yaml", "", "would overwrite a file that is not"),
        ("--write-rig a --json a", "", "need a file each"),
        (
            "--write-rig a --rig mini-cheetah --wiring mini-cheetah-can",
            "",
            "expected front (spine)",
        ),
        ("--write-rig a --inertia 1", "", "--inertia needs --bench"),
        ("--bench ak80-9 --stand", "", "--stand does not go with --bench"),
        ("--bench ak80", "", "ak80-9"),
        ("--write-rig a --rig cheetah-3", "robot: mini-cheetah", "got 'cheetah-3'"),
        ("--write-rig a", "events: [{fault: controller_stall}]", "no fault of a device"),
        ("--write-rig a", "{link: can, torque_limit: 3}", "--torque-limit instead"),
        ("--write-rig a", "events: [{fault: motor_hot}]", "report their temperature"),
        ("--write-rig a", "events: [{set: {body_height: 0.2}}]", "radio cannot set body_height"),
        ("--write-rig a", "events: [{at: 1, set: {gait: gallop}}]", "gait on the radio"),
    ],
)
def test_bad_input_is_refused(options, scenario, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text(scenario or "mine")
    arguments = options.split() + ["--scenario", "mine.yaml"] * bool(scenario)
    result = CliRunner().invoke(main, ["emulate", *arguments])
    assert (result.exit_code, message in result.output) == (2, True), result.output
    assert [path.name for path in tmp_path.iterdir()] == ["mine.yaml"]
    assert Path("mine.yaml").read_text() == (scenario or "mine")
