"""The TI boards' memory images, and the driver of their chain."""

import numpy as np

from robot.drivers.base import MotorCommands
from robot.drivers.ethercat.codec import COMMAND, DATA, TARGETS
from tests.reference import vectors
from tests.robot.drivers.ports import Chain, enable, opened


def images(loops, q=0.1):
    data = np.zeros(4, DATA)
    data["q"], data["loop_count_ti"] = q, loops
    return [each.tobytes() for each in data]


def sent(driver):
    return np.frombuffer(b"".join(driver.port.sent[-1]), COMMAND)


def test_images_match_byte_for_byte():
    for case in vectors("ethercat-ti")["cases"]:
        for layout, part in ((COMMAND, "command"), (DATA, "data")):
            image = np.zeros(1, layout)
            for field, value in case[part].items():
                image[field] = value
            assert image.tobytes().hex() == case[f"{part}_hex"], case["name"]


def test_the_driver_puts_each_value_in_its_place():
    case = vectors("ethercat-ti")["cases"][0]
    inputs = images(1)
    inputs[2] = bytes.fromhex(case["data_hex"])
    targets = np.zeros((5, 12))
    targets[:, 6:9] = [case["command"][field] for field in TARGETS]
    driver = enable(opened("cheetah-3", "legs", Chain(inputs)), targets)
    expected = np.frombuffer(bytearray.fromhex(case["command_hex"]), COMMAND)
    for field in ("position_des", "velocity_des", "kp", "kd", "force_ff", "zero_offset"):
        expected[field] = 0  # the Cartesian terms are in tau_ff
    assert driver.port.sent[-1][2] == expected.tobytes()
    np.testing.assert_allclose(driver.readings.q[6:9], case["data"]["q"], rtol=1e-7)
    np.testing.assert_allclose(driver.readings.qd[6:9], case["data"]["dq"], rtol=1e-7)


def test_a_bad_cycle_is_not_taken_for_fresh():
    driver = opened("cheetah-3", "legs", Chain(images(1)))
    driver.step(1.0)
    for inputs in (None, images(2, np.nan), images(3, 0.5)[:3]):
        driver.port.inputs = inputs
        driver.step(2.0)
        assert (driver.readings.time == 1.0).all() and np.allclose(driver.readings.q, 0.1)


def test_a_board_whose_loop_has_stopped_is_named():
    driver = opened("cheetah-3", "legs", Chain(), 0.001)
    for cycle in range(1, 15):
        driver.port.inputs = images([cycle, 1, cycle, cycle])
        driver.step(cycle)
    assert list(driver.readings.time[::3]) == [14, 1, 14, 14]
    assert driver.readings.fault.startswith("FL_abad: the loop counter")


def test_a_broken_chain_is_not_enabled_and_closing_disables():
    driver = opened("cheetah-3", "legs", Chain(None))
    driver.step(0.0)
    driver.commands = MotorCommands(np.ones((5, 12)), True)
    driver.step(1.0)
    assert not sent(driver)["enable"].any() and not sent(driver)["kp_joint"].any()
    port = driver.port
    port.inputs = images(1)
    assert (sent(enable(driver, 1.0))["enable"] == 1).all()
    driver.close()
    assert not np.frombuffer(b"".join(port.sent[-1]), COMMAND)["enable"].any()
