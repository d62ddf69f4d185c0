"""The bridge's real processes, on emulated devices, with time-outs that suit a busy machine."""

import pytest
import yaml

from robot.rig.format import load_rig
from sim.bench import real_time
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
