"""Motors that tell no temperature are guarded by a model. The simulator's windings judge it."""

import numpy as np
import pytest
import yaml

from cheetah import load_robot
from robot.rig.format import load_rig
from tests.user.driving import ask, at, drive

ROBOTS = {"spine": "mini-cheetah", "can": "mini-cheetah", "ethercat": "cheetah-3"}
TROT = at(0, control_mode=4, gait="trot")


def quick(name, folder, thermal_time, weaker=1.0):
    """Save a robot whose windings settle sooner, so that a short run stands for a long one."""
    robot = load_robot(name)
    content = robot.description.model_dump(mode="json")
    for leg in filter(None, content["legs"].values()):
        for joint, torque in zip(leg["joints"], robot.bodies.continuous_torque[0], strict=True):
            joint["actuator"] |= {"thermal_time": thermal_time}
            joint["actuator"] |= {"continuous_torque": float(torque) / weaker}
    (folder / "robot.yaml").write_text(yaml.safe_dump(content))
    return str(folder / "robot.yaml")


@pytest.mark.parametrize(
    "link", ["spine", "can", pytest.param("ethercat", marks=pytest.mark.heavy)]
)
def test_an_overloaded_motor_stops_the_robot_at_the_rigs_temperature(link, tmp_path):
    robot = quick(ROBOTS[link], tmp_path, thermal_time=2, weaker=5)
    run = drive(
        ask(0, 3), link=link, robot=robot, duration=3, watch=lambda s: s.link.watchdog.fault
    )
    assert any("too hot" in text and "by its model" in text for text in run.said), run.said
    assert run.trace["motor_temperature"][-1] == pytest.approx(80, abs=5)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("link", "speed", "condition"),
    [
        ("spine", 2, "healthy"),
        ("spine", 1.5, "worn"),
        ("can", 2, "healthy"),
        ("ethercat", 1, "healthy"),
    ],
)
def test_a_trot_that_lasts_does_not(link, speed, condition, tmp_path):
    robot = quick(ROBOTS[link], tmp_path, thermal_time=2)
    events = TROT, {"velocity": [speed, 0, 0], "ramp": 1.5}
    run = drive(*events, link=link, robot=robot, condition=condition, duration=7)
    assert not run.trace["estop"].any(), run.said


def test_a_motor_that_tells_its_temperature_is_believed(tmp_path):
    rig = load_rig("mini-cheetah-can").model_dump(mode="json")
    for joint in rig["joints"].values():
        joint["motor"] = "ak80-9"
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(rig))
    keys = {"robot": quick("m", tmp_path, 1, weaker=5), "rig": str(tmp_path / "rig.yaml")}
    run = drive(ask(0, 3), link="can", duration=2, watch=lambda s: s.link.watchdog.fault, **keys)
    assert "at 81 °C)" in run.said[-1]


def test_the_controller_gets_what_the_motors_report_and_nothing_else(tmp_path):
    rig = load_rig("mini-cheetah-can").model_dump(mode="json")
    rig["joints"]["FR_knee"]["motor"] = "ak80-9"
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(rig))
    ends = []
    for keys in ({"link": "can", "rig": str(tmp_path / "rig.yaml")}, {"link": "spine"}):
        drive(ask(0, 3), duration=0.4, watch=lambda s: ends.append(s) if s.finished else 0, **keys)
    can, spine = (each.link.watchdog.readings.sensors for each in ends)
    true = ends[0].physics.truth.tau
    assert np.abs(true).max() > 2 and np.abs(can.tau - true).max() < 1
    assert can.motor_temperature.ravel().tolist() == [0, 0, 25, *[0] * 9]
    assert not (spine.tau.any() or spine.motor_temperature.any() or spine.battery_voltage)
