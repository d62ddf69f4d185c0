"""However it is handled, no shipped controller throws the robot or races a free joint."""

import numpy as np
import pytest

from tests.onnx_models import linear_model
from tests.user.handling import violence
from tests.user.test_parameter_ranges import CONTROLLERS

LINKS = {
    "direct": "go2",
    "shared-memory": "a1",
    "spine": "mini-cheetah",
    "can": "mini-cheetah",
    "ethercat": "cheetah-3",
    "unitree": "go2",
}


def first_settings(controller, folder):
    if controller == "trajectory":
        return {"trajectory_file": "paddle", "trajectory_loop": True}
    if controller != "policy":
        return {}
    pytest.importorskip("onnxruntime")
    weights = np.zeros((48, 12))
    weights[45, 2] = 0.3  # vx moves a knee
    return {"policy_file": "go1", "policy_model": linear_model(folder / "a.onnx", weights)}


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_briefly(controller, tmp_path):
    robot = "go1" if controller == "policy" else "mini-cheetah"
    first = first_settings(controller, tmp_path)
    assert not violence(controller, robot, "direct", 0, 8 if controller == "mit" else 2.5, first)


@pytest.mark.heavy
@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("controller", CONTROLLERS)
def test_on_every_link(controller, link, tmp_path, compiled):
    robot = {"policy": "go1", "trajectory": "mini-cheetah"}.get(controller, LINKS[link])
    first, seed = first_settings(controller, tmp_path), list(LINKS).index(link) + 1
    assert not violence(controller, robot, link, seed, 6 if controller == "mit" else 2.5, first)


def test_the_check_finds_a_controller_that_jumps(tmp_path):
    (file := tmp_path / "hop.py").write_text(
        "from robot import RobotController\n"
        "class Hop(RobotController):\n"
        "    def run(self):\n"
        "        self.legs.command.q_des = self.robot.stand_pose * (1 - 0.8 * (self.time > 0.1))\n"
        "        self.legs.command.kp_joint = 60.0\n"
    )
    assert "thrown" in violence(f"{file}:Hop", "mini-cheetah", "direct", 0, 0.3)
