"""The parts of the contact solver, each against the law that it solves."""

import numpy as np
import pytest

from sim.physics.native.coulomb import contact_impulse
from sim.physics.native.mobility import Mobility, invert_mass_matrix


def test_the_inverse_by_blocks_is_numpys():
    random = np.random.default_rng(0)
    M = np.zeros((18, 18))
    for leg in range(4):
        own = [*range(6), *range(6 + 3 * leg, 9 + 3 * leg)]
        root = random.normal(size=(9, 12))
        M[np.ix_(own, own)] += root @ root.T
    damping = random.uniform(0, 100, 18)
    invert_mass_matrix(M, damping, 0.004, mobility := Mobility())
    assert mobility.matrix == pytest.approx(np.linalg.inv(M + 0.004 * np.diag(damping)), abs=1e-12)


@pytest.mark.parametrize("friction", [0.05, 0.5, 1.0, 2.0])
def test_a_contact_obeys_coulombs_law(friction):
    random = np.random.default_rng(1)
    slid = stuck = 0
    for _ in range(300):
        axes = np.linalg.qr(random.normal(size=(3, 3)))[0]
        W = axes @ np.diag(10 ** random.uniform(-1, 1, 3)) @ axes.T  # as unequal as a leg's
        free = random.normal(size=3) * [1, *[10 ** random.uniform(-2, 1)] * 2]
        kappa = 0.0
        for _ in range(4):  # as the sweeps do
            impulse, kappa = contact_impulse(W, free, friction, kappa)
        v = free + W @ impulse
        if free[0] >= 0:
            assert not impulse.any()
            continue
        assert impulse[0] > 0 and v[0] == pytest.approx(0, abs=1e-9)
        if (slip := np.linalg.norm(v[1:])) > 1e-9:
            slid += 1
            assert impulse[1:] == pytest.approx(-friction * impulse[0] * v[1:] / slip, rel=1e-6)
        else:
            stuck += 1
            assert np.linalg.norm(impulse[1:]) <= friction * impulse[0]
    assert slid > 20 and (stuck > 5 or friction < 0.1)
