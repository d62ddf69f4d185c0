import numpy as np
import pytest
from matplotlib.image import imread

from cheetah import InputError, load_robot
from robot import RobotController
from robot.log.read.reader import Log
from sim import Client, ControllerError, Simulator, simulate
from sim.terrain import load_terrain
from tests.test_docs import block

PAGE = "docs/simulate/python.md"


class Hold(RobotController):
    def run(self):
        command = self.legs.command
        command.q_des, command.kp_joint, command.kd_joint = self.robot.stand_pose, 60, 1
        if self.time > 0.009:
            self.record("late", [[self.time, 1], [2, 3], [4, 5]])
        if self.operator.velocity[0]:
            raise ValueError("it cannot walk")


def test_the_tutorial(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    code = block(PAGE, "python", "render")
    exec(code, names := {})
    assert len(code.splitlines()) < 25 and imread("stairs.png").std() > 0.05
    assert names["run"]["true.position"][-1, 2] > 0.45


def test_the_other_examples():
    exec(block(PAGE, "python", "controller=None"), names := {})
    assert 0.15 < names["state"].position[2] < 0.9 * names["sim"].robot.stand_height
    exec(block(PAGE, "python", "simulate("), names := {})
    lift = names["trace"]["true.foot_force"][:, :, 2].sum(axis=1).mean()
    assert lift == pytest.approx(load_robot("go2").weight, rel=0.05)


def test_its_states_are_the_scenarios_before_and_after_a_reset():
    events = [
        {"set": {"control_mode": 4}, "velocity": [0.5, 0, 0.2]},
        {"at": 0.2, "set": {"gait": "pace"}, "kick": [0, 0.2, 0]},
    ]
    last = simulate(robot="go2", terrain="rough", seed=3, duration=0.6, events=events)[-1]
    with Simulator(robot=load_robot("go2"), terrain=load_terrain("rough"), seed=3) as sim:
        sim.set(control_mode=4)
        for _ in range(2):
            sim.drive(0.5, 0, 0.2)
            sim.step(100)
            sim.set(gait="pace")
            sim.kick([0, 0.2, 0])
            state = sim.wait(0.4)
            assert [state.time, *state.position] == [last[name] for name in "txyz"]
            assert state.q.ravel().tolist() == [last[f"q{j}"] for j in range(12)]
            sim.set(gait="trot")
            assert sim.reset().time == 0 and sim.get("control_mode") == 4
        assert sim.reset(robot="a1", terrain="plane").position[2] < 0.35
        assert sim.robot.name == "a1" and sim.get("control_mode") == 1


def test_it_has_the_methods_of_a_client():
    assert {name for name in dir(Client) if not name.startswith("_")} <= set(dir(Simulator))


def test_without_a_controller_the_caller_senses_what_one_would():
    seen = []

    class Watcher(Hold):
        def initialize(self):
            run = self.estimator.run
            self.estimator.run = lambda s, legs: (seen.append(s.q.copy()), run(s, legs))

    with Simulator(controller=Watcher) as sim:
        sim.step(2)
    with Simulator(controller=None) as sim:
        assert sim.sensors.q.any() and sim.sensors.time == 0
        sim.commands.q_des, sim.commands.kp, sim.commands.kd = sim.robot.stand_pose, 60, 1
        sim.step()
        np.testing.assert_array_equal(sim.sensors.q, seen[0])
        state = sim.step(200)
        assert state.position[2] > 0.25 and state.report is None
        assert sim.sensors.time == state.time
        sim.estop()
        assert sim.wait(2).position[2] < 0.15
        sim.commands.tau_ff[0, 0] = np.nan
        with pytest.raises(InputError, match=r"commands\.tau_ff"):
            sim.step()


def test_signals_keep_their_shape_and_are_nan_until_recorded():
    trace = simulate(controller=Hold, duration=1.2, signals=["signal.late", "true.q.FL", "true.q"])
    late = trace["signal.late"]
    assert np.isnan(late[:5]).all() and late[5:, 0, 0].tolist() == trace["t"][5:].tolist()
    assert late[-1, 2].tolist() == [4, 5]
    assert trace["true.q.FL"][:-1, 2].tolist() == trace["q5"][1:].tolist()
    assert trace["true.q"].shape == (601, 4, 3)


def test_an_exception_is_raised_and_a_log_has_each_run(tmp_path):
    with Simulator(controller=Hold, log=tmp_path / "a.lcmlog") as sim:
        sim.step(3)
        sim.drive(1)
        with pytest.raises(ControllerError, match="it cannot walk"):
            sim.step(10)
        sim.reset()
        assert not sim.step(7).estop
    assert [len(run.times) for run in Log(tmp_path / "a.lcmlog").runs] == [4, 7]


def test_a_picture_shows_the_robot_where_a_pinhole_would():
    with Simulator(controller=None) as sim:
        side, far = (sim.render(160, 120, -np.pi / 2, 0.3, distance) for distance in (3, 6))
        assert side.shape == (120, 160, 3) and side.dtype == np.uint8
    near, far = (np.argwhere(each.max(axis=2) < 130) for each in (side, far))
    assert near.mean(axis=0) == pytest.approx([58, 80], abs=8)
    assert np.ptp(near[:, 1]) == pytest.approx(2 * np.ptp(far[:, 1]), abs=4)


def test_bad_input_is_named_and_the_run_goes_on():
    with Simulator(controller=Hold) as sim:
        sim.step(5)
        for call, cause in (
            (lambda: sim.step(0.5), "whole number"),
            (lambda: sim.wait(np.nan), "seconds"),
            (lambda: sim.reset(terain="stairs"), "Did you mean 'terrain'"),
            (lambda: sim.reset(robot="go3"), "unknown robot"),
            (lambda: sim.reset(controller=Hold()), "give its class"),
            (lambda: sim.reset(link="shared-memory"), "another process"),
            (lambda: sim.record(["true.positon"], 1), r"true\.position"),
            (lambda: sim.render(0, 10), "width"),
            (lambda: sim.kick([1, 2]), "linear"),
        ):
            with pytest.raises(InputError, match=cause):
                call()
        assert sim.step().time == pytest.approx(0.012)
    with pytest.raises(InputError, match="closed"):
        sim.step()
