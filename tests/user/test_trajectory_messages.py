"""A trajectory that comes to a running trajectory-ctrl as a message."""

import numpy as np
import pytest

from cheetah import InputError, load_robot
from cheetah.records import Sensors
from cheetah.trajectory import CHANNEL, Curve, Waypoints, checked_in_steps, load_trajectory
from cheetah.waypoints.message import packed
from robot import RobotRunner
from user.trajectory_controller import TrajectoryController

NAMES = ["FR_knee", "HL_hip"]


class Loop:
    def __init__(self):
        self.runner = RobotRunner(TrajectoryController, "m")
        self.sensors = Sensors()
        self.sensors.quat[0] = 1
        self.sensors.accel_body[2] = 9.81
        self.sensors.q = self.runner.robot.stand_pose
        self.start = self.run(2)[-1]
        self.notices()

    def send(self, times, positions):
        table = np.reshape(positions, (-1, 2)).astype(float)
        self.runner.deliver(CHANNEL, packed(Waypoints(NAMES, np.array(times, float), table)))

    def run(self, seconds):
        """Return the two joints' targets at each tick. The joints follow them exactly."""
        targets = []
        for _ in range(round(seconds / self.runner.dt)):
            s = self.sensors
            s.time = s.imu_time = s.leg_time = s.time + self.runner.dt
            q_des = self.runner.step(s).q_des
            if not self.runner.stop_cause:
                s.q = q_des
            targets.append([s.q[0, 2], s.q[3, 1]])
        return np.array(targets)

    def notices(self):
        return " ".join(event.get("notice", "") for event in self.runner.outbox.take())


@pytest.fixture
def loop():
    return Loop()


def test_it_meets_each_point_at_its_time_and_no_points_stop_it(loop):
    loop.send([1, 1.5], [[2.0, -1.0], [1.8, -0.5]])
    targets = loop.run(1.6)
    assert targets[[499, 749]] == pytest.approx(np.array([[2.0, -1.0], [1.8, -0.5]]), abs=0.005)
    assert np.abs(np.diff(targets, axis=0)).max() < 0.004
    loop.send([1], [1.0, -1.0])
    reached = loop.run(0.5)[-1]
    loop.send([], [])
    assert reached[0] < 1.6 and loop.run(0.6)[-1] == pytest.approx(reached, abs=1e-6)


def test_a_refusal_is_a_files_and_moves_nothing(loop, tmp_path):
    for step, knee in ((1.0, 9.0), (0.01, 2.5), (0.04, 2.4), (0.0, 1.7)):
        (file := tmp_path / "a.csv").write_text(f"t,FR_knee,HL_hip\n0,1.6,-0.8\n{step},{knee},0")
        with pytest.raises(InputError) as refusal:
            load_trajectory(file, loop.runner.robot)
        loop.send([0, step], [[1.6, -0.8], [knee, 0]])
        assert (loop.run(0.1) == loop.start).all()
        assert str(refusal.value).removeprefix(f"{file}: ") in loop.notices()
    for damaged in (b"", b"[1, 2]\n", b'[["a"], 0, 0]\nabc', b'[["a"], 0, 0]\n' + b"\xff" * 16):
        loop.runner.deliver(CHANNEL, damaged)
        assert "damaged" in loop.notices() and not loop.runner.stop_cause


def test_an_estop_drops_it(loop):
    loop.send([0.5], [2.4, -1.2])
    loop.sensors.stop_cause = 1
    loop.run(0.01)
    loop.sensors.stop_cause = 0
    loop.runner.set_parameters({"control_mode": 0})
    assert loop.run(1)[-1] == pytest.approx(loop.start, abs=1e-6)


def test_the_curve_that_is_made_in_steps_is_the_same():
    times = np.arange(8.0)
    positions = np.random.default_rng(0).uniform([1.2, -1.2], [2.0, -0.4], (8, 2))
    steps = checked_in_steps(waypoints := Waypoints(NAMES, times, positions), load_robot("m"))
    with pytest.raises(StopIteration) as end:
        while True:
            next(steps)
    between = np.linspace(-1, 8, 200)
    np.testing.assert_allclose(end.value.value.curve.at(between), Curve(waypoints).at(between))
