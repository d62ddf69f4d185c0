"""The Go2 on Unitree's own MuJoCo model, in a loop that is not our simulator."""

import pytest

pytest.importorskip("mujoco")

from tests.marks import heavy
from tests.reference import shared_file
from tests.unitree_loop import trot

SEEDS = [0, *map(heavy, range(1, 5))]


def assert_trots(robot, speed, **keys):
    rows = trot(robot, speed, speed + 4.5, **keys)
    assert rows is not None, "the robot fell"
    t, _, _, forward = rows.T
    assert forward[t > speed + 2].mean() == pytest.approx(speed, rel=0.1)


def test_it_trots_at_2_5_m_s():
    assert_trots("go2", 2.5)


def test_known_only_by_its_urdf_it_trots_at_1_5_m_s():
    assert_trots(shared_file("urdf/go2.urdf"), 1.5)


@pytest.mark.parametrize("seed", SEEDS)
def test_worn_it_trots_at_2_m_s(seed):
    assert_trots("go2", 2.0, worn_seed=seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_worn_it_takes_a_kick_of_1_5_m_s(seed):
    kick = 1.5 + 0.06 * seed, 1.5 * (-1) ** seed
    assert trot("go2", 0, 4.5, worn_seed=seed, kick=kick) is not None


@pytest.mark.parametrize("seed", SEEDS)
def test_worn_it_climbs_a_step_of_12_cm_blind(seed):
    rows = trot("go2", 0.5, 7, worn_seed=seed, step_height=0.12)
    assert rows is not None and rows[-1, 1] > 1.9 and rows[-1, 2] > 0.37
