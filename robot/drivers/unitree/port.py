"""Finding a Go2's network, and joining its DDS domain."""

import ipaddress
import socket
import sys
import time
from pathlib import Path

from robot.dds.participant import Participant
from robot.drivers.base import DeviceError
from robot.process.messages import LinkError

COMMANDS = "rt/lowcmd"
STATES = "rt/lowstate"
REQUESTS = "rt/api/{}/request"
REPLIES = "rt/api/{}/response"
SWITCHER = "motion_switcher"
SPORT = "sport"
AUTO = "auto"  # as a port: the adapter that is on NETWORK
NETWORK = ipaddress.IPv4Network("192.168.123.0/24")
ADD_ADDRESS = """Plug the robot's cable in. With its adapter's name in place of eth0, run:
sudo ip address add 192.168.123.99/24 dev eth0 && sudo ip link set eth0 up"""
_ROUTES = Path("/proc/net/route")
_QUEUE = 16  # messages of a service, which other programs also call
_DISCOVERY = 0.5  # [s] in which the others on the domain become known


def adapters_on_network() -> list[str]:
    """Return the adapters that are up, and have an address on a Go2's network. Nothing is sent."""
    wanted = [
        f"{int.from_bytes(each.packed, sys.byteorder):08X}"
        for each in (NETWORK.network_address, NETWORK.netmask)
    ]
    rows = map(str.split, _ROUTES.read_text("utf-8").splitlines()[1:])
    return sorted({row[0] for row in rows if [row[1], row[7]] == wanted and not int(row[2], 16)})


def find_adapter(port: str) -> str:
    """Return the adapter that a rig's `port` means, or raise DeviceError."""
    if port.lower() != AUTO:
        names = [name for _, name in socket.if_nameindex()]
        if port not in names:
            known = ", ".join([*names, AUTO])
            raise DeviceError(f"there is no adapter {port!r}. Set `port` to one of {known}")
        return port
    found = adapters_on_network()
    if not found:
        raise DeviceError(f"no adapter has an address in {NETWORK}. {ADD_ADDRESS}")
    if len(found) > 1:
        raise DeviceError(f"{' and '.join(found)} are on {NETWORK}. Name one as the rig's `port`")
    return found[0]


def join_domain(adapter: str, domain: int) -> Participant:
    """Return the host's end of the topics, or raise DeviceError. No sample is written."""
    reads = {STATES: 1, COMMANDS: 1} | {REPLIES.format(each): _QUEUE for each in (SWITCHER, SPORT)}
    writes = {COMMANDS: 1} | {REQUESTS.format(each): 1 for each in (SWITCHER, SPORT)}
    try:
        participant = Participant(adapter, domain, reads, writes)
    except LinkError as error:
        raise DeviceError(str(error)) from None
    time.sleep(_DISCOVERY)
    return participant
