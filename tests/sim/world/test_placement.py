import numpy as np
import pytest

from sim.world.placement import place_at_home
from tests.sim.physics.rig import FLOOR, ROBOTS, Rig, box

SLOPE = {"slope": box((20, 20, 1), [0, 0, 2], orientation=[0.2, -0.3, 0])}
STEP = FLOOR | {"step": box((2, 2, 0.1), [1, 0, 0.05])}
each_terrain = pytest.mark.parametrize("terrain", [None, SLOPE, STEP, "rough"], ids=range(4))


@each_terrain
@pytest.mark.parametrize("robot", ROBOTS)
def test_standing_has_every_foot_on_the_ground_at_nominal_height(robot, terrain):
    rig = Rig("impulse", robot, terrain, yaw=0.4, position=(2 * (terrain == "rough"), 0))
    feet = rig.feet()
    assert feet[:, 2] == pytest.approx(rig.terrain.height_at(feet[:, 0], feet[:, 1]), abs=1e-6)
    height = rig.truth.position[2] - feet[:, 2].mean()
    assert height == pytest.approx(rig.robot.stand_height, abs=0.005)
    assert np.arctan2(rig.rotation[1, 0], rig.rotation[0, 0]) == pytest.approx(0.4)
    assert rig.hold().run(0.5).feet() == pytest.approx(feet, abs=0.002)


@each_terrain
@pytest.mark.parametrize("pose", ["lying", "back", "side"])
def test_other_poses_touch_the_ground_without_sinking(terrain, pose):
    rig = Rig(terrain=terrain, pose=pose)
    assert rig.sinking() == 0
    rig.truth.position[2] -= 0.01
    assert rig.sinking() > 0


def test_home_is_a_little_above_the_ground_at_the_origin():
    rig = Rig(terrain=FLOOR | {"table": box((2, 2, 1), [0, 0, 0.5])}, pose="back", position=(5, 5))
    rig.truth.qd = 1
    place_at_home(rig.robot, rig.terrain, rig.truth)
    assert rig.truth.position == pytest.approx([0, 0, 1.4], abs=0.001)
    assert rig.rotation == pytest.approx(np.eye(3))
    assert not rig.truth.qd.any()
