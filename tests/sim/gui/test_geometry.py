"""What is drawn, against the model and the terrain that the physics uses."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

pytest.importorskip("PyQt5.QtWidgets", reason="the window needs PyQt5", exc_type=ImportError)

from cheetah import FloatingBaseModel, RobotState
from robot.core.drawing import Drawing
from robot.panel.protocol import encode
from sim.engine.simulation import Simulation
from sim.gui.scene import solids
from sim.gui.scene.robot_mesh import Figure
from sim.gui.scene.shapes import triangles_of
from sim.gui.scene.terrain_mesh import Ground
from sim.scenario.format import make_scenario
from sim.server.topics import describe_world


def world_of(**scenario):
    simulation = Simulation(make_scenario(scenario))
    return simulation, json.loads(encode(describe_world(simulation)))


def volume(solid):
    """By the divergence theorem, so it is positive only if every face looks outward."""
    return np.linalg.det(solid[:, :3].reshape(-1, 3, 3).astype(float)).sum() / 6


@pytest.mark.parametrize("name", ["mini-cheetah", "cheetah-3"])
def test_the_figure_has_the_models_feet_and_centre_of_mass(name):
    simulation, world = world_of(robot=name, condition="ideal")
    q = np.random.default_rng(0).uniform(-1, 1, (4, 3))
    pose, model = Figure(world["robot"]).pose(q), FloatingBaseModel(simulation.robot)
    model.set_state(RobotState(position=(0, 0, 0), quat=(1, 0, 0, 0), q=q))
    M = model.mass_matrix()  # its corner is m [c]×
    assert pose.feet == pytest.approx(simulation.robot.foot_positions(q), abs=1e-12)
    assert pose.com == pytest.approx(M[:3, 3:6][(2, 0, 1), (1, 2, 0)] / M[3, 3], abs=1e-12)


def test_solids_are_closed_and_face_outward():
    assert volume(solids.cube()) == pytest.approx(1)
    assert volume(solids.sphere(100)) == pytest.approx(4 * np.pi / 3, rel=0.01)
    assert volume(solids.cylinder(100)) == pytest.approx(np.pi, rel=0.01)
    assert volume(solids.cone(100)) == pytest.approx(np.pi / 3, rel=0.01)
    assert volume(solids.rounded_box((1, 2, 3), 0.01)) == pytest.approx(6, rel=0.001)


def test_a_drawing_lies_where_it_was_asked_for():
    def points(method, *arguments):
        draw = Drawing(pytest.fail)
        draw.watched = True
        getattr(draw, method)(*arguments)
        return triangles_of(draw.take())[:, :3]

    R = Rotation.from_euler("xyz", (0.3, -0.5, 1.0)).as_matrix()
    corners = (points("block", (1, 2, 3), (2, 4, 6), (0.3, -0.5, 1.0)) - (1, 2, 3)) @ R
    assert np.abs(corners) == pytest.approx(np.tile((1, 2, 3), (36, 1)), abs=1e-5)
    for vector in ([0, 0, -1], [0.6, 0, 0.8], [0, -1, 0]):
        along = (points("arrow", (1, 1, 1), vector) - 1) @ vector
        assert (along.min(), along.max()) == pytest.approx((0, 1), abs=1e-5)
    assert np.isfinite(points("arrow", (0, 0, 0), (0, 0, 0))).all()
    assert points("mesh", (1, 2, 3), [[0, 0, 0], [0, 0, 1]], 0.5).max(axis=0).tolist() == [
        1.5,
        3,
        4,
    ]


def test_a_large_height_map_is_exact_near_the_robot_and_cheap_elsewhere():
    heights = np.random.default_rng(0).uniform(0, 0.1, (200, 200)).tolist()
    mesh = {"type": "mesh", "grid": 0.1, "left_corner_loc": [-10, -10, 0], "height_map": heights}
    simulation, world = world_of(terrain={"hills": mesh})
    ground = Ground(world["terrain"])
    ground.look_at(np.array([3.0, -2.0, 0.0]), floor=True)
    x, y, z = ground.triangles[:, :3].reshape(-1, 3, 3).mean(axis=1).T
    near = np.hypot(x - 3, y + 2) < 0.9
    assert near.sum() > 400 and len(x) < 10_000
    assert z[near] == pytest.approx(simulation.terrain.height_at(x[near], y[near]), abs=1e-5)
