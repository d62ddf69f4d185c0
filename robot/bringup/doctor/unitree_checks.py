"""Whether a Go2 is heard well, and who holds its motors. These checks only listen."""

from collections.abc import Iterator

import numpy as np

from robot.bringup.doctor.findings import Finding
from robot.bringup.passive_rig import PassiveRig, Recording
from robot.drivers.unitree.driver import UnitreeDriver
from robot.drivers.unitree.port import ADD_ADDRESS, NETWORK, adapters_on_network

_LOOPBACK = "lo"  # where a simulator runs
_LEAST_RATE = 150.0  # [Hz] of states. A Go2 sends 500
_GOOD_RATE = 400.0
_SILENT = """Check that the robot is on, and is an EDU, and that its cable is in this adapter.
A firewall must let UDP and multicast through. Check `domain`, which is 0 on a real robot."""
_BUSY = "Use a cable with no switch in between, and stop other programs."


def check_unitree(
    passive: PassiveRig, name: str, bus: UnitreeDriver, recording: Recording
) -> Iterator[Finding]:
    """Judge the adapter, the rate of states, the battery, and who writes commands."""
    if bus.adapter:
        yield judge_adapter(bus.adapter, adapters_on_network())
    if bus.state is None:
        yield Finding("failure", name, f"no states come, in domain {bus.options.domain}", _SILENT)
        return
    fresh = np.diff(np.maximum(recording.joint_time.max(axis=1), -1.0)) > 0
    rate = np.count_nonzero(fresh) / np.ptp(recording.time)
    text = f"fresh states are read at {rate:.0f} Hz"
    if rate < _GOOD_RATE:
        yield Finding("failure" if rate < _LEAST_RATE else "warning", name, text, _BUSY)
    else:
        yield Finding("ok", name, text)
    if (charge := bus.battery_charge) is not None:
        text = f"{charge:.0f} %, at {bus.battery_voltage:.1f} V"
        if charge <= passive.rig.safety.min_charge:
            yield Finding("failure", "battery", text, "Charge it.")
        else:
            yield Finding("ok", "battery", text)
    if bus.handover.rival_time < recording.time[0]:
        yield Finding("ok", "motors", "nobody writes commands")
    elif bus.options.motion_switcher:
        text = "somebody writes commands. The built-in controller is released when you enable them"
        yield Finding("ok", "motors", text)
    else:
        yield Finding("failure", "motors", "another program writes commands", "Stop it.")


def judge_adapter(adapter: str, on_network: list[str]) -> Finding:
    """Judge whether an adapter can reach a Go2."""
    if adapter in on_network:
        return Finding("ok", "adapter", f"{adapter} has an address in {NETWORK}")
    if adapter == _LOOPBACK:
        return Finding("ok", "adapter", f"{adapter} reaches only a simulator on this computer")
    return Finding("warning", "adapter", f"{adapter} has no address in {NETWORK}", ADD_ADDRESS)
