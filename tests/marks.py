import pytest


def heavy(*values):
    """Return a case of a parametrised test that only `-m heavy` runs."""
    return pytest.param(*values, marks=pytest.mark.heavy)
