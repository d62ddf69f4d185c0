"""The conditions, as a controller measures them."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cheetah import FloatingBaseModel, InputError, Robot, load_robot
from cheetah.math import GRAVITY
from cheetah.records import LegCommands, Sensors
from robot.log.read.reader import Log
from scripts.urdf_variants import VARIANTS, Variant
from sim.engine.run import simulate
from sim.parameters import SimulatorParameters
from sim.physics.base import Truth
from sim.physics.true_robot import TrueRobot
from sim.scenario.condition import Condition
from sim.scenario.format import make_scenario, with_world
from sim.world.boards import Boards
from sim.world.sensors.model import SensorModel
from tests.sim.physics.rig import DT, Rig

QUIET = {f"vectornav_imu_{name}_noise": 0 for name in ("accelerometer", "gyro", "quat")}
TICK = 0.002


def sensed(condition, move=lambda *_: None, ticks=1500, robot="m", seed=0):
    """Return each tick's Sensors, while move(time, truth) sets the truth."""
    true, truth, sensors = TrueRobot(load_robot(robot), condition, seed), Truth(), Sensors()
    truth.quat[0], model, rows = 1, SensorModel(true, truth), []
    model.configure(SimulatorParameters.for_robot(true.robot, **QUIET))
    model.start(TICK)
    for time in TICK * np.arange(ticks):
        move(time, truth)
        model.sample(time, (), sensors)
        rows.append(sensors.array.copy())
    return np.concatenate(rows)


def test_a_worn_robot_at_rest_shows_the_tables_errors():
    rows = sensed(Condition(like="worn"))
    assert rows["qd"].std() == pytest.approx(0.15, rel=0.03)
    assert rows["qd"][:, 0, 0] / 0.064 == pytest.approx(np.rint(rows["qd"][:, 0, 0] / 0.064))
    assert 0.012 < np.abs(rows["q"][0]).max() < 0.0202 and not np.ptp(rows["q"], axis=0).any()
    assert rows["accel_body"].std(axis=0) == pytest.approx([1, 1, 1], rel=0.06)
    assert rows["omega_body"].std(axis=0) == pytest.approx([0.03] * 3, rel=0.06)
    attitude = Rotation.from_quat(rows["quat"][-1], scalar_first=True)
    assert np.abs(attitude.as_euler("xyz")) == pytest.approx([0.017, 0.017, 0.003 * 3], abs=1e-4)
    still = sensed(Condition(like="worn", vibration=0), ticks=1)[0]
    assert np.abs(still["omega_body"]) == pytest.approx([0.003] * 3)
    felt = Rotation.from_quat(still["quat"], scalar_first=True).inv().apply([0, 0, GRAVITY])
    assert np.abs(still["accel_body"] - felt) == pytest.approx([0.1] * 3)


def test_seeds_draw_different_robots_and_a_seed_the_same_one():
    robots = [TrueRobot(load_robot("m"), Condition(), seed) for seed in (0, 0, 1, 2, 3, 4)]
    assert len({bytes(each.motors.raw) for each in robots}) == 5


def test_ideal_is_the_description():
    for name in ("m", "go2"):
        robot = load_robot(name)
        assert TrueRobot(robot, Condition(like="ideal"), seed=3).bodies.raw == robot.bodies.raw


@pytest.mark.parametrize("latency", [0.003, 0.006, 0.05, 0.3])
def test_readings_are_half_the_latency_old_and_stamped_on_arrival(latency):
    def clock(time, truth):
        truth.q[:] = truth.omega_body[0] = time

    rows = sensed(Condition(like="ideal", latency=latency), clock, ticks=4000)[200:]
    ages = (rows["time"] - rows["q"][:, 0, 0]) / (latency / 2)
    assert ages.min() > 2 / 3 - 1e-6 and ages.max() < 4 / 3 + 1e-6 and np.ptp(ages) > 0.4
    assert ages.mean() == pytest.approx(1, abs=0.02 + latency)
    assert (np.diff(rows["q"][:, 0, 0]) >= 0).all()
    assert rows["omega_body"][:, 0] == pytest.approx(rows["q"][:, 0, 0])
    assert (rows["imu_time"] == rows["time"]).all() and (rows["time"] == rows["leg_time"].T).all()


@pytest.mark.parametrize("latency", [0.003, 0.025])
def test_commands_take_the_other_half_on_top_of_the_delay(latency):
    rig, commands, ages = Rig(), LegCommands(), []
    boards = Boards(rig.physics, TICK, DT, 0.004, latency)
    rig.physics.step = lambda acted, dt, count: ages.extend([acted.tau_ff[0, 0]] * count)
    for tick in range(3000):
        commands.tau_ff = TICK * tick
        boards.advance(commands, 1.0)
    ages = (DT * np.arange(len(ages)) - ages)[100:]
    held = (TICK - DT) / 2  # a command stays in force for a tick
    assert ages.mean() == pytest.approx(DT + 0.004 + latency / 2 + held, abs=4e-4)


def test_the_accelerometer_feels_its_lever_arm():
    def spin_up(time, truth):
        truth.omega_body[2] = 4 * time
        truth.quat = Rotation.from_euler("z", 2 * time**2).as_quat(scalar_first=True)

    last = sensed(Condition(like="ideal"), spin_up, 501)[-1]  # the IMU is 5 cm ahead
    assert last["accel_body"] == pytest.approx([-(4**2) * 0.05, 4 * 0.05, GRAVITY], abs=0.005)


def test_a_robot_reports_only_what_it_measures_and_no_strength(tmp_path):
    fields = {}
    for robot in ("mini-cheetah", "go1"):
        keys = {"robot": robot, "duration": 1, "condition": {"strength": 0.6, "latency": 0.05}}
        assert not simulate(keys, tmp_path / robot)["estop"].any()
        run = Log(tmp_path / robot).recording()
        fields[robot] = {name: rows[300:].mean(axis=0) for name, rows in run.read().items()}
    assert run.world["condition"]["strength"] == 0.6 and run.world["condition"]["like"] == "healthy"
    cheetah, go1 = fields.values()
    assert (
        not cheetah["sensors.foot_force"].any() and not cheetah["sensors.motor_temperature"].any()
    )
    assert go1["true.tau"][:, 2] / go1["sensors.tau"][:, 2] == pytest.approx([0.6] * 4, rel=0.07)
    gains = go1["sensors.foot_force"] / np.linalg.norm(go1["true.foot_force"], axis=1)
    assert gains.min() > 0.7 and np.ptp(gains) > 0.1
    assert (
        go1["sensors.motor_temperature"].min() >= 25 and 24 < go1["sensors.battery_voltage"] < 24.7
    )


def reflected(true):
    """Return what the true robot's joints have in inertia beyond the description's."""
    other = Robot(true.robot.description)
    other.bodies.assign(true.bodies)
    ours, theirs = (FloatingBaseModel(each).mass_matrix() for each in (other, true.robot))
    return np.diag(ours - theirs)[6:9]


def test_rotors_are_scaled_or_else_typical(tmp_path):
    tripled = TrueRobot(load_robot("m"), Condition(rotor_inertia=3))
    assert reflected(tripled) == pytest.approx([0.0046, 0.0046, 0.011], rel=0.06)
    go1 = load_robot(Variant().write(tmp_path / "go1.urdf"))
    assert reflected(TrueRobot(go1, Condition())) == pytest.approx([0.0045, 0.0045, 0.01], rel=0.08)
    assert not reflected(TrueRobot(go1)).any()


def test_torques_and_lengths_follow_the_robots_size_unless_they_are_given(tmp_path):
    for name, size in (("2.5 kg", 2.5 / 8.5), ("55 kg", 55 / 16.5)):
        mass = load_robot(VARIANTS[name].write(tmp_path / "a.urdf")).mass
        values = Condition(like="worn").values(mass)
        assert values["friction"] == pytest.approx(0.5 * size ** (4 / 3))
        assert values["com_offset"] == pytest.approx(0.02 * size ** (1 / 3))
        assert Condition(friction=0.3).values(mass)["friction"] == 0.3
    assert TrueRobot(load_robot("go2"), Condition(like="worn")).bodies.friction[0].tolist() == [
        0.5,
        0.5,
        0.66,
    ]


def test_the_condition_acts_on_an_emulated_link(tmp_path):
    simulate(
        {"link": "spine", "duration": 0.1, "condition": {"joint_offset": 0.05}}, tmp_path / "a"
    )
    trace = simulate({"link": "spine", "duration": 0.002, "condition": "ideal"})
    read = Log(tmp_path / "a").recording().read()["sensors.q"][0].ravel()
    assert 0.02 < np.abs(read - [trace[f"q{i}"][0] for i in range(12)]).max() < 0.051


def test_pushes_add_up_and_end():
    events = [
        {"at": 0, "kick": [0, 0, 12]},
        {"at": 0.3, "push": [20, 0, 0], "for": 0.1},
        {"at": 0.35, "push": [20, 10, 0], "for": 0.1},
    ]
    pushed, free = (simulate({"duration": 0.7, "events": each}) for each in (events, events[:1]))
    gained = [np.mean(pushed[axis][-50:] - free[axis][-50:]) for axis in ("vx", "vy")]
    assert gained == pytest.approx(np.array([4, 1]) / load_robot("m").mass, abs=0.05)


def test_another_description_can_be_the_true_robot():
    trace = simulate({"robot": "go1", "true_robot": "go2", "duration": 0.002})
    assert trace["z"][0] == pytest.approx(0.303, abs=1e-3)


def test_the_ways_to_name_a_condition():
    assert str(make_scenario({}).condition) == "healthy"
    assert str(make_scenario({"Condition": "Worn"}).condition) == "worn"
    chosen = with_world(make_scenario({}), None, None, "{Latency: 0.02}")
    assert str(chosen.condition) == "{like: healthy, latency: 0.02}"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"condition": "wron"}, "Did you mean 'worn'"),
        ({"condition": ["worn"]}, "healthy, worn, ideal"),
        ({"condition": {"latncy": 0.01}}, "Did you mean 'latency'"),
        ({"condition": {"latency": 25}}, "condition.latency: got 25.*at most 0.5"),
        ({"payload": {"mass": 1, "position": [0, 1]}}, "payload.position"),
        ({"payload": True}, "payload.*expected a finite number"),
        ({"events": [{"for": 1}]}, "`fault` or a `push`"),
    ],
)
def test_bad_input_names_its_cause(keys, cause):
    with pytest.raises(InputError, match=cause):
        make_scenario(keys)
