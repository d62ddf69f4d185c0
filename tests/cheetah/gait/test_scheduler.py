import numpy as np
import pytest

from cheetah import InputError, load_robot
from cheetah.control.desired_state import DesiredState
from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.mass import MassEstimate
from cheetah.estimation.motors import MotorState
from cheetah.gait.gaits import load_gaits
from cheetah.gait.scheduler import GaitScheduler, stance_interval
from cheetah.gait.selector import GaitParameters, GaitSelector
from cheetah.gait.speed_limit import SpeedLimiter
from cheetah.gait.swing import swing_point

ROBOT = load_robot("mini-cheetah")
GAITS = load_gaits(ROBOT)
DT = 0.002


def contacts(scheduler, seconds):
    rows = []
    for _ in range(round(seconds / DT)):
        scheduler.step()
        rows.append(scheduler.schedule.in_stance.copy())
    return np.array(rows)


def running(name):
    scheduler = GaitScheduler(DT)
    scheduler.set_gait(GAITS[name])
    contacts(scheduler, 2 * max(GAITS[name].period))
    return scheduler


@pytest.mark.parametrize("name", GAITS)
def test_each_foot_keeps_the_gaits_duty_and_period(name):
    gait = GAITS[name]
    down = contacts(running(name), 20 * max(gait.period))
    assert down.mean(axis=0) == pytest.approx(gait.duty, abs=0.02)
    for leg in np.flatnonzero(np.ptp(down, axis=0)):
        landings = np.flatnonzero(np.diff(down[:, leg]) == 1) * DT
        assert np.diff(landings) == pytest.approx(gait.period[leg], abs=1.01 * DT)


@pytest.mark.parametrize("name", ["trot", "walk", "gallop", "static_walk"])
def test_feet_land_in_the_gaits_order(name):
    gait = GAITS[name]
    down = contacts(running(name), 1.1 * gait.period[0])
    phases = (np.diff(down, axis=0) == 1).argmax(axis=0) * DT / gait.period[0] - gait.touchdown
    assert (phases - phases[0] + 0.5) % 1 == pytest.approx(0.5, abs=0.01)


def test_the_mpc_is_told_the_contacts_that_then_happen():
    for name in ("trot", "gallop", "mixed_9_13", "three_foot"):
        scheduler = running("pace")
        scheduler.set_gait(GAITS[name])
        contacts(scheduler, 0.07)
        t, told = DT * np.arange(1, 301), np.zeros((300, 4))
        for leg, index in np.ndindex(4, 5):
            start, end = stance_interval(scheduler.schedule, leg, index)
            told[(t >= start - 1e-9) & (t < end - 1e-9), leg] = 1
        assert (told != contacts(scheduler, 0.6)).sum(axis=0).max() <= 2, name


def test_no_change_of_gait_cuts_a_swing_short_or_makes_a_foot_tap():
    random, scheduler = np.random.default_rng(0), running("trot")
    names = ["stand", "walk", "trot", "flying_trot", "pace", "bound", "pronk", "gallop"]
    blocks = []
    for _ in range(300):
        scheduler.set_gait(GAITS[random.choice(names)])
        blocks.append(contacts(scheduler, random.uniform(DT, 0.4)))
    for down in np.vstack(blocks).T:
        edges = np.flatnonzero(np.diff(down))
        lengths, stance = np.diff(edges) * DT, down[edges[1:]] == 1
        assert lengths[~stance].min() >= 0.09
        assert lengths[stance].min() >= 0.04


@pytest.mark.parametrize("squareness", [0.0, 1.0])
def test_a_swings_rates_are_the_derivatives_of_its_path(squareness):
    path, duration, h = np.array([[0, 0, 0], [0, 0, 0.1], [0.3, -0.1, 0.04]]), 0.2, 1e-6
    for s in (0.1, 0.35, 0.55, 0.7, 0.85, 0.95):
        before, now, after = (
            swing_point(path, squareness, 0.9, s + e, duration) for e in (-h, 0, h)
        )
        assert (after - before)[:2] / (2 * h * duration) == pytest.approx(now[1:], abs=1e-5)
    for s, end in ((0.0, path[0]), (1.0, path[2])):
        assert swing_point(path, squareness, 0.9, s, duration)[:2] == pytest.approx(
            np.array([end, [0] * 3])
        )


def test_a_file_adds_gaits_and_periods_scale_with_the_robot(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("gaits:\n  limp: {period: 0.4, duty: [0.4, 0.6, 0.6, 0.6]}\n")
    gaits = load_gaits(load_robot("cheetah-3"), file)
    assert gaits["limp"].period == (0.4,) * 4
    assert gaits["trot"].period[0] == pytest.approx(0.26 * (0.45 / 0.29) ** 0.5)
    file.write_text("gaits:\n  hover: {period: 0.4, duty: 0}\n")
    with pytest.raises(InputError, match=r"mine.yaml: gaits.hover.duty"):
        load_gaits(ROBOT, file)


def test_a_file_replaces_a_standard_gait_in_any_spelling(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("gaits:\n  Flying-Trot: {period: 0.4, duty: 0.3}\n")
    gaits = load_gaits(ROBOT, file)
    assert list(gaits) == list(GAITS) and gaits["flying_trot"].duty == (0.3,) * 4


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["trot", "Trot"], "'trot' is given twice, once as 'Trot'"),
        (["2"], "gaits: got the key 2; expected text"),
        ([f"gait{i}" for i in range(1001)], "got 1,001 entries; expected .* at most 1000"),
    ],
)
def test_a_files_names_are_checked(tmp_path, names, cause):
    file = tmp_path / "mine.yaml"
    file.write_text("gaits:\n" + "".join(f"  {n}: {{period: 0.4, duty: 0.5}}\n" for n in names))
    with pytest.raises(InputError, match=cause):
        load_gaits(ROBOT, file)


def test_a_tick_does_not_read_the_gait_file(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("gaits:\n  slow: {period: 0.7, duty: 0.6}\n")
    parameters = GaitParameters.for_robot(ROBOT, gait_file=file, gait="slow")
    file.unlink()
    motors, load = MotorState(), MassEstimate()
    motors.supply = load.mass = load.own_mass = 1.0
    limiter = SpeedLimiter(ROBOT, 0.002, motors, load, print)
    selector = GaitSelector(ROBOT, scheduler := GaitScheduler(0.002), limiter)
    selector.configure(parameters)
    estimate, desired = StateEstimate(), DesiredState()
    estimate.rotation = desired.rotation = np.eye(3)
    selector.update(estimate, desired, halt=False)
    assert scheduler.schedule.period.tolist() == [0.7] * 4
