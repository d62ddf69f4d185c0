"""The real drivers and watchdog, in lock step with emulated devices."""

import collections

import numpy as np
import pytest
import yaml

from cheetah.files.errors import InputError
from cheetah.records import LegCommands, StopCause
from robot.rig.format import JOINTS, load_rig
from tests.user.driving import ask, at, columns, drive, is_standing

LINKS = {"spine": "mini-cheetah", "can": "mini-cheetah", "ethercat": "cheetah-3"}
CAUSES = {
    "imu_nan": StopCause.IMU_INVALID,
    "imu_silent": StopCause.IMU_SILENT,
    "bus_silent": StopCause.JOINTS_SILENT,
    "bus_corrupt": StopCause.JOINTS_SILENT,
    "controller_stall": StopCause.CONTROLLER_SILENT,
    "controller_exception": StopCause.CONTROLLER_EXCEPTION,
    "motor_fault": StopCause.MOTOR_FAULT,
    "motor_hot": StopCause.MOTOR_HOT,
    "radio_lost": StopCause.RADIO_LOST,
    "panel_lost": StopCause.PANEL_LOST,
}
TROT = at(0, control_mode=4, gait="trot")


def over(link, *events, **keys):
    return drive(*events, link=link, robot=(LINKS | {"unitree": "go2"})[link], **keys)


def damping_from(link, fault, **keys):
    """Return how long after the fault every motor is a pure damper for good [s], and the run."""
    driven = [0.0]

    def watch(simulation):
        motors, struck = (
            simulation.world.boards.active,
            simulation.link.hardware.struck_by.get(fault, ()),
        )
        feed_forward = np.abs(motors.tau_ff) / simulation.robot.torque_limits  # zero has no code
        limp = {JOINTS[j] for j in np.flatnonzero(motors.kd == 0)}
        if motors.kp.any() or feed_forward.max() > 0.002 or limp - set(struck):
            driven[0] = simulation.time

    run = over(link, TROT, {"at": 0.2, "fault": fault}, duration=0.6, watch=watch, **keys)
    assert np.isfinite(columns(run.trace, "tau")).all()
    assert not run.trace["estop"][:100].any() and run.trace["estop"][-1]
    assert any(CAUSES[fault].text in text for text in run.said), run.said
    return driven[0] - 0.2


@pytest.mark.parametrize("link", ["spine", "can"])
def test_the_mini_cheetah_takes_a_kick_and_trots(link):
    events = {"at": 0.5, "kick": [0, 1, 0]}, {"at": 1.5, "velocity": [2, 0, 0], "ramp": 1.5}
    trace = over(link, TROT, *events, duration=4.5).trace
    assert not trace["estop"].any() and not trace["trunk_contact"].any()
    assert trace["vx"][-500:].mean() == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize("link", ["spine", "can"])
def test_it_gets_up_from_its_back(link):
    run = over(link, ask(0, 6), start={"pose": "back"}, duration=3.5)
    assert is_standing(run.trace[-1], run.robot)


def test_cheetah_3_trots():
    trace = over("ethercat", TROT, {"velocity": [1, 0, 0], "ramp": 1}, duration=2.5).trace
    assert not trace["estop"].any() and not trace["trunk_contact"].any()
    assert trace["vx"][-1000:].mean() == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize("fault", list(CAUSES)[:6])
@pytest.mark.parametrize("link", LINKS)
def test_every_fault_ends_in_damping(link, fault):
    assert 0 < damping_from(link, fault) <= 0.03


@pytest.mark.parametrize(
    ("link", "fault"),
    [("spine", "motor_fault"), ("spine", "radio_lost"), ("can", "radio_lost")],
)
def test_faults_that_devices_report(link, fault):
    assert 0 < damping_from(link, fault) <= 0.03


@pytest.mark.parametrize("fault", ["motor_fault", "motor_hot"])
def test_can_motors_that_report_their_health(fault, tmp_path):
    rig = load_rig("mini-cheetah-can").model_dump(mode="json")
    for joint in rig["joints"].values():
        ranges = {"position_range": 12.5, "velocity_range": 50, "torque_range": 18}
        joint["motor"] = {"family": "cubemars", **ranges}
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(rig))
    assert 0 < damping_from("can", fault, rig=str(tmp_path / "rig.yaml")) <= 0.03


@pytest.mark.parametrize("link", LINKS)
def test_a_lost_panel_is_given_its_time_out(link):
    assert 0 < damping_from(link, "panel_lost") - load_rig("cheetah-3").safety.panel_timeout <= 0.03


def test_passive_releases_a_stop_and_the_robot_stands_again():
    glitch = {"at": 0.2, "fault": "bus_silent", "for": 0.1}
    run = over("spine", glitch, ask(0.5, 1), ask(1, 0), ask(1.1, 6), duration=4)
    assert any("refused" in text and "Passive" in text for text in run.said)
    assert run.trace["estop"][150:500].all() and is_standing(run.trace[-1], run.robot)


def test_nothing_is_enabled_until_the_operator_asks():
    enabled = []

    def watch(simulation):
        enabled.append(any(m.enabled for m in simulation.link.hardware.motors.values()))

    over("can", ask(0.2, 1), start={"pose": "lying"}, duration=0.4, watch=watch)
    assert not any(enabled[:100]) and enabled[-1]


@pytest.mark.parametrize("link", LINKS)
def test_a_run_repeats_exactly(link):
    first, second = (over(link, TROT, duration=0.2).trace for _ in range(2))
    assert first.tobytes() == second.tobytes()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rig": "cheetah-3"}, "without a `link`"),
        ({"link": "can", "rig": "cheetah-3"}, "no bus whose driver is can"),
        ({"events": [{"fault": "radio_lost"}]}, "needs emulated hardware"),
        ({"link": "spine", "events": [{"fault": "motor_hot"}]}, "report their temperature"),
    ],
)
def test_what_cannot_be_acted_out_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        drive(**keys)


def test_it_trots_when_every_mpc_tick_overruns():
    """A solve takes three periods and any other tick half of one, so answers queue up."""
    answers, late = collections.deque(), []

    def slow_down(simulation):
        link, dt = simulation.link, simulation.dt
        deliver, mpc = link.watchdog.answer, link.runner.controller.fsm.states[4].locomotion.mpc
        solves, free = mpc.solves, 0.0

        def answer(sampled, commands, stop_cause):
            nonlocal solves, free
            free = max(free, sampled) + (3 * dt if mpc.solves > solves else dt / 2)
            solves, copy = mpc.solves, LegCommands()
            copy.assign(commands)
            answers.append((free, sampled, copy, stop_cause))
            while answers and answers[0][0] <= sampled + dt / 2 + 1e-9:  # when the buses send
                late.append(sampled > answers[0][1])
                deliver(*answers.popleft()[1:])

        link.watchdog.answer = answer

    def watch(simulation):
        if simulation.ticks == 1:
            slow_down(simulation)

    trace = over("spine", TROT, {"velocity": [1.5, 0, 0], "ramp": 1}, duration=3, watch=watch).trace
    assert np.mean(late) > 0.3 and not trace["estop"].any() and not trace["trunk_contact"].any()
    assert trace["vx"][-500:].mean() == pytest.approx(1.5, rel=0.05)
