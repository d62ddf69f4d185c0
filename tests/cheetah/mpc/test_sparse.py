import numpy as np
import pytest

from cheetah.mpc.sparse import SparseMpc
from tests.cheetah.mpc.test_dense import random_problem, solved


@pytest.mark.parametrize("disturbance", [0.05, 1.0])
def test_it_agrees_with_the_dense_mpc_as_problems_and_horizons_change(disturbance):
    solver = SparseMpc()
    for seed, horizon in enumerate([6, 6, 6, 10, 20, 20]):
        problem = random_problem(seed, horizon, disturbance)
        dense = np.ravel(solved(problem)).copy()
        problem.solution[:] = 0
        assert solver.solve(problem)
        assert problem.solution[: len(dense)] == pytest.approx(dense, abs=0.05)


def test_a_problem_with_a_nan_fails_and_the_next_is_solved():
    solver, broken = SparseMpc(), random_problem(0)
    broken.state[4] = np.nan
    assert not solver.solve(broken)
    assert solver.solve(random_problem(0))
