import pytest

from tests.robot.panel.world import World


@pytest.fixture
def world():
    return World()
