import numpy as np
import pytest

from cheetah import InputError
from sim.terrain import generate_terrain, load_terrain

LINE = np.arange(0.003, 8.5, 0.01)


@pytest.mark.parametrize("kind", ["bumps", "slopes", "stairs", "steps"])
def test_a_seed_gives_one_terrain_which_is_level_at_the_origin(kind):
    one, other = (generate_terrain(kind, 0.5, seed) for seed in (1, 2))
    again = load_terrain({"a": {"type": "generated", "kind": kind.upper(), "seed": 1}})
    heights = one.height_at(LINE, 0.1)
    assert (heights == again.height_at(LINE, 0.1)).all()
    assert (heights != other.height_at(LINE, 0.1)).any()
    assert heights.min() == heights[-1] == 0 and one.height_at(0.1, -LINE).max() > 0.03
    assert not one.height_at(*np.mgrid[-0.7:0.7:15j, -0.7:0.7:15j]).round(9).any()
    assert not generate_terrain(kind, 0).height_at(LINE, 0.1).any()


@pytest.mark.parametrize("difficulty", [0.3, 1])
def test_difficulty_sets_the_documented_sizes(difficulty):
    bumps, slopes, stairs, steps = (
        generate_terrain(kind, difficulty).height_at(LINE, 0)
        for kind in ("bumps", "slopes", "stairs", "steps")
    )
    assert 0.08 < bumps.max() / difficulty <= 0.12 and 0.1 < steps.max() / difficulty <= 0.14
    steepest = np.degrees(np.arctan(np.abs(np.diff(slopes)).max() / 0.01))
    assert steepest == pytest.approx(25 * difficulty)
    assert np.unique(np.abs(np.diff(stairs)).round(9)) == pytest.approx([0, 0.16 * difficulty])


def test_the_largest_is_within_the_limits_and_bad_input_is_named():
    assert generate_terrain("steps", size=32).boxes
    with pytest.raises(InputError, match="Did you mean 'stairs'"):
        generate_terrain("stair")
    with pytest.raises(InputError, match="difficulty: got 2"):
        generate_terrain("bumps", 2)
