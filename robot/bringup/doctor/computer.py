"""Whether this computer can keep a robot on its feet."""

import ipaddress
import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

from robot.bringup.doctor.findings import Finding
from robot.process import realtime
from robot.process.timing import Timing, periods
from robot.rig.format import Rig
from robot.telemetry.feed import lcm_url

_ROUTES = Path("/proc/net/route")
_ADD_ROUTE = """With the name of the adapter that leads to the operator in place of eth0, run:
sudo ip link set eth0 multicast on && sudo ip route replace 224.0.0.0/4 dev eth0"""
_CALM_DOWN = """Stop other programs, and run: sudo cpupower frequency-set -g performance
If that is not enough, install a low-latency or PREEMPT_RT kernel."""


def check_computer(rig: Rig, period: float, seconds: float) -> Iterator[Finding]:
    """Check privileges, cores, the multicast route, and wake-ups every `period` for `seconds`."""
    has_memory = realtime.lock_memory()
    with ThreadPoolExecutor(1) as pool:  # so that only a thread that ends has the priority
        has_priority, timing = pool.submit(_time_wake_ups, period, seconds).result()
    if has_priority and has_memory:
        yield Finding("ok", "privileges", "real-time priority and locked memory are allowed")
    else:
        lacking = "locked memory" if has_priority else "real-time priority"
        remedy = realtime.NO_PRIVILEGE.partition("\n")[2]
        yield Finding("warning", "privileges", f"{lacking} is not allowed", remedy)
    if len(os.sched_getaffinity(0)) < 2:
        remedy = "Give it two cores: the watchdog needs one that the controller cannot hold."
        yield Finding("warning", "cores", "this program may use only one", remedy)
    yield judge_latency(timing, rig.safety.command_timeout)
    yield judge_route(_ROUTES.read_text("utf-8"), lcm_url(""), rig.radio is not None)


def judge_latency(timing: dict[str, float], timeout: float) -> Finding:
    """Judge the summary of a Timing. A wake-up later than `timeout` [s] would stop a robot."""
    usual = timing["jitter_p99"]
    worst = timing["jitter_max"]
    period = timing["period"]
    text = f"99 % of wake-ups were within {usual:g} µs, and the worst {worst:g} µs late"
    if worst > 1e6 * timeout:
        return Finding("failure", "latency", f"{text}, which would stop the robot", _CALM_DOWN)
    if usual > period / 4 or worst > period:
        return Finding("warning", "latency", f"{text}, in a period of {period:g} µs", _CALM_DOWN)
    return Finding("ok", "latency", text)


def judge_route(table: str, url: str, has_radio: bool) -> Finding:
    """Find the way to LCM's group in the kernel's routing `table`. Nothing is sent."""
    if not url.startswith("udpm://"):
        return Finding("ok", "multicast", f"{url} needs no route")
    try:
        group = ipaddress.IPv4Address(urlsplit(url).hostname or "239.255.76.67")
    except ValueError:
        return Finding("failure", "multicast", f"{url} has no address", "Mend LCM_DEFAULT_URL.")
    number = int.from_bytes(group.packed, sys.byteorder)
    routes = []
    for adapter, destination, _, _, _, _, metric, mask, *_ in map(
        str.split, table.splitlines()[1:]
    ):
        if number & int(mask, 16) == int(destination, 16):
            routes.append((int(mask, 16).bit_count(), -int(metric), adapter))
    if not routes:
        text = f"there is no route to {group}, so no panel can attach"
        return Finding("warning" if has_radio else "failure", "multicast", text, _ADD_ROUTE)
    bits, _, adapter = max(routes)
    if not bits:
        text = f"{group} follows the default route, to whoever is on {adapter}'s network"
        return Finding("warning", "multicast", text, _ADD_ROUTE)
    return Finding("ok", "multicast", f"{group} goes through {adapter}")


def _time_wake_ups(period: float, seconds: float) -> tuple[bool, dict[str, float]]:
    timing = Timing(period)
    realtime.take_cores(is_watchdog=True)
    has_priority = realtime.set_priority(realtime.WATCHDOG)
    end = time.monotonic() + seconds
    for due in periods(timing):
        if due > end:
            break
    return has_priority, timing.summary()
