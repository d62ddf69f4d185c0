import math

import numpy as np
import pytest

from cheetah.locomotion import Gait, Locomotion
from robot import RobotRunner
from robot.link.direct import DirectLink
from sim.engine.simulation import Simulation
from sim.scenario.format import make_scenario
from user.mit_controller import MITController


def walk(chain, *events):
    """Return the last second of a walk: its trace, and the feet's true places from the trunk."""
    walking = {"set": {"control_mode": 4}, "velocity": [0.5, 0, 0]}
    simulation = Simulation(make_scenario({"duration": 2.5, "events": [walking, *events]}))
    robot, blocks = simulation.robot, []
    simulation.trace.sinks.append(lambda rows: blocks.append(rows.copy()))
    controller = type("Mine", (MITController,), {"chain": chain})
    simulation.attach(DirectLink(RobotRunner(controller, robot)))
    while not simulation.finished:
        simulation.tick()
    simulation.trace.flush()
    trace = np.concatenate(blocks)[-500:]
    assert not trace["estop"].any() and not trace["trunk_contact"].any()
    return trace, np.array([robot.foot_positions([r[f"q{j}"] for j in range(12)]) for r in trace])


@pytest.fixture(scope="module")
def standard():
    return walk(Locomotion)


def test_hooks_that_keep_the_standard_choice_change_nothing(standard):
    class Same(Locomotion):
        def choose_foothold(self, leg, usual):
            return usual

        def swing_point(self, leg, progress, liftoff, landing):
            return None

        def body_offset(self):
            return 0, 0, 0

    assert walk(Same)[0].tobytes() == standard[0].tobytes()


def test_a_foothold_rule_alone(standard):
    class Wide(Locomotion):
        def choose_foothold(self, leg, usual):
            return usual + self.estimate.rotation[:, 1] * (0.04 if leg % 2 else -0.04)

    trace, feet = walk(Wide)
    wider = (feet - standard[1]).mean(axis=0)[:, 1]
    np.testing.assert_allclose(wider, [-0.04, 0.04] * 2, atol=0.008)
    assert trace["vx"].mean() == pytest.approx(0.5, abs=0.05)


def test_a_swing_shape_alone():
    class Arch(Locomotion):
        def swing_point(self, leg, progress, liftoff, landing):
            point = liftoff + (landing - liftoff) * (1 - math.cos(math.pi * progress)) / 2
            point[2] += (0.1 if leg == 0 else 0.03) * math.sin(math.pi * progress) ** 2
            return point

    trace, feet = walk(Arch)
    np.testing.assert_allclose(np.ptp(feet[..., 2], axis=0), [0.1, 0.03, 0.03, 0.03], atol=0.015)
    assert trace["vx"].mean() == pytest.approx(0.5, abs=0.05)


def test_a_body_reference_alone(standard):
    class Lean(Locomotion):
        def body_offset(self):
            return (-0.04, 0.1, -0.15) if self.time > 0.5 else None

    trace, _ = walk(Lean)
    change = [trace[key].mean() - standard[0][key].mean() for key in ("z", "roll", "pitch", "vx")]
    assert (np.abs(np.subtract(change, (-0.04, 0.1, -0.15, 0))) < (0.005, 0.02, 0.02, 0.05)).all()


def test_a_gait_alone_which_still_stands_when_asked():
    class Slow(Locomotion):
        def choose_gait(self):
            return Gait(period=0.5, duty=0.7, touchdown=(0, 0.5, 0.5, 0))

    assert walk(Slow)[0]["contact0"].mean() == pytest.approx(0.7, abs=0.06)
    assert walk(Slow, {"at": 0.3, "set": {"gait": "stand"}})[0]["contact0"].all()
