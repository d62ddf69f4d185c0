import pytest

from tests.robot.remote.world import World


@pytest.fixture
def world():
    return World()
