"""The whole chain in the simulator, with the real estimator and sensor noise."""

import numpy as np
import pytest

from cheetah import Robot, load_robot
from cheetah.gait.gaits import load_gaits
from cheetah.locomotion import LocomotionParameters
from sim.engine.launch import started_controller
from sim.engine.simulation import Simulation
from sim.scenario.format import make_scenario
from sim.score.trials import mean_velocity, run_until_fall

ROBOT = load_robot("mini-cheetah")
CHEAP_IMU = {
    "imu_rate": 200,
    "imu_delay": 0.01,
    "imu_gyro_bias": [0.02, -0.02, 0.02],
    "imu_accelerometer_bias": [0.2, -0.2, 0.2],
    "imu_orientation_bias": [0.01, 0.01, 0],
    "vectornav_imu_accelerometer_noise": 0.2,
    "vectornav_imu_gyro_noise": 0.02,
}
FLOOR = {"type": "infinite-plane", "mu": 0.5, "height": 0}


def walk(gait, velocity, duration, *events, parameters=None, **keys):
    """Return the trace of a run in which the robot stayed up."""
    start = [{"set": parameters or {}}, {"at": 0.5, "velocity": velocity, "ramp": 1.5}]
    rows = run_until_fall({}, gait, [*start, *events], duration=duration, **keys)
    assert rows is not None, "the robot fell"
    return rows


def after(rows, time):
    return rows[rows["t"] >= time]


def joints(rows, name):
    return np.column_stack([rows[f"{name}{joint}"] for joint in range(12)])


def feet_down(rows):
    return np.column_stack([rows[f"contact{leg}"] for leg in range(4)])


def chain_after(duration, *events, **keys):
    """Return the Locomotion object at the end of a trot, and its simulation."""
    events = [{"set": {"control_mode": 4}}, *events]
    simulation = Simulation(make_scenario({"duration": duration, "events": events, **keys}))
    with started_controller(simulation) as link:
        simulation.attach(link)
        while not simulation.finished:
            simulation.tick()
    return link.runner.controller.fsm.current.locomotion, simulation


@pytest.mark.parametrize("gait", ["walk", "flying_trot", "pace", "bound", "pronk", "gallop"])
def test_each_main_gait_holds_its_speed_and_its_pattern(gait):
    rows = after(walk(gait, [1.5, 0, 0], 5, start={"yaw": 2.5}), 3)
    assert mean_velocity(rows) == pytest.approx([1.5, 0, 0], abs=0.05)
    assert feet_down(rows).mean(axis=0) == pytest.approx(load_gaits(ROBOT)[gait].duty, abs=0.12)


@pytest.mark.parametrize("gait", list(load_gaits(ROBOT))[8:])
def test_every_other_gait_stays_up(gait):
    assert after(walk(gait, [0.3, 0, 0], 4), 2)["z"].mean() == pytest.approx(0.29, abs=0.03)


def test_cheetah_3_trots():
    rows = walk("trot", [2, 0, 0], 5, robot="cheetah-3")
    assert mean_velocity(after(rows, 3))[0] == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize(
    "world",
    [
        {"delay": 0.004},
        {"mass_scale": 0.8},
        {"mass_scale": 1.2},
        {"parameters": CHEAP_IMU},
        {"parameters": {"use_wbc": 0}},
        {"parameters": {"cmpc_use_sparse": 1}},
        {"parameters": {"mpc_horizon": 25}},
        {"physics": "mujoco"},
    ],
    ids=str,
)
def test_it_trots_at_two_metres_a_second_with(world):
    rows = after(walk("trot", [2, 0, 0], 4.5, **world), 3)
    assert mean_velocity(rows)[0] == pytest.approx(2, rel=0.05)
    assert rows["z"].mean() == pytest.approx(0.29, abs=0.02)


def test_a_long_period_is_one_setting():
    rows = after(walk("trot", [0.5, 0, 0], 7, parameters={"gait_period": 0.6}), 3)
    knee = rows["q2"] - rows["q2"].mean()
    lags = np.arange(200, 400)
    assert lags[np.argmax([knee[:1500] @ knee[lag : lag + 1500] for lag in lags])] * 0.002 == (
        pytest.approx(0.6, abs=0.01)
    )
    assert mean_velocity(rows)[0] == pytest.approx(0.5, abs=0.05)


def test_asked_to_stand_at_speed_it_stops_and_then_neither_shakes_nor_creeps():
    events = {"at": 1, "set": {"gait": "trot"}}, {"at": 3, "set": {"gait": "stand"}}
    rows = after(walk("stand", [1.5, 0, 0], 30, *events), 8)
    assert feet_down(rows).all()
    assert np.abs(joints(rows, "qd")).max() < 0.25  # dry friction alone chatters by 0.1 rad/s
    for part, most in (rows, 0.005), (after(rows, 20), 0.001):  # it settles against dry friction
        assert max(np.ptp(part[name]) for name in ("x", "y", "z", "yaw")) < most


def test_a_standing_robot_steps_when_pushed_and_stands_again():
    rows = walk("stand", [0, 0, 0], 5, {"at": 1, "kick": [0.5, 1.5, 0]})
    assert not feet_down(after(rows, 1)).all()
    assert feet_down(after(rows, 4)).all()


def test_auto_stands_trots_runs_and_stands():
    events = {"at": 3, "velocity": [3.2, 0, 0], "ramp": 1.5}, {"at": 6, "velocity": [0, 0, 0]}
    rows = walk("auto", [1, 0, 0], 10, *events)
    share = [feet_down(after(rows, t)[:260]).mean() for t in (0.01, 2.3, 5.3, 9.3)]
    assert share == pytest.approx([1, 0.5, 0.4, 1], abs=0.05)


def test_spinning_through_half_a_turn_is_like_any_other_moment():
    rows = after(walk("trot", [0, 0, 2], 10), 3)
    near = np.abs(rows["yaw"]) > 2.9
    assert near.sum() > 200
    for signal in (np.abs(rows["wz"] - 2), np.abs(joints(rows, "tau")).max(axis=1)):
        assert signal[near].max() < 1.1 * signal[~near].max()


def test_nothing_depends_on_which_way_it_faces():
    quiet = {f"vectornav_imu_{name}_noise": 0 for name in ("accelerometer", "gyro", "quat")}
    turn = {"at": 0, "velocity": [0, 0, 1.0]}, {"at": 2.08, "velocity": [0, 0, 0]}
    dash = {"at": 3.12, "velocity": [1.5, 0.5, 0]}
    events = [[{"set": quiet}, *before, dash] for before in (turn, ())]
    turned, straight = (run_until_fall({}, "trot", each, duration=6) for each in events)
    assert abs(turned["est_yaw"][-1]) > 2
    assert mean_velocity(after(turned, 3.12)) == pytest.approx(
        mean_velocity(after(straight, 3.12)), abs=0.005
    )


def test_random_commands_and_gait_changes_cause_no_fall():
    random, events, t = np.random.default_rng(1), [], 0.0
    gaits = ["stand", "walk", "trot", "flying_trot", "pace", "bound", "pronk", "gallop", "auto"]
    while (t := t + random.uniform(0.1, 2)) < 40:
        velocity = random.uniform([-1.5, -0.8, -2], [2.5, 0.8, 2])
        velocity[2] /= max(np.hypot(*velocity[:2]) * abs(velocity[2]) / 2, 1)
        events.append(
            {"at": t, "velocity": velocity.tolist(), "set": {"gait": str(random.choice(gaits))}}
        )
    assert walk("trot", [0, 0, 0], 40, *events)["z"].min() > 0.2


def test_it_weighs_a_payload_and_holds_its_height():
    chain, simulation = chain_after(3, payload=9, condition={"strength": 1})
    assert chain.mass_estimator.load.mass == pytest.approx(ROBOT.mass + 9, rel=0.05)
    assert simulation.truth.position[2] == pytest.approx(0.29, abs=0.01)


def test_it_finds_a_slope_with_its_feet_and_leans_with_it():
    ramp = {"type": "box", "mu": 0.5, "depth": 20, "width": 20, "height": 1}
    ramp |= {"position": [0, 0, -0.5], "orientation": [0.1, -0.25, 0]}
    chain, simulation = chain_after(3, {"velocity": [0.5, 0, 0]}, terrain={"ramp": ramp})
    normal = simulation.terrain.boxes[0].rotation[:, 2]
    assert chain.ground.normal == pytest.approx(normal, abs=0.02)
    assert chain.estimate.rotation[:, 2] == pytest.approx(normal, abs=0.04)


def test_it_learns_that_ice_is_slippery():
    chain, _ = chain_after(
        1.4, {"at": 1, "velocity": [1, 0, 0]}, terrain={"ice": FLOOR | {"mu": 0.1}}
    )
    assert chain.friction_estimator.state.friction == pytest.approx(0.13, abs=0.07)


def test_the_estimated_foot_forces_are_the_true_ones():
    chain, simulation = chain_after(1.1, {"velocity": [0.5, 0, 0]}, condition="ideal")
    assert chain._contact.force == pytest.approx(simulation.truth.foot_force, abs=5)


def test_a_failed_solve_is_counted_and_the_feet_share_the_weight():
    chain, _ = chain_after(0.5, {"set": {"gait": "stand"}}, condition="ideal")
    assert chain.mpc.solves > 0 == chain.mpc.failures
    chain.desired.position[0] = np.nan
    chain.plan_forces()
    assert chain.mpc.failures == 1
    assert chain.wbc.contacts.target.force == pytest.approx(
        np.tile([0, 0, 9.81 * chain.mass_estimator.load.mass / 4], (4, 1))
    )


@pytest.mark.parametrize(
    ("number", "gait"), [(0, "trot"), (1, "bound"), (4, "stand"), (8, "pace"), (15, "flying_trot")]
)
def test_the_originals_numbers_select_their_gaits(number, gait):
    for given in (number, float(number), str(number)):
        parameters = LocomotionParameters.for_robot(ROBOT, cmpc_gait=given)
        assert (parameters.gait, parameters.world_frame_command) == (gait, number >= 10)
    described = ROBOT.description.model_copy(update={"parameters": {"cmpc_gait": number}})
    assert LocomotionParameters.for_robot(Robot(described)).gait == gait


def test_a_world_frame_command_goes_straight_while_the_robot_spins():
    rows = after(walk("trot", [0.8, 0, 2], 6, parameters={"cmpc_gait": 19}), 3)
    means = [rows[name].mean() for name in ("vx", "vy", "wz")]
    assert means == pytest.approx([0.8, 0, 2], abs=0.05)


def test_late_commands_are_not_taken_for_the_ground():
    step = {
        "type": "box",
        "mu": 0.5,
        "depth": 8,
        "width": 8,
        "height": 0.24,
        "position": [4.8, 0, 0],
    }
    terrain = {"floor": FLOOR, "step": step | {"orientation": [0, 0, 0]}}
    rows = after(walk("trot", [0.5, 0, 0], 7, terrain=terrain, delay=0.004), 6)
    assert rows["z"].mean() == pytest.approx(0.12 + 0.29, abs=0.015)


def test_round_feet_roll_without_fooling_the_estimate(tmp_path):
    file = tmp_path / "round.yaml"
    file.write_text(ROBOT.path.read_text().replace("radius: 0}", "radius: 0.025}"))
    assert load_robot(file).bodies.foot_radius.min() == 0.025
    rows = after(walk("trot", [1.5, 0, 0], 5, robot=str(file)), 3)
    assert mean_velocity(rows)[0] == pytest.approx(1.5, rel=0.02)


def test_a_turn_too_tight_for_the_speed_is_taken_slower():
    forward, _, turn = mean_velocity(after(walk("trot", [3, 0, 2], 6), 4))
    assert (forward, turn) == pytest.approx((1.75, 2), rel=0.05)
