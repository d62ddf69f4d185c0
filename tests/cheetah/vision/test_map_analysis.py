"""The map's layers against SciPy and geometry, and the footholds chosen on them."""

import numpy as np
import pytest
from scipy import ndimage

from cheetah import load_robot
from cheetah.estimation.estimate import StateEstimate
from cheetah.gait.footholds import Feet
from cheetah.gait.scheduler import Schedule
from cheetah.vision.footsteps import choose_footholds, make_footsteps
from cheetah.vision.grid import CELL, MIDDLE, SIDE, GroundMap, Scan
from cheetah.vision.map_analysis import MapAnalysisParameters, align, analyse_map

ROBOT = load_robot("m")
P = MapAnalysisParameters.for_robot(ROBOT)
X, Y = CELL * (np.indices((SIDE, SIDE)) - MIDDLE)


def surveyed(heights, forbidden=None, yaw=0.0):
    noise = np.random.default_rng(0).normal(0, 0.003, X.shape)
    list(analyse_map(Scan(heights + noise, np.zeros(3), yaw, forbidden), P, m := GroundMap()))
    return m


def foothold(m, wanted):
    steps, feet, schedule = make_footsteps(ROBOT), Feet(), Schedule()
    steps.search_radius, steps.margin, steps.max_rise = 0.15, P.vision_edge_margin, 0.2
    feet.nominal[:, :2], schedule.in_stance[1:] = ROBOT.stance_feet[:, :2], 1
    feet.foothold[0, :2] = wanted
    choose_footholds(m, schedule, StateEstimate(), steps, feet)
    return feet.foothold[0]


def test_room_is_the_distance_from_forbidden_cells():
    forbidden = np.random.default_rng(1).random(X.shape) < 0.005
    exact = np.minimum(CELL * ndimage.distance_transform_edt(~forbidden), P.vision_edge_margin)
    np.testing.assert_allclose(surveyed(0 * X, forbidden).room, exact, atol=0.8 * CELL)


@pytest.mark.parametrize("angle", [0, 0.4, np.pi / 4, 2])
def test_a_narrow_gap_is_bridged_and_a_wide_one_is_a_barrier_at_any_angle(angle):
    across = X * np.cos(angle) + Y * np.sin(angle) - 0.2
    inner = np.s_[15:-15, 15:-15]
    narrow, wide = (surveyed(-1.0 * (abs(across) < half)) for half in (0.07, 0.13))
    assert np.abs(narrow.bridged[inner]).max() < 0.02 and not narrow.room[abs(across) < 0.07].any()
    points = wide.barriers[: wide.barrier_count, :2]
    assert (np.hypot(*points.T) < 0.3).any()
    edges = np.abs(points @ (np.cos(angle), np.sin(angle)) - 0.2)
    np.testing.assert_allclose(edges, 0.13, atol=0.035)


def test_slopes_and_stairs_are_no_barriers_but_wide_forbidden_ground_is():
    assert surveyed(0.5 * X).room.min() > 0 and not surveyed(0.18 * (X // 0.28)).barrier_count
    assert surveyed(0 * X, X > 0.3).barrier_count


def test_feet_set_the_height_unless_they_are_on_an_edge():
    m = surveyed(7 + 0.1 * (X > 0.2))
    align(m, np.array([[0.3, 0, 1.1], [-0.2, 0.1, 1.0], [0.2, 0, 5], [0.2, 0.1, 5]]))
    assert m.lift == pytest.approx(-6, abs=0.005)


def test_a_good_foothold_stays_exactly_where_it_is():
    np.testing.assert_allclose(foothold(surveyed(0 * X), (0.2037, -0.1))[:2], (0.2037, -0.1))


@pytest.mark.parametrize("yaw", [0, 0.6, np.pi])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_foothold_leaves_a_gap_by_the_nearer_side(side, yaw):
    axis = np.array([np.cos(yaw), np.sin(yaw)])
    chosen = foothold(surveyed(-1.0 * (abs(X) < 0.05), yaw=yaw), 0.01 * side * axis)
    assert 0.09 < side * chosen[:2] @ axis < 0.13 and abs(chosen[2]) < 0.01
