"""The states of MITController, and the ways between them."""

import itertools

import numpy as np
import pytest

from cheetah import InputError
from sim.engine.launch import started_controller
from sim.engine.run import simulate
from sim.engine.simulation import Simulation
from sim.scenario.format import make_scenario
from tests.user.driving import ask, columns, modes


@pytest.mark.parametrize("robot", ["mini-cheetah", "cheetah-3"])
def test_locomotion_from_lying_goes_by_stand_up_and_torque_never_drops(robot):
    events = [ask(0, 4), {"at": 3, "velocity": [0.5, 0, 0]}, ask(4, 1), ask(6, 4)]
    content = {"robot": robot, "start": {"pose": "lying"}, "duration": 7, "events": events}
    simulation, rows = Simulation(make_scenario(content)), []
    with started_controller(simulation) as link:
        simulation.attach(link)
        while not simulation.finished:
            simulation.tick()
            c = link.commands
            rows.append((link.report.control_mode, c.enable, c.kp.sum(), abs(c.tau_ff).sum()))
    mode, enabled, stiffness, torque = np.transpose(rows)
    assert [each for each, _ in itertools.groupby(mode) if each] == [1, 4, 1, 4]
    assert enabled.all() and (stiffness + torque > 0).all()
    for tick in np.flatnonzero((np.diff(mode) != 0) & (mode[:-1] > 0)):
        assert torque[tick - 1 : tick + 4].min() > 0.3 * torque[tick - 1]
    assert simulation.truth.position[2] > 0.9 * simulation.robot.stand_height


def test_passive_is_reached_at_once_and_is_limp():
    trace = simulate({"duration": 1, "events": [ask(0, 4), ask(0.5, 0)]})
    np.testing.assert_array_equal(trace["control_mode"], np.where(trace["t"] < 0.5, 4, 0))
    assert np.abs(columns(trace[260:], "tau")).max() < 1e-6  # a current takes a moment to die


def test_it_walks_again_after_an_estop_is_released():
    fault = {"at": 0.5, "fault": "imu_nan", "for": 0.1}
    trace = simulate({"duration": 6, "events": [ask(0, 4), fault, ask(2.5, 0), ask(2.6, 4)]})
    assert modes(trace) == [4, 0, 1, 4]
    assert trace["z"][-1] == pytest.approx(0.29, abs=0.02)


def test_an_unknown_mode_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"got 77; .* 4 \(Locomotion\)"):
        simulate({"events": [ask(1, 77)]})
