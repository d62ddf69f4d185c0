"""The bridge's real processes, on emulated devices, with time-outs that suit a busy machine."""

import os
import signal
from pathlib import Path

import pytest
import yaml

from robot.rig.format import load_rig
from sim.bench import onboard, real_time
from sim.bench.emulated_run import emulated_run
from tests.marks import heavy

pytestmark = pytest.mark.usefixtures("compiled")


@pytest.fixture
def rig(tmp_path):
    content = load_rig("mini-cheetah").model_dump(mode="json")
    content["safety"] |= {"sensor_timeout": 1, "radio_timeout": 2, "command_timeout": 0.7}
    (path := tmp_path / "rig.yaml").write_text(yaml.safe_dump(content))
    return str(path)


@pytest.mark.parametrize("mishap", [heavy("spins"), "is stuck in a C call", heavy("gets SIGKILL")])
def test_the_motors_damp_and_go_off_when_the_controller(rig, mishap):
    assert real_time.damping_after(rig, "m", real_time.FAULTS_TRIED[mishap]) > 0


@pytest.mark.heavy
def test_the_benchmark_has_every_thread(rig, monkeypatch):
    monkeypatch.setattr(
        real_time, "FAULTS_TRIED", {"gets SIGHUP": real_time.FAULTS_TRIED["gets SIGHUP"]}
    )
    result = real_time.measure_real_time(rig, 1)
    assert set(result["timing"]) == {"watchdog", "front", "hind", "imu", "radio", "controller"}
    assert all(row["cycles"] and row["work_max"] for row in result["timing"].values())
    assert "gets SIGHUP" in real_time.format_real_time(result)


def descendants(process):
    listed = [path.read_text() for path in Path(f"/proc/{process}/task").glob("*/children")]
    children = list(map(int, " ".join(listed).split()))
    return children + [each for child in children for each in descendants(child)]


@pytest.mark.heavy
def test_a_crash_under_systemd_ends_in_damping_and_no_thread_could_freeze_the_computer(rig):
    scenario = {"duration": 3600, "events": [{"set": {"control_mode": 6}}]}
    with emulated_run(rig, "m", real_time.STALLING, scenario) as (emulator, host):
        others = descendants(host.process.pid)
        first_core = min(os.sched_getaffinity(0))
        for process in (emulator.process.pid, host.process.pid, *others):
            for thread in (int(path.name) for path in Path(f"/proc/{process}/task").iterdir()):
                is_real_time = os.sched_getscheduler(thread) & os.SCHED_FIFO
                assert not (is_real_time and first_core in os.sched_getaffinity(thread))
        host.process.kill()
        for process in others:  # as KillMode=control-group does, once the main process has gone
            os.kill(process, signal.SIGTERM)
        emulator.expect("Motors: damping.", after="Motors: driven.")
        emulator.expect("Motors: off.", after="Motors: driven.")


@pytest.mark.heavy
def test_the_onboard_benchmark_has_every_process():
    result = onboard.measure_onboard("mini-cheetah", 1, 1.0, "memq://")
    times = {name: row["cpu_us"] for name, row in result["processes"].items()}
    parts = [times[name] for name in ("watchdog", "controller", "station", "publishers")]
    assert all(parts) and sum(parts) == pytest.approx(times["all"])
    assert "All on board" in onboard.format_onboard(result)
