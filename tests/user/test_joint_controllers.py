"""jpos-ctrl, leg-invdyn-ctrl and trajectory-ctrl."""

import numpy as np
import pytest

from cheetah import InputError, load_robot
from cheetah.records import Sensors
from robot import RobotRunner
from robot.core.loading import load_controller
from sim.engine.run import simulate
from sim.scenario.format import load_scenario
from tests.reference import shared_file
from tests.user.driving import at, columns, drive

STAND = at(0, go_home=True)


def bench(controller, **parameters):
    runner, sensors = RobotRunner(load_controller(controller), "mini-cheetah"), Sensors()
    sensors.quat, sensors.accel_body = (1, 0, 0, 0), (0, 0, 9.81)
    sensors.q = runner.robot.stand_pose
    runner.set_parameters(parameters)
    return runner, sensors


def test_jpos_follows_the_originals_sine():
    trace = drive(STAND, controller="jpos", duration=5).trace[-500:]
    assert np.abs(columns(trace, "q") - np.sin(trace["t"])[:, None]).max() < 0.12


def test_the_originals_file_loads_into_jpos():
    file, sent = shared_file("original-config/c3-jpos-user-parameters.yaml"), []
    result = drive(
        controller="jpos",
        robot="cheetah-3",
        parameter_files=[str(file)],
        duration=0.01,
        watch=lambda simulation: sent.append(simulation.link.commands),
    )
    assert not result.said and (sent[-1].kp == 1).all() and (sent[-1].kd == 0.1).all()


def test_jpos_only_damps_while_asked_to_zero():
    runner, sensors = bench("jpos", zero=1, tau_ff=1)
    sent = runner.step(sensors)
    assert sent.kd.all() and not (sent.kp.any() or sent.tau_ff.any())
    assert "cheetah-robot calibrate" in runner.outbox.take()[0]["notice"]


def test_leg_invdyn_follows_the_originals_sine_by_torque_alone():
    def has_gains(simulation):
        return simulation.link.commands.kp.any() or simulation.link.commands.kd.any()

    chosen = at(0, num_moving_legs=3)
    keys = {"controller": "leg-invdyn", "duration": 4.5, "condition": "ideal"}
    trace = drive(STAND, chosen, watch=has_gains, **keys).trace[-500:]
    signs = [0, 1, 1] * 3 + [0, 0, 0]
    expected = np.outer(np.pi / 3 * np.sin(2 * np.pi * trace["t"]), signs)
    error = np.delete(columns(trace, "q") - expected, [0, 3, 6, 9], axis=1)
    assert trace["t"][-1] == 4.5 and np.abs(error).max() < 0.06
    assert np.ptp(trace["q0"]) > 1 and not trace["self_contact"].any()  # ab/ad swings outward


def test_the_sine_stays_within_a_knee_that_cannot_straighten():
    trace = drive(STAND, controller="leg-invdyn", robot="go1", duration=4).trace
    knee, bodies = trace["q2"][-500:], load_robot("go1").bodies
    assert bodies.q_min[0, 2] + 0.05 < knee.min() < knee.max() - 1.5
    assert knee.max() < bodies.q_max[0, 2] - 0.05


@pytest.mark.parametrize(
    ("controller", "parameters"),
    [("jpos", {"tau_ff": 3}), ("leg-invdyn", {}), ("trajectory", {"trajectory_file": "paddle"})],
)
def test_each_enters_from_the_measured_pose_whenever_the_motors_come_on(controller, parameters):
    runner, sensors = bench(controller, **parameters)
    for shift in (0.2, -0.5):
        sensors.disabled = True
        runner.step(sensors)
        sensors.q += shift
        sensors.disabled = False
        sent = runner.step(sensors)
        torque = sent.kp * (sent.q_des - sensors.q) + sent.kd * sent.qd_des + sent.tau_ff
        assert sent.enable and np.abs(torque).max() < 1.5  # the legs' own weight
        for _ in range(300):
            runner.step(sensors)
        assert not runner.stop_cause


@pytest.mark.parametrize("physics", ["native", "mujoco"])
@pytest.mark.parametrize("name", ["mini-cheetah", "go1"])
def test_feed_forward_leaves_a_fifth_of_the_error_on_a_fast_trajectory(tmp_path, physics, name):
    if physics == "mujoco":
        pytest.importorskip("mujoco")
    robot, file = load_robot(name), tmp_path / "kick.csv"

    def kick(t):  # FR's three joints, at 3 Hz
        return robot.stand_pose[0] + np.outer(1 - np.cos(6 * np.pi * t), (-0.2, 0.4, 0.4))

    times = np.linspace(0, 1, 101)
    table = np.column_stack([times, robot.joint_signs[:3] * kick(times)])
    np.savetxt(file, table, delimiter=",", header=",".join(["time", *robot.joint_names[:3]]))
    errors = []
    for feedforward in (True, False):
        events = STAND, at(0, feedforward=feedforward), at(0.7, trajectory_file=str(file))
        keys = {"controller": "trajectory", "robot": name, "physics": physics, "duration": 2}
        trace = drive(*events, condition="ideal", **keys).trace[500:]  # it plays from 1 s
        errors.append(np.sqrt(np.mean((columns(trace, "q")[:, :3] - kick(trace["t"] - 1)) ** 2)))
    print(f"{name}, {physics}: {errors[0]:.4f} rad RMS with feed-forward, {errors[1]:.4f} without")
    assert errors[0] < errors[1] / 5


def test_the_shipped_trajectory_plays_and_holds_its_end():
    trace = simulate(load_scenario("trajectory"))
    assert np.abs(trace["qd2"]).max() > 8 and not trace["estop"].any()
    np.testing.assert_allclose(
        columns(trace[-1], "q"), [0, -0.8, 1.6] * 4, atol=0.015
    )  # zero errors


def test_a_loop_repeats_and_play_stops_it_without_a_jump():
    runner, sensors = bench("trajectory", trajectory_file="paddle", trajectory_loop=True)
    path = [runner.step(sensors).q_des[0, 2] for _ in range(1400)]
    np.testing.assert_allclose(path[1200:], path[200:400], atol=1e-6)
    runner.set_parameters({"trajectory_play": False})
    assert {runner.step(sensors).q_des[0, 2] for _ in range(200)} == {path[-1]}


def test_a_standing_robot_squats_with_its_weight_fed_forward(tmp_path):
    robot, file = load_robot("mini-cheetah"), tmp_path / "squat.csv"
    file.write_text(f"t,{','.join(robot.joint_names)}\n0{',0,-0.8,1.6' * 4}\n1{',0,-1.1,2.2' * 4}")
    chosen = at(0, trajectory_file=str(file), trajectory_support=1)
    last = drive(chosen, controller="trajectory", duration=2).trace[-1]
    np.testing.assert_allclose(columns(last, "q"), [0, -1.1, 2.2] * 4, atol=0.025)


def test_a_file_is_checked_when_it_is_set(tmp_path):
    (file := tmp_path / "open.csv").write_text("t,FR_knee\n0,1\n1,2\n")
    with pytest.raises(InputError, match="ends 1 rad from where it begins"):
        bench("trajectory", trajectory_file=file, trajectory_loop=True)
    with pytest.raises(InputError, match=r"trajectory_file: .*paddle.* would"):
        bench("trajectory", trajectory_file="paddle", trajectory_speed=10)
