"""Giving a Go2 back to its built-in controller."""

from cheetah.files.errors import InputError
from robot.bringup.passive_rig import PassiveRig
from robot.drivers.base import DeviceError
from robot.drivers.unitree.driver import UnitreeDriver
from robot.drivers.unitree.handover import RefusedError

_LONGEST = 60.0  # [s] beyond the handover's own time-outs


def hand_back(passive: PassiveRig) -> str:
    """Start the built-in controller and return its name, or raise DeviceError.

    It writes no motor command, and refuses while another program does.
    """
    buses = passive.drivers.buses
    name = next((name for name, bus in buses.items() if isinstance(bus, UnitreeDriver)), "")
    if not isinstance(bus := buses.get(name), UnitreeDriver):
        raise InputError(f"{passive.rig.path} has no bus whose driver is unitree")
    with passive:
        if name in passive.unopened:
            raise DeviceError(f"{name}: {passive.unopened[name]}")
        steps = bus.handover.give_back()
        for _ in passive.steps(_LONGEST):
            try:
                next(steps)
            except StopIteration as done:
                return str(done.value)
    raise RefusedError("the built-in controller did not start")
