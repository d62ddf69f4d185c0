"""A robot that is picked up is calm in the air, and carries on when it is put down."""

import numpy as np
import pytest

from cheetah import load_robot
from tests.marks import heavy
from tests.user.driving import ask, at, columns, drive, is_standing, modes

WALKER = "tests/user/first_commands.py:Walker"


def lifted(robot, *events, height=1.36, **keys):
    """Return a run in which it hangs from 1 s to 1.8 s, and its joints' top speed on each tick."""
    up = at(1, go_home=True, home_pos=[0, 0, height * load_robot(robot).stand_height])
    run = drive(*events, up, at(1.8, go_home=False), robot=robot, duration=2.8, **keys)
    assert is_standing(run.trace[-1], run.robot) and not run.trace["trunk_contact"].any()
    return run.trace, np.abs(columns(run.trace, "qd")).max(axis=1)


@pytest.mark.parametrize(
    ("robot", "mode", "link", "condition"),
    [
        ("mini-cheetah", 3, "direct", "healthy"),
        ("mini-cheetah", 52, "direct", "worn"),
        ("go2", 3, "direct", "worn"),
        heavy("mini-cheetah", 3, "spine", "healthy"),
        heavy("mini-cheetah", 3, "can", "worn"),
        heavy("cheetah-3", 3, "ethercat", "healthy"),
        heavy("a1", 3, "shared-memory", "healthy"),
        heavy("go1", 1, "direct", "worn"),
        heavy("go1", 6, "direct", "healthy"),
    ],
)
def test_a_standing_state_stays_slow(robot, mode, link, condition, compiled):
    asked = at(0, control_mode=mode, auto_recovery=False)
    trace, speed = lifted(robot, asked, link=link, condition=condition)
    assert speed[(trace["t"] > 1) & (trace["t"] < 1.8)].max() < 3 and modes(trace)[-1] == mode


@pytest.mark.parametrize(
    ("robot", "controller", "mode"),
    [("mini-cheetah", "mit", 4), ("go2", WALKER, 1), heavy("cheetah-3", "mit", 8)],
)
def test_a_trot_pauses_in_the_air(robot, controller, mode):
    events = at(0, control_mode=mode, gait="trot"), {"velocity": [0.05, 0, 0]}
    trace, speed = lifted(robot, *events, controller=controller, height=1.7)
    t = trace["t"]
    assert (
        speed[(t > 1) & (t < 1.8)].max() < 1.4 * speed[t < 1].max()
    )  # for the 30 ms until it knows
    assert speed[(t > 1.3) & (t < 1.8)].max() < 2
    assert np.count_nonzero(np.diff(trace["contact0"][t > 2.2])) >= 2  # it steps again


def test_any_state_can_be_entered_on_a_stand():
    events = [at(0, go_home=True), *(ask(0.5 + 0.4 * i, m) for i, m in enumerate((3, 4, 8, 3, 1)))]
    trace = drive(*events, duration=2.5).trace
    assert modes(trace) == [1, 3, 4, 8, 3, 1] and np.abs(columns(trace[200:], "qd")).max() < 1


@pytest.mark.parametrize(
    ("events", "keys"),
    [
        ([at(0, control_mode=4, gait="pronk"), {"velocity": [1, 0, 0]}], {"condition": "worn"}),
        ([at(0, control_mode=4, gait="pronk")], {"mass_scale": 0.7}),
        ([ask(0, 4), {"at": 0.5, "kick": [0, 1, 1.2]}], {"robot": "go2"}),
        ([ask(0, 9)], {}),
    ],
)
def test_a_flight_is_not_taken_for_it(events, keys):
    def unloaded(simulation):
        return simulation.link.runner.controller.estimator.support.state.unloaded

    trace = drive(*events, duration=2, watch=unloaded, **keys).trace
    aloft = sum(trace[f"contact{leg}"] for leg in range(4)) == 0
    assert aloft.sum() > 40 and trace["t"][-1] == 2
