"""The simulator's maps."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cheetah import load_robot
from cheetah.records import Report
from lcm_types import heightmap_t, traversability_map_t
from sim.parameters import SimulatorParameters
from sim.physics.base import Truth
from sim.terrain import load_terrain
from sim.world.height_map_sensor import HeightMapSensor


def sent(terrain, times, seed=0, **values):
    truth, report = Truth(), Report()
    truth.position, truth.quat = (7.2, 0.1, 0.4), (np.cos(0.5), 0, 0, np.sin(0.5))
    report.position, report.rpy = (1, 2, 3), (0, 0, 0.3)
    mapper, p = (
        HeightMapSensor(terrain, truth, seed),
        SimulatorParameters.for_robot(load_robot("m"), **values),
    )
    return [(time, data) for time in times for _, data in mapper.messages(time, report, p)]


def test_a_map_is_the_terrain_as_seen_from_the_robot_in_the_estimates_frame():
    terrain = load_terrain("course")
    (_, data), (_, forbidden) = sent(terrain, [0], map_noise=0, map_delay=0)
    cells = np.stack([*(np.indices((100, 100)) - 50), np.zeros((100, 100))], axis=-1)
    x, y, _ = Rotation.from_euler("z", 1 - 0.3).apply(0.015 * cells.reshape(-1, 3)).T
    expected = terrain.height_at(7.2 + x, 0.1 + y).reshape(100, 100) - 0.4 + 3
    np.testing.assert_allclose(heightmap_t.decode(data).map, expected, atol=1e-9)
    assert heightmap_t.decode(data).robot_loc == (1, 2, 3)
    assert 0.01 < np.mean(traversability_map_t.decode(forbidden).map) < 0.3


def test_rate_delay_and_seeded_noise():
    flat, times = load_terrain(None), np.arange(500) * 0.002
    maps = sent(flat, times, map_rate=4, map_delay=0.3, map_noise=0.02)[::2]
    assert [time for time, _ in maps] == pytest.approx([0.3, 0.55, 0.8])
    assert np.std(heightmap_t.decode(maps[0][1]).map) == pytest.approx(0.02, rel=0.05)
    assert sent(flat, [0, 1]) == sent(flat, [0, 1]) != sent(flat, [0, 1], seed=1)
    assert not sent(flat, times, map_rate=0)


def test_a_void_is_finite_and_forbidden():
    island = {"a": {"type": "box", "depth": 1, "width": 1, "height": 1, "position": [0, 0, 0]}}
    (_, data), (_, forbidden) = sent(load_terrain(island), [0], map_delay=0)
    assert np.isfinite(heightmap_t.decode(data).map).all()
    assert np.all(traversability_map_t.decode(forbidden).map)
