"""The tools as programs, against `cheetah-sim emulate`."""

import json

import pytest
import yaml

from robot.rig.format import load_rig
from sim.live_emulator.wiring import TITLE
from tests.network import emulate


@pytest.mark.heavy
def test_doctor_names_an_upside_down_imu(start, cable, tmp_path):
    cable.route_multicast()
    wiring = load_rig("mini-cheetah-can").model_dump(mode="json")
    wiring["imu"]["mounting"][1] *= -1
    (tmp_path / "true.yaml").write_text(yaml.safe_dump(wiring))
    options = "--rig", "mini-cheetah-can", "--wiring", "true.yaml"
    emulator = emulate(start, cable.robot, tmp_path / "rig.yaml", *options)
    options = "--rig", "rig.yaml", "--seconds", 0.1, "--json", "found.json"
    doctor = start("cheetah-robot", "doctor", *options, prefix=cable.robot)
    assert doctor.status() == 1 and "FAIL  imu: it reads upside down" in doctor.output
    findings = json.loads((tmp_path / "found.json").read_text())["findings"]
    assert {"multicast", "pose"} <= {
        each["subject"] for each in findings if each["verdict"] == "ok"
    }
    assert "Motors:" not in emulator.output


def test_a_sound_can_robot_passes_and_an_edited_rig_is_kept(start, cable, tmp_path):
    cable.route_multicast()
    (rig := tmp_path / "rig.yaml").write_text(f"{TITLE}# mine")
    emulate(start, cable.robot, rig, "--rig", "mini-cheetah-can", "--stand")
    assert (tmp_path / "rig.yaml.1").read_text().endswith("# mine")
    doctor = start("cheetah-robot", "doctor", "--rig", rig, "--seconds", 0.1, prefix=cable.robot)
    assert doctor.status() == 0, doctor.output


def test_a_motor_is_found_and_jogged(start):
    emulator = start("cheetah-sim", "emulate", "--bench", "ak80-9", "--id", 7).expect("Ctrl-C")
    bus = "--interface", "serial", "--port", emulator.output.split(" at ")[-1].splitlines()[0]
    jog = start("cheetah-robot", "motor", "jog", "--by", 0.5, "--motor", "ak80-9", *bus)
    assert jog.status() == 0, jog.output
    assert float(jog.output.split("It turned ")[1].split()[0]) == pytest.approx(0.5, abs=0.03)
