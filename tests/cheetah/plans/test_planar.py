"""The planar model, by Lagrange's equations, against FloatingBaseModel's Newton-Euler."""

import numpy as np
import pytest

from cheetah import FloatingBaseModel, InputError, Robot, RobotState, load_robot
from cheetah.plans.plan import spatial

pytest.importorskip("casadi")
from cheetah.plans.planar import PlanarModel


@pytest.mark.parametrize("name", ["mini-cheetah", "cheetah-3"])
def test_it_is_the_full_model_in_symmetric_motion(name):
    robot, random = load_robot(name), np.random.default_rng(0)
    flat, full = PlanarModel(robot), FloatingBaseModel(robot)
    for _ in range(10):
        y, v, a = random.uniform(-1, 1, (3, 7)) * [[3], [10], [100]]
        c, s = np.cos(y[2]), np.sin(y[2])
        S = np.zeros((18, 7))  # ν = S v
        S[1, 2], S[3, :2], S[5, :2] = 1, (c, -s), (s, c)
        S[6:, 3:] = np.array([spatial(joint).ravel() for joint in np.eye(4)]).T
        nu, nu_dot = S @ v, S @ a
        nu_dot[3:6] -= np.cross(nu[:3], nu[3:6])
        quat = np.cos(y[2] / 2), 0, np.sin(y[2] / 2), 0
        full.set_state(RobotState((y[0], 0, y[1]), quat, nu[:3], nu[3:6], spatial(y[3:]), nu[6:]))

        def same(ours, theirs):
            np.testing.assert_allclose(np.squeeze(ours), theirs, rtol=1e-9, atol=1e-9)

        same(flat.inverse_dynamics(y, v, a).full(), S.T @ full.inverse_dynamics(nu_dot))
        same(flat.momentum(y, v).full(), S.T @ full.mass_matrix() @ nu)
        same(flat.center_of_mass(y).full(), full.center_of_mass()[::2])
        same(flat.feet(y).full().T, full.foot_positions()[1::2, ::2])
        same(flat.foot_jacobian(y).full() @ v, full.foot_velocities()[1::2, ::2].ravel())


def test_a_knee_that_turns_out_of_the_plane_is_refused():
    description = load_robot("mini-cheetah").description
    content = description.model_dump()
    content["legs"]["FL"]["joints"][2]["axis"] = (0.5, -1, 0)
    with pytest.raises(InputError, match="do not turn about the y axis"):
        PlanarModel(Robot(type(description).model_validate(content)))
