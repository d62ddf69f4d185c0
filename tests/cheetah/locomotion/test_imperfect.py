"""Walking on a robot that differs from its description."""

import numpy as np
import pytest

from cheetah import load_robot
from robot import RobotRunner
from sim.score.trials import mean_velocity
from tests.marks import heavy
from tests.user.driving import at, drive, modes, tilt


def trot(velocity, duration, *events, **keys):
    """Return a run in which the robot stayed up, with its controller."""
    seen = []
    start = at(0, control_mode=4), {"at": 0.3, "velocity": velocity, "ramp": 1}
    run = drive(*start, *events, duration=duration, watch=seen.append, **keys)
    assert modes(run.trace) == [4] and not run.trace["trunk_contact"].any()
    run.controller = seen[0].link.runner.controller
    run.last = run.trace[run.trace["t"] > duration - 1]
    run.slowed = [text for text in run.said if text.startswith("Slowing")]
    return run


@pytest.mark.parametrize("measured", [True, False])
@pytest.mark.parametrize("latency", [0.006, 0.025])
def test_it_estimates_its_delay_with_or_without_measured_torque(latency, measured, monkeypatch):
    def step_without_torque(runner, sensors, operator, step=RobotRunner.step):
        sensors.tau = 0.0
        return step(runner, sensors, operator)

    if not measured:
        monkeypatch.setattr(RobotRunner, "step", step_without_torque)
    run = trot([1, 0, 0], 4, condition={"latency": latency})
    assert run.controller.estimator.contact.delay.delay == pytest.approx(latency, abs=0.004)
    assert mean_velocity(run.last)[0] == pytest.approx(1, rel=0.1)


def test_it_learns_that_its_rotors_are_heavier():
    run = trot([1, 0, 0], 5, condition={"rotor_inertia": 3})
    missing = 2 * np.array([0.0023, 0.0055])  # [kg·m²] of the hip and the knee
    learnt = run.controller.estimator.contact.errors.inertia[:, 1:].mean(axis=0)
    assert learnt == pytest.approx(missing, rel=0.4)


@pytest.mark.parametrize("physics", ["native", "mujoco"])
def test_the_estimated_height_does_not_climb_on_a_level_floor(physics):
    run = trot([1.5, 0, 0], 10, condition="worn", physics=physics)
    assert np.abs(run.trace["est_z"] - run.trace["z"]).max() < 0.03
    assert run.controller.fsm.current.locomotion.friction_estimator.state.friction > 0.3
    assert not run.trace["self_contact"].any() and not run.slowed


def test_the_trunk_levels_under_a_payload_at_one_side():
    payload = {"mass": 3, "position": [0, 0.1, 0.1]}
    assert tilt(trot([0.5, 0, 0], 6, robot="go1", payload=payload).last).mean() < 2


@pytest.mark.parametrize("push", [[0, 20, 0], [-25, 0, 0]])
def test_it_holds_its_ground_against_a_steady_push(push):
    run = trot([0, 0, 0], 6, {"at": 1, "push": push, "for": 5})
    assert np.abs(mean_velocity(run.last)).max() < 0.15


@pytest.mark.parametrize(
    ("gait", "speed", "robot"),
    [
        ("static_walk", 2, "mini-cheetah"),
        ("rotary_gallop", 4, "mini-cheetah"),
        ("trot", 6, "mini-cheetah"),
        heavy("three_foot", 2, "go1"),
        heavy("traverse_gallop", 3, "a1"),
        heavy("bound", 7, "go2"),
        heavy("amble", 7, "cheetah-3"),
    ],
)
@pytest.mark.parametrize("condition", ["healthy", heavy("worn")])
def test_a_command_that_a_gait_cannot_hold_is_slowed_once(gait, speed, robot, condition):
    run = trot([speed, 0, 0], 7, at(1.3, gait=gait), robot=robot, condition=condition)
    assert len(run.slowed) == 1
    assert 0.1 < mean_velocity(run.last)[0] < 0.95 * speed


def described(folder, *edits):
    """Return a Mini Cheetah's file, with texts replaced."""
    text = load_robot("mini-cheetah").path.read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    (file := folder / "robot.yaml").write_text(text)
    return str(file)


def test_it_slows_and_rests_before_its_motors_overheat(tmp_path):
    weak = "continuous_torque: 10.7", "continuous_torque: 6\n          thermal_time: 8"
    run = trot([3, 0, 0], 12, robot=described(tmp_path, weak))
    assert [text.split(": ")[1] for text in run.slowed] == ["the motors are hot."]
    assert 60 < run.trace["motor_temperature"].max() < 100


def test_it_slows_on_a_low_battery(tmp_path):
    tired = "resistance: 0.07, capacity: 108", "resistance: 0.2, capacity: 0.05"
    run = trot([3.6, 0, 0], 7, robot=described(tmp_path, tired))
    assert len(run.slowed) == 1 and 1.5 < mean_velocity(run.last)[0] < 3.4
