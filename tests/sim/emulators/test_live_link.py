"""When the emulated world waits for its host."""

import pytest

from cheetah import load_robot
from robot.rig.format import load_rig
from sim.emulators.hardware import EmulatedHardware
from sim.live_emulator.link import LiveLink


class Host:
    """In place of the wires. It sends a frame whenever it is served, but for the `silent` times."""

    def __init__(self, hardware, silent):
        self.bus, self.silent, self.served = hardware.buses["legs"], silent, 0
        hardware.act = self.drive

    def drive(self, commands):
        commands.enable, commands.kp = True, 10.0

    def flush(self):
        pass

    def serve(self, until):
        self.bus.received += self.served not in self.silent
        self.served += 1


@pytest.mark.parametrize(
    ("patience", "silent", "served"),
    [(600.0, range(5, 55), 56 + 5), (600.0, range(5, 9), 20), (0.0, range(5, 55), 20)],
    ids=["a long pause", "a short one", "with real-time priority"],
)
def test_the_world_stands_still_with_a_host_that_is_held_up(patience, silent, served):
    link = link_to_host(patience, silent)
    for _ in range(20):  # of 1 ms. The 15th is the tenth without a frame
        link.tick()
    assert link.harness.served == served and (link.waited > 0) == (served > 20)


def test_the_world_waits_only_once_for_a_host_that_has_gone():
    link = link_to_host(0.001, range(5, 10**12))
    for _ in range(20):
        link.tick()
    waited = link.waited
    for _ in range(100):
        link.tick()
    assert link.waited == waited >= 0.0009


def link_to_host(patience, silent):
    robot = load_robot("cheetah-3")
    link = LiveLink(EmulatedHardware(load_rig("cheetah-3"), robot), robot, set)
    link.harness, link.patience = Host(link.hardware, silent), patience
    return link
