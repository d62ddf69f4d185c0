"""A controller's class attributes replace its MPC, its whole-body controller and its estimators."""

import numpy as np
import pytest

from cheetah import parameter
from cheetah.estimation.estimate import Estimator, set_attitude
from cheetah.locomotion import ConvexMpc, ForcePlanner
from cheetah.math.rotations import rotation_from_quat
from cheetah.wbc.controller import WholeBodyController
from sim import ControllerError, simulate
from sim.score.trials import mean_velocity
from tests.test_docs import block
from tests.user.driving import ask, at, drive, modes
from user.mit_controller import MITController

TROT = ask(0, 4), {"at": 0.3, "velocity": [0.8, 0, 0], "ramp": 1}


def trot(controller, *events):
    """Return the controller, after it has reached its speed."""
    seen = []
    trace = drive(*TROT, *events, controller=controller, duration=3, watch=seen.append).trace
    assert modes(trace) == [4] and mean_velocity(trace[-400:])[0] == pytest.approx(0.8, abs=0.08)
    return seen[0].link.runner.controller


def test_the_tutorials_mpc_walks_survives_an_edit_and_records(tmp_path):
    code = block("docs/start/tutorials.md", "python", "class LeastSquaresMpc")
    (tmp_path / "mine.py").write_text(code)
    edit = at(1, effort=1e-4, mpc_horizon=8, cmpc_use_sparse=True)
    controller = trot(f"{tmp_path}/mine.py:WalkByLeastSquares", edit)
    mpc = controller.fsm.current.locomotion.mpc
    assert type(mpc).__name__ == "LeastSquaresMpc" and mpc.parameters.effort == 1e-4
    assert mpc.solves > 100 and mpc.failures == 0
    assert controller.report.signals[0] == pytest.approx(controller.robot.weight, rel=0.6)


class Checking(ConvexMpc):
    def plan(self, horizon):
        feet = self.controller.model.dynamics.foot_position
        down = horizon.standing == 1
        assert horizon.to_world(horizon.footholds[0])[down] == pytest.approx(feet[down], abs=0.03)
        if self.controller.time > 0.3:  # it stands at first
            assert horizon.contacts.mean() == pytest.approx(0.5, abs=0.15)
        return super().plan(horizon)


class Drawing(ConvexMpc):
    def initialize(self):
        super().initialize()
        self.drawn_at = []

    def draw_plan(self, horizon):
        self.drawn_at.append(self.controller.time)


class WalkAndDraw(MITController):
    force_planner = Drawing


def test_a_planner_may_draw_on_every_tick():
    controller = trot(f"{__file__}:WalkAndDraw")
    times = controller.fsm.current.locomotion.mpc.drawn_at
    assert len(times) > 1000 and np.diff(times) == pytest.approx(controller.dt)


class ByJacobians(WholeBodyController):
    class Parameters(WholeBodyController.Parameters):
        swing_stiffness: float = parameter(500.0, "Of a foot", "N/m")

    def run(self, command):
        d, feet, contacts = self.model.dynamics, self.feet.target, self.contacts.target
        spring = self.parameters.swing_stiffness * (feet.position - d.foot_position)
        spring += 8 * (feet.velocity - d.foot_velocity)
        force = np.where(contacts.standing[:, None], -contacts.force, spring)
        command.force_ff, command.tau_ff = force @ d.rotation, d.gravity[6:].reshape(4, 3)
        command.kd_joint = 0.2
        self.result.force = contacts.force


class RawImu(Estimator):
    class Parameters(Estimator.Parameters):
        mark: float = 1.0

    def initialize(self):
        self.marks = []

    def configure(self, parameters):
        self.marks.append(parameters.mark)

    def run(self, sensors, legs, estimate):
        rotation = rotation_from_quat(sensors.quat)
        set_attitude(estimate, rotation, sensors.omega_body, sensors.accel_body)


class ByPlan(Estimator):
    def run(self, sensors, legs, estimate):
        estimate.contact = np.minimum(estimate.contact, self.controller.report.planned_contact)


class AllReplaced(MITController):
    force_planner = Checking
    whole_body_controller = ByJacobians
    orientation_estimator = RawImu
    contact_estimator = ByPlan


def test_the_other_parts_are_replaced_alike():
    controller = trot(f"{__file__}:AllReplaced", at(1, mark=2, swing_stiffness=550))
    _, contact, orientation, _ = controller.estimator.estimators
    assert type(contact).__name__ == "ByPlan" and orientation.marks == [1, 2]
    for wbc in controller.fsm.current.locomotion.wbc, controller.fsm.states[3].wbc:
        assert type(wbc).__name__ == "ByJacobians"


def test_forces_of_the_wrong_shape_are_an_estop(tmp_path):
    (file := tmp_path / "flat.py").write_text(
        "from cheetah.locomotion import ForcePlanner\n"
        "from user.mit_controller import MITController\n"
        "class Flat(ForcePlanner):\n"
        "    def plan(self, horizon):\n"
        "        return [0, 0, 20]\n"
        "class Mine(MITController):\n"
        "    force_planner = Flat\n"
    )
    with pytest.raises(ControllerError, match=r"plan\(\)") as raised:
        simulate({"controller": f"{file}:Mine", "events": [ask(0, 4)], "duration": 0.1})
    assert raised.value.trace["estop"][-1]


def test_a_parameter_that_the_controller_has_already_is_refused():
    class Clashing(ForcePlanner):
        class Parameters(ForcePlanner.Parameters):
            friction: float = 1.0

    with pytest.raises(TypeError, match="Clashing declares the parameter friction"):
        type("Mine", (MITController,), {"force_planner": Clashing})
