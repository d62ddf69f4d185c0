"""The trot follows its command, with the real estimator and noisy sensors."""

import math

import numpy as np
import pytest

from sim.engine.run import simulate

IMU_DRIFT = 0.003  # [rad/s] of a healthy robot's heading, which nothing on board can see
COMMANDS = [(0, 0, 0), (0.5, 0, 0), (1, 0, 0), (2, 0, 0), (-1, 0, 0)]
COMMANDS += [(0, 0.5, 0), (0, -0.5, 0), (0, 0, 2), (0, 0, -2)]


def trot(command, yaw, seed, duration):
    event = {"set": {"control_mode": 4, "gait": "trot"}, "velocity": command, "ramp": 1}
    trace = simulate({"duration": duration, "seed": seed, "start": {"yaw": yaw}, "events": [event]})
    assert not trace["trunk_contact"].any() and not trace["estop"].any()
    return trace


@pytest.mark.parametrize(("seed", "yaw"), list(enumerate([0, math.pi, -1.9])))
@pytest.mark.parametrize("command", COMMANDS, ids=str)
def test_velocity_is_within_five_percent(command, yaw, seed):
    steady = trot(command, yaw, seed, duration=5)[1250:]
    v_heading = (steady["vx"] + 1j * steady["vy"]) * np.exp(-1j * steady["yaw"])
    reached = v_heading.real.mean(), v_heading.imag.mean(), steady["wz"].mean()
    assert reached == pytest.approx(command, rel=0.05, abs=0.05)


@pytest.mark.heavy
def test_a_minute_in_place_drifts_little():
    trace = trot((0, 0, 0), 2.5, 7, duration=60)
    assert np.hypot(trace["x"], trace["y"]).max() < 0.1
    assert abs(trace["est_yaw"]).max() < math.radians(5)
    assert abs(trace["yaw"] - 2.5).max() < math.radians(5) + 60 * IMU_DRIFT
    assert np.count_nonzero(np.diff(trace["contact0"])) > 200  # it did step
