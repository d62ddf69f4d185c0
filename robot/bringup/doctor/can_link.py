"""Whether Linux has set a SocketCAN adapter up so that damping always reaches the motors."""

import re
import shutil
import subprocess
from collections.abc import Iterator

from robot.bringup.doctor.findings import Finding
from robot.drivers.can.driver import CanDriver
from robot.drivers.can.port import link_command


def describe_link(bus: CanDriver) -> str:
    """Return what `ip -details link` says of a SocketCAN adapter, or "" for any other."""
    program = shutil.which("ip") or shutil.which("ip", path="/usr/sbin:/sbin")
    if not program or type(bus.port).__name__ != "SocketcanBus":
        return ""
    command = [program, "-details", "link", "show", "dev", bus.device.port]
    return subprocess.run(command, capture_output=True, text=True).stdout


def judge_link(name: str, link: str, motors: int, bitrate: int) -> Iterator[Finding]:
    """Judge the description of the adapter of the bus `name`, which has so many `motors`."""
    channel = link.split(":")[1].strip().partition("@")[0]
    remedy = f"Run: sudo ip link set {channel} down && {link_command(channel, bitrate)}"
    if "state BUS-OFF" in link:
        yield Finding("failure", name, f"{channel} is in bus-off", f"Check its wiring. {remedy}")
    if re.search(r"restart-ms 0\b", link):
        # Some USB adapters cannot restart, and Linux refuses the setting for them.
        text = f"{channel} has no restart-ms, so after a bus-off no damping would reach its motors"
        yield Finding("warning", name, text, remedy)
    if (queue := re.search(r"qlen (\d+)", link)) and int(queue[1]) < 2 * motors:
        text = f"{channel} queues {queue[1]} frames, and each step sends {motors}"
        yield Finding("failure" if int(queue[1]) < motors else "warning", name, text, remedy)
