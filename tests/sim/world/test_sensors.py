import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cheetah import load_robot
from cheetah.math import GRAVITY
from cheetah.records import Sensors
from sim.engine.launch import started_controller
from sim.engine.simulation import Simulation
from sim.parameters import SimulatorParameters
from sim.physics.base import Truth
from sim.physics.true_robot import TrueRobot
from sim.scenario.format import make_scenario
from sim.world.sensors.model import SensorModel

QUIET = {f"vectornav_imu_{name}_noise": 0 for name in ("accelerometer", "gyro", "quat")}


def record(move, ticks=500, **parameters):
    """Return the sensors of each 2 ms tick, while move(time, truth) sets the truth."""
    truth, sensors, rows = Truth(), Sensors(), []
    truth.quat[0], model = 1, SensorModel(TrueRobot(load_robot("m")), truth)
    model.configure(SimulatorParameters.for_robot(load_robot("m"), **parameters))
    for time in 0.002 * np.arange(ticks):
        move(time, truth)
        model.sample(time, (), sensors)
        rows.append(sensors.array.copy())
    return np.concatenate(rows)


def test_noise_is_uniform_within_its_half_width():
    error = record(lambda *_: None, 2000, vectornav_imu_gyro_noise=0.1)["omega_body"]
    assert 0.099 < np.abs(error).max() <= 0.1
    assert error.std() == pytest.approx(0.1 / np.sqrt(3), rel=0.03)


def test_biases_are_in_trunk_axes():
    attitude = Rotation.from_euler("xyz", [0.3, 0.2, 2])

    def hold(time, truth):
        truth.quat = attitude.as_quat(scalar_first=True)

    bias = np.array([0.01, 0.02, 0.03])
    names = ("imu_gyro_bias", "imu_accelerometer_bias", "imu_orientation_bias")
    (row,) = record(hold, 1, **QUIET, **dict.fromkeys(names, tuple(bias)))
    assert row["omega_body"] == pytest.approx(bias)
    assert row["accel_body"] == pytest.approx(attitude.inv().apply([0, 0, GRAVITY]) + bias)
    reported = Rotation.from_quat(row["quat"], scalar_first=True)
    assert (attitude.inv() * reported).as_rotvec() == pytest.approx(bias)


def test_a_slow_late_imu_is_stamped_on_arrival():
    def spin_up(time, truth):
        truth.omega_body[0] = time

    rows = record(spin_up, imu_rate=200, imu_delay=0.01, **QUIET)
    assert len(set(rows["imu_time"])) == 200
    assert (rows["time"] - rows["imu_time"]).max() < 0.005
    assert rows["omega_body"][:, 0] == pytest.approx(np.maximum(rows["imu_time"] - 0.01, 0))


@pytest.mark.parametrize("kicked", [0.101, 0.103, 0.109])
def test_a_slow_accelerometer_feels_a_kick_between_its_samples(kicked):
    def kick(time, truth):
        truth.v_world[1] = time > kicked

    rows = record(kick, imu_rate=100, imu_delay=0.004, **QUIET)
    assert 0.002 * rows["accel_body"][:, 1].sum() == pytest.approx(1)


def test_going_home_is_no_jolt():
    events = [{"set": {"imu_delay": 0.004}}, {"at": 0.01, "kick": [0, 0, 3]}]
    simulation = Simulation(make_scenario({"events": events}))
    with started_controller(simulation) as link:
        simulation.attach(link)
        for _ in range(20):
            simulation.tick()
        simulation.world.go_home()
        for _ in range(10):
            simulation.tick()
            assert np.linalg.norm(link.sensors.accel_body) < 3 * GRAVITY
    assert simulation.truth.position == pytest.approx([0, 0, 0.4], abs=0.01)
