"""KinWBC and WBIC against Cheetah-Software's, NumPy's pseudo-inverse, and their own limits."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from cheetah import RobotState, load_robot
from cheetah.control.leg_controller import LegCommand
from cheetah.wbc.controller import WbcParameters, WholeBodyController
from cheetah.wbc.tasks import Task
from tests.cheetah.robots import edited, knees_forward, model_at, recorded_state, rotation
from tests.reference import reference

ROBOT = load_robot("mini-cheetah")


def controller(robot, state, standing, **parameters):
    """Return a controller that is asked to keep everything where it is."""
    model = model_at(robot, state)
    wbc = WholeBodyController(model, WbcParameters.for_robot(robot, **parameters))
    wbc.contacts.target.standing, wbc.feet.target.swinging = standing, 1 - np.array(standing)
    wbc.orientation.target.rotation = rotation(state.quat).as_matrix()
    wbc.position.target.position, wbc.feet.target.position = state.position, model.foot_positions()
    return wbc


def run(wbc):
    command = LegCommand()
    wbc.run(command)
    return command


def moving_state(rng, robot=ROBOT):
    return RobotState(
        quat=Rotation.from_rotvec(0.2 * rng.normal(size=3)).as_quat(scalar_first=True),
        omega_body=0.5 * rng.normal(size=3),
        v_body=0.3 * rng.normal(size=3),
        q=robot.stand_pose + rng.uniform(-0.3, 0.3, (4, 3)),
        qd=rng.normal(size=12),
    )


def with_torque_limit(limit):
    def edit(leg):
        for joint in leg["joints"]:
            joint["actuator"]["torque_limit"] = limit

    return edited("mini-cheetah", edit)


def test_the_outputs_match_the_reference():
    data, robot = reference("wbc"), with_torque_limit(1e4)  # the original has no such limits
    for case in data["cases"]:
        given = {name: np.array(value) for name, value in case["inputs"].items()}
        wbc = controller(
            robot,
            recorded_state(given),
            given["contact"],
            wbc_trunk_weight=float(given["w_floating"] / given["w_force"]),
            friction=float(given["mu"]),
            max_force=float(given["fz_max"]),
        )
        wbc.contacts.target.force = given["f_des"]
        turn, body, feet = wbc.orientation.target, wbc.position.target, wbc.feet.target
        turn.rotation = Rotation.from_euler("xyz", given["rpy_des"]).as_matrix()
        turn.omega, body.position = given["omega_des"], given["p_body_des"]
        body.velocity, feet.position = given["v_body_des"], given["p_foot_des"]
        feet.velocity, feet.acceleration = given["v_foot_des"], given["a_foot_des"]
        for target, name in ((turn, "ori"), (body, "body"), (feet, "foot")):
            target.kp, target.kd = given[f"kp_{name}"], given[f"kd_{name}"]
        # The original damps toward the last tick's rate in trunk axes, and leaves out a drift.
        R = rotation(given["quat"])
        turn.alpha = given["kd_ori"] * (R.apply(given["omega_des_previous"]) - given["omega_des"])
        drift = R.apply(np.cross(given["omega_body"], given["v_body"]))
        body.acceleration = given["a_body_des"] + drift

        command, result = run(wbc), wbc.wbic.result
        ours = {name: getattr(command, name) for name in ("q_des", "qd_des", "tau_ff")}
        for name, value in (
            ours | {"reaction_forces": result.force, "nu_dot": result.nu_dot}
        ).items():
            error = np.abs(value.ravel() - np.ravel(case["outputs"][name])).max()
            assert error < data["check"]["tolerance"], (case["name"], name)


class FixedTask(Task):
    def __init__(self, jacobian, rng):
        self.size, self.rows = len(jacobian), jacobian
        self.targets = 0.01 * rng.normal(size=(4, self.size))

    def update(self, model):
        self.jacobian[:] = self.rows
        self.error[:], self.velocity[:], self.acceleration[:], self.drift[:] = self.targets


def by_priority(jacobians, targets, cutoff):
    x, N = np.zeros(18), np.eye(18)
    for J, target in zip(jacobians, targets, strict=True):
        inverse = np.linalg.pinv(J @ N, rcond=cutoff / np.linalg.norm(J @ N, 2))
        x, N = x + inverse @ (target - J @ x), N @ (np.eye(18) - inverse @ J @ N)
    return x


@pytest.mark.parametrize("seed", range(10))
def test_the_hierarchy_matches_pseudo_inverses_when_tasks_lack_rank(seed):
    rng = np.random.default_rng(seed)
    first = rng.normal(size=(4, 18))
    jacobians = [
        first,
        rng.normal(size=(5, 2)) @ rng.normal(size=(2, 18)),  # of rank 2
        np.vstack([first[:2], rng.normal(size=(1, 18))]),  # partly taken already
        np.diag([1.0, 0.5, 1e-5]) @ rng.normal(size=(3, 18)),  # nearly singular
        np.eye(18)[[7, 7]],  # twice the same row, with two targets
        rng.normal(size=(18, 18)),  # more than is left
    ]
    wbc = controller(ROBOT, moving_state(rng), [0, 0, 0, 0])
    tasks = [FixedTask(each, rng) for each in jacobians]
    wbc.set_tasks(tasks)
    command, M = run(wbc), wbc.model.mass_matrix()
    step = by_priority(jacobians, [task.error for task in tasks], 1e-3)
    assert_allclose((command.q_des - wbc.model.frames.q).ravel(), step[6:], atol=1e-10)
    velocity = by_priority(jacobians, [task.velocity for task in tasks], 1e-3)
    assert_allclose(command.qd_des.ravel(), velocity[6:], atol=1e-10)
    root = np.linalg.inv(np.linalg.cholesky(M)).T  # M⁻¹ = root rootᵀ
    wanted = [task.acceleration - task.drift for task in tasks]
    nu_dot = root @ by_priority([J @ root for J in jacobians], wanted, 1e-2)
    assert_allclose(wbc.wbic.result.nu_dot[6:], nu_dot[6:], atol=1e-9)


@pytest.mark.parametrize(
    "standing", [(1, 1, 1, 1), (0, 1, 1, 0), (1, 1, 0, 1), (0, 0, 1, 0), (0,) * 4]
)
@pytest.mark.parametrize("spread", [1.0, 60.0], ids=["mild", "beyond the limits"])
def test_wbic_keeps_the_equation_of_motion_and_its_limits(standing, spread):
    rng, robot, stance = np.random.default_rng(0), with_torque_limit(9.0), np.array(standing, bool)
    for _ in range(20):
        wbc = controller(robot, moving_state(rng), standing, friction=0.4, max_force=60)
        surface = Rotation.from_rotvec(0.15 * rng.normal(size=3)).as_matrix()
        wbc.contacts.target.surface = surface
        wbc.contacts.target.force = (0, 0, 25) + spread * rng.normal(size=(4, 3))
        tau, result, model = run(wbc).tau_ff, wbc.wbic.result, wbc.model
        from_feet = np.einsum("lij,li->j", model.foot_jacobians(), result.force)
        needed = model.inverse_dynamics(result.nu_dot)
        assert_allclose(needed - from_feet, np.r_[np.zeros(6), tau.ravel()], atol=1e-9)
        local = result.force @ surface
        assert (np.abs(local[:, :2]) <= 0.4 * local[:, 2:] + 1e-8).all()
        assert local[:, 2].max() <= 60 + 1e-8
        assert (np.abs(tau[stance]) <= 9 + 1e-8).all()
        assert not result.force[~stance].any()
        assert wbc.wbic.failures == 0


@pytest.mark.parametrize("sense", [1, -1], ids=["knees back", "knees forward"])
def test_a_knee_near_straight_is_pushed_back(sense):
    robot = ROBOT if sense > 0 else edited("mini-cheetah", knees_forward)
    q = robot.stand_pose.copy()
    q[:3, 2] = sense * np.array([0.25, 0.05, -0.1])
    command = run(controller(robot, RobotState(q=q), [0, 0, 0, 0], knee_guard=0.3))
    assert_allclose(command.q_des[:, 2], [0.3 * sense] * 3 + [q[3, 2]])
    push = sense * command.tau_ff[:, 2]
    assert abs(push[3]) < 1 < push[0] < push[1] <= push[2] <= robot.torque_limits[2, 2]


def test_without_a_knee_guard_a_knee_may_pass_through_straight():
    q = ROBOT.stand_pose.copy()
    q[0, 2] = -0.1
    assert np.isfinite(run(controller(ROBOT, RobotState(q=q), [0] * 4, knee_guard=0)).tau_ff).all()


def test_a_task_in_plain_numpy_takes_priority():
    class HoldKnee(Task):
        size = 1

        def update(self, model):
            self.jacobian[0, 8] = 1.0
            self.error[:] = 2.0 - model.frames.q[0, 2]
            self.acceleration[:] = 100 * self.error

    wbc = controller(ROBOT, RobotState(q=ROBOT.stand_pose), [0, 1, 1, 1])
    before, task = run(wbc), HoldKnee()
    wbc.add_task(task, before=wbc.feet)
    after = run(wbc)
    assert before.q_des[0, 2] == pytest.approx(ROBOT.stand_pose[0, 2])
    assert after.q_des[0, 2] == pytest.approx(2.0)
    assert wbc.wbic.result.nu_dot[8] == pytest.approx(100 * (2.0 - ROBOT.stand_pose[0, 2]))
    assert_allclose(after.q_des[1:], before.q_des[1:], atol=1e-12)
    task.active[:] = 0
    assert_allclose(run(wbc).tau_ff, before.tau_ff, atol=1e-12)
