"""Messages in a loop of one's own, encoded by LCM's generated classes."""

import numpy as np
import pytest

from cheetah.records import Sensors, StopCause
from lcm_types import heightmap_t, localization_lcmt, traversability_map_t
from robot import RobotController, RobotRunner
from robot.map_receiver import MapReceiver
from robot.telemetry.map_messages import HEIGHTS, POSE, TRAVERSABILITY, encode

GRID = np.random.default_rng(0).random((100, 100))


def message(kind, **fields):
    result = kind()
    for name, value in fields.items():
        setattr(result, name, np.asarray(value).tolist())
    return result.encode()


def heights(grid=GRID, at=(0.1, 0.2, 0.3)):
    return message(heightmap_t, map=grid, robot_loc=at)


class Collector(RobotController):
    def initialize(self):
        self.maps, self.scans = MapReceiver(self), []
        self.maps.start()

    def run(self):
        self.scans += filter(None, [self.maps.take()])


def play(*messages):
    """Deliver one message after each tick. Return the runner, the scans and the notices."""
    runner, sensors = RobotRunner(Collector, "m"), Sensors()
    sensors.quat[0], sensors.accel_body[2], sensors.q = 1, 9.81, runner.robot.stand_pose
    for tick in range(40):
        runner.step(sensors)
        if tick < len(messages):
            runner.deliver(*messages[tick])
    said = [event["notice"] for event in runner.outbox.take() if "notice" in event]
    return runner, runner.controller.scans, said


def test_our_encoding_is_lcms():
    assert encode(HEIGHTS, GRID, (0.1, 0.2, 0.3)) == heights()


@pytest.mark.parametrize("order", [1, -1])
def test_the_two_maps_pair_in_either_order(order):
    forbidden = message(traversability_map_t, map=-3 * (GRID > 0.5))
    _, (scan,), said = play(*[(HEIGHTS, heights()), (TRAVERSABILITY, forbidden)][::order])
    assert (scan.heights == GRID).all() and (scan.forbidden == (GRID > 0.5)).all() and not said
    assert scan.center.tolist() == [0.1, 0.2, 0.3]


def test_a_pose_lets_a_map_come_in_the_senders_frame():
    pose = message(localization_lcmt, xyz=(10, 20, 5), rpy=(0, 0, np.pi / 2))
    _, (scan,), _ = play((POSE, pose), (HEIGHTS, heights(at=(10, 19.9, 5))))
    np.testing.assert_allclose([*scan.center[:2], scan.yaw], [-0.1, 0, -np.pi / 2], atol=1e-5)


@pytest.mark.parametrize(
    ("channel", "data", "reason"),
    [
        (HEIGHTS, b"", "not a heightmap_t"),
        (HEIGHTS, heights()[:-1], "not a heightmap_t"),
        (HEIGHTS, b"x" + heights()[1:], "not a heightmap_t"),
        (HEIGHTS, heights(np.where(GRID > 0.999, np.nan, GRID)), "not finite"),
        (HEIGHTS, heights(1e300 * GRID), "beyond"),
        (HEIGHTS, heights(at=(0, np.inf, 0)), "not finite"),
        (HEIGHTS, heights(at=(3, 0, 0)), "3.00 m from the robot"),
        (POSE, message(localization_lcmt, rpy=(0, 0, np.nan)), "not finite"),
        (TRAVERSABILITY, traversability_map_t().encode(), "no height map"),
    ],
    ids=range(9),
)
def test_a_bad_message_is_dropped_with_one_notice(channel, data, reason):
    runner, scans, (said,) = play((channel, data), (channel, data), ("unwanted", data))
    assert reason in said and not scans and not runner.stop_cause


def test_a_handler_that_raises_is_an_estop():
    runner, _, _ = play()
    runner.controller.subscribe("mine", lambda data: data[0])
    runner.deliver("mine", b"")
    assert runner.stop_cause == StopCause.CONTROLLER_EXCEPTION
