"""The dense MPC against Cheetah-Software's, and against a step-by-step rollout."""

import numpy as np
import pytest
import quadprog
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from cheetah.mpc.dense import MAX_DENSE_HORIZON, DenseMpc
from cheetah.mpc.problem import MpcProblem
from tests.cheetah.robots import rotation
from tests.reference import reference


def add_force(p, leg, step, start, duration, lever):
    i = p.count
    p.leg[i], p.step[i], p.start[i], p.duration[i], p.lever[i] = leg, step, start, duration, lever
    p.count += 1


def solved(p):
    assert DenseMpc().solve(p)
    return p.solution[: 3 * p.count].reshape(-1, 3).copy()


def rollout(p, forces):
    """Return the state at the end of each step, for forces in the surface's axes."""
    x, states, dt = p.state.copy(), [], p.step_time
    for k in range(p.horizon):
        x[:6] += dt * x[6:] + np.r_[0, 0, 0, p.gravity] * dt**2 / 2
        x[9:] += dt * p.gravity
        for i in np.flatnonzero(p.step[: p.count] == k):
            force, pushing = p.surface @ forces[i], p.duration[i]
            rate = np.r_[p.inverse_inertia[k] @ np.cross(p.lever[i], force), force / p.mass]
            coasting = (k + 1) * dt - p.start[i] - pushing
            x += np.r_[rate * (pushing**2 / 2 + pushing * coasting), rate * pushing]
        states.append(x.copy())
    return np.array(states)


def solved_by_rollout(p):
    def residual(forces):
        forces = forces.reshape(-1, 3)
        tracking = np.sqrt(p.weights) * (rollout(p, forces) - p.reference[: p.horizon])
        effort = np.sqrt(p.force_weight * p.duration[: p.count, None] / p.step_time)
        excess = forces @ p.surface.T - np.outer(p.nominal[: p.count], (0, 0, 1))
        return np.r_[tracking.ravel(), (effort * excess).ravel()]

    unforced, mu = residual(np.zeros(3 * p.count)), p.friction
    A = np.array([residual(unit) - unforced for unit in np.eye(3 * p.count)])
    faces = [[1, 0, mu], [-1, 0, mu], [0, 1, mu], [0, -1, mu], [0, 0, -1]]
    C, b = np.kron(np.eye(p.count), faces), np.tile([0, 0, 0, 0, -p.max_force], p.count)
    return quadprog.solve_qp(A @ A.T, -A @ unforced, C.T, b)[0].reshape(-1, 3)


def random_problem(seed, horizon=6, disturbance=1.0):
    """Return a problem on a slope, with flight, and forces that fill only part of a step."""
    p, rng = MpcProblem(), np.random.default_rng(seed)
    p.horizon, p.step_time, p.mass, p.gravity = horizon, 0.03, 9.0, (0.2, -0.1, -9.8)
    p.force_weight, p.friction, p.max_force = 4e-5, 0.5, 70.0
    p.weights, p.state = rng.uniform(0.1, 10, 12), 0.2 * disturbance * rng.normal(size=12)
    p.reference[:horizon] = 0.05 * disturbance * rng.normal(size=(horizon, 12))
    p.surface = Rotation.from_rotvec(0.2 * disturbance * rng.normal(size=3)).as_matrix()
    for k in range(horizon):
        turn = Rotation.random(rng=rng).as_matrix()
        p.inverse_inertia[k] = turn @ np.diag([14.0, 4.0, 3.5]) @ turn.T
        for leg in np.flatnonzero(rng.random(4) < (0.7 if k != 2 else 0)):
            start, end = p.step_time * (k + np.clip(rng.uniform((-0.4, 0.6), (0.4, 1.4)), 0, 1))
            add_force(p, leg, k, start, end - start, rng.uniform(-0.2, 0.2, 3) - (0, 0, 0.3))
    p.nominal[: p.count] = rng.uniform(20, 40, p.count)
    return p


@pytest.mark.parametrize("disturbance", [0.02, 0.3, 1.0, 5.0])
@pytest.mark.parametrize("seed", range(3))
def test_the_forces_are_the_optimum_of_a_rollout(seed, disturbance):
    p = random_problem(seed, disturbance=disturbance)
    assert_allclose(solved(p), solved_by_rollout(p), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_forces_far_from_their_limits_need_no_qp_solver(seed, monkeypatch):
    monkeypatch.delattr("daqp.solve")
    p = random_problem(seed, disturbance=0.1)
    p.force_weight, p.friction, p.max_force = 1e-2, 2.0, 500.0
    assert_allclose(solved(p), solved_by_rollout(p), atol=1e-9)


def test_a_result_does_not_depend_on_earlier_solves():
    solver = DenseMpc()
    for seed in range(40):
        p = random_problem(seed, horizon=3 + seed % (MAX_DENSE_HORIZON - 2))
        p.friction = 0.3 if seed % 20 == 19 else 0.5
        assert solver.solve(p)
        assert p.solution[: 3 * p.count].tolist() == solved(p).ravel().tolist()


@pytest.mark.parametrize("field", ["state", "lever"])
def test_a_problem_with_a_nan_fails_and_keeps_the_last_solution(field):
    p = random_problem(0)
    before = solved(p)
    getattr(p, field)[0] = np.nan
    assert not DenseMpc().solve(p)
    assert p.solution[: before.size].tolist() == before.ravel().tolist()


def posed_in_the_heading_frame(given, trajectory):
    """Return a reference case as our problem, with the world's axes as the surface's."""
    p, heading = MpcProblem(), Rotation.from_euler("z", given["yaw"]).as_matrix()

    def turned(states):
        triples = np.reshape(states, (-1, 4, 3)).copy()
        triples[:, 1:] = triples[:, 1:] @ heading  # the angles already are in that frame
        return triples.reshape(-1, 12)

    p.horizon, p.step_time, p.mass = len(trajectory), given["dt"], given["mass"]
    p.gravity, p.inverse_inertia = (
        (0, 0, given["gravity"]),
        np.diag(1 / np.r_[given["inertia_diag"]]),
    )
    p.state, p.reference[: p.horizon] = turned(first_state(given))[0], turned(trajectory)
    p.weights, p.force_weight = given["weights"], given["alpha"]  # equal in x and y
    p.surface, p.friction, p.max_force = heading.T, given["mu"], given["f_max"]
    for k, leg in np.argwhere(given["contact"]):
        add_force(p, leg, k, k * p.step_time, p.step_time, given["r_feet"][leg] @ heading)
    return p


def first_state(given):
    angles = rotation(given["quat"]).as_euler("xyz")
    return np.r_[angles, given["position"], given["omega_world"], given["v_world"]]


def with_drag_absorbed(given, forces):
    """Return the trajectory for which our model, which has no drag, has the same gradient.

    The original adds x_drag · vx to the vertical acceleration. That displaces z and vz, and gives
    the x forces a hold on them, which a shift of the vx reference imitates.
    """

    def states(drag, totals, start):
        A = np.zeros((15, 15))  # the state, then the acceleration that a step holds
        A[3:6, 9:12] = A[9:12, 12:] = given["dt"] * np.eye(3)
        A[11, 9] = given["dt"] * drag
        step = (np.eye(15) + A + A @ A / 2 + A @ A @ A / 6)[:12]  # exp(A), since A⁴ = 0
        x, result = start, []
        for total in totals:
            result.append(x := step @ np.concatenate([x, total]))
        return np.array(result)

    drag, weights, n = given["x_drag"], np.array(given["weights"]), len(forces)
    totals = forces.sum(axis=1) / given["mass"] + (0, 0, given["gravity"])
    dragged, free = (states(each, totals, first_state(given)) for each in (drag, 0))
    units = [np.outer(unit, (1, 0, 0)) for unit in np.eye(n)]
    by_x, free_by_x = (np.array([states(d, u, np.zeros(12)) for u in units]) for d in (drag, 0))
    hold = np.einsum("jks,ks->j", by_x - free_by_x, weights * (dragged - given["trajectory"]))
    trajectory = given["trajectory"] - (dragged - free)
    trajectory[:, 9] -= np.linalg.solve(weights[9] * free_by_x[:, :, 9], hold)
    return trajectory


def test_the_forces_match_the_reference():
    data = reference("mpc")
    for case in data["cases"]:
        given, forces = case["inputs"], np.zeros((10, 4, 3))
        for _ in range(10):  # to the fixed point
            p = posed_in_the_heading_frame(given, with_drag_absorbed(given, forces))
            forces[np.nonzero(given["contact"])] = solved(p)
        for key in ("forces", "forces_float64"):
            tolerance = data["check"][f"tolerance_against_{key}"]
            assert_allclose(forces, case[key], rtol=0, atol=tolerance, err_msg=case["name"])
