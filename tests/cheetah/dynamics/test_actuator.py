import pytest

from cheetah import load_robot
from cheetah.dynamics.actuator import delivered_torque, friction_torque, motor_torque
from tests.cheetah.robots import SHIPPED
from tests.reference import reference


@pytest.mark.parametrize("name", SHIPPED)
def test_torques_match_the_reference(name):
    bodies = load_robot(name).bodies
    for joint, request, qd, torque in reference(f"model_{SHIPPED[name]}")["actuator"]["samples"]:
        ours = motor_torque(bodies, 0, joint, float(request), float(qd))
        ours -= friction_torque(bodies, 0, joint, float(qd))
        assert ours == pytest.approx(torque, rel=1e-9, abs=1e-12)


def test_the_board_and_the_back_emf_both_limit_the_torque():
    bodies = load_robot("mini-cheetah").bodies
    no_load_speed = 24 / (2 * 6 * 0.05)
    assert delivered_torque(bodies, 0, 0, 5.0, 0.0) == 5.0
    assert delivered_torque(bodies, 0, 0, 100.0, 0.0) == 17.0
    assert delivered_torque(bodies, 0, 0, 100.0, no_load_speed) == pytest.approx(0.0, abs=1e-12)
    assert delivered_torque(bodies, 0, 0, -100.0, no_load_speed) == -17.0
