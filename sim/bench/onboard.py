"""The CPU time of each of a robot's processes for a period, in a trot on emulated devices."""

import ctypes
import importlib.util
import json
import math
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from tqdm import trange

from cheetah.extras import install_advice
from cheetah.model.robot import Robot, load_robot
from robot.process.messages import LinkError
from robot.rig.format import Rig, load_rig
from sim.bench.dynamics import pinocchio_calls
from sim.bench.emulated_run import TROT, emulated_run

_SPEEDING_UP = 2.0  # [s]
_YARDSTICK_CALLS = 100  # in a batch
_NAMES = {"watchdog_process": "watchdog", "station": "station", "publisher": "publishers"}


def measure_onboard(rig_name: str, seconds: int, timeout: float, lcm: str) -> dict[str, Any]:
    """Trot for `seconds` with no privilege, and return the medians over those seconds.

    No time-out of the rig is shorter than `timeout` [s]. `lcm` is the telemetry's URL.
    """
    rig = load_rig(rig_name)
    robot = load_robot(rig.robot, rig.folder)
    yardstick = _yardstick(robot)
    with tempfile.TemporaryDirectory() as folder:
        patient = _write_patient(rig, robot, timeout, Path(folder, "rig.yaml"))
        run = emulated_run(str(patient), str(robot.path), "mit", TROT, lcm, ordinary=True)
        with run as (emulator, host):
            time.sleep(_SPEEDING_UP)
            clocks = _clocks(host.process.pid) | {"emulator": [_clock(emulator.process.pid)]}
            shares = []
            yardsticks = []
            for _ in trange(seconds, desc="Trotting", leave=False, disable=None):
                shares.append(_shares_of_a_second(clocks))
                yardsticks.append(yardstick())
            ended = time.monotonic()
            results = host.results()
            world = emulator.results()
    # The end of the run lays the robot down, which is no fall.
    stopped_at = min(
        (c["time"] for c in world["changes"] if c["monotonic"] > ended), default=math.inf
    )
    fell_at = world["summary"]["fell_at"]
    watchdog = results["timing"]["watchdog"]
    served = watchdog["cycles"] / (watchdog["cycles"] + watchdog["skipped"])
    period = world["period"] / served  # a period that was skipped cost nothing
    processes = {}
    for share in shares:
        share["all"] = sum(share.values()) - share["emulator"]
    for name in ("watchdog", "controller", "station", "publishers", "all", "emulator"):
        times = [period * share[name] for share in shares]
        in_y = [each / y for each, y in zip(times, yardsticks, strict=True) if y]
        processes[name] = {"cpu_us": 1e6 * median(times), "in_y": median(in_y) if in_y else None}
    return {
        "rig": rig_name,
        "seconds": seconds,
        "period_us": 1e6 * world["period"],
        "timeout": timeout,
        "lcm": lcm,
        "yardstick_us": 1e6 * median(yardsticks) or None,
        "processes": processes,
        "served": served,
        "waited": world["waited"],
        "stops": [stop["text"] for stop in results["stops"]],
        "fell": fell_at is not None and fell_at < stopped_at,
        "distance": world["summary"]["distance"],
        "timing": results["timing"],
    }


def format_onboard(result: dict[str, Any]) -> str:
    """Return the table that people read."""
    heading = f"CPU time in {result['period_us']:g} µs"
    lines = [
        f"{result['seconds']} s on emulated {result['rig']}, without real-time priority, with "
        f"time-outs of {result['timeout']:g} s or more, and LCM on {result['lcm']}.",
        f"It trotted {result['distance']:.1f} m{', and fell' * result['fell']}. "
        f"The watchdog ran in {result['served']:.1%} of the periods, and the world waited "
        f"{result['waited']:.2f} s for it.",
        *result["stops"],
        f"\n{heading:24}{'µs':>7}{'Y':>7}",
    ]
    titles = {"all": "All on board", "emulator": "Emulator and physics"}
    for name, row in result["processes"].items():
        in_y = f"{row['in_y']:7.1f}" if row["in_y"] else ""
        lines.append(f"{titles.get(name, name.title()):24}{row['cpu_us']:7.0f}{in_y}")
    if yardstick := result["yardstick_us"]:
        lines.append(f"\nY = {yardstick:.1f} µs.")
    else:
        lines.append(f"\nY needs Pinocchio: {install_advice('bench')}")
    if result["stops"] or result["fell"]:
        lines.append("The trot did not last, so these times are too low. Try a longer --timeout.")
    return "\n".join(lines)


def _write_patient(rig: Rig, robot: Robot, timeout: float, path: Path) -> Path:
    content: dict[str, Any] = rig.model_dump(mode="json") | {"robot": str(robot.path)}
    for name, value in content["safety"].items():
        if name.endswith("_timeout"):
            content["safety"][name] = max(value, timeout)
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def _yardstick(robot: Robot) -> Callable[[], float]:
    """Return what measures Y [s] in CPU time, or gives 0 without Pinocchio."""
    if not importlib.util.find_spec("pinocchio"):
        return float
    timer = timeit.Timer(pinocchio_calls(robot)["yardstick"], timer=time.thread_time)
    return lambda: median(timer.repeat(3, _YARDSTICK_CALLS)) / _YARDSTICK_CALLS


def _clocks(controller: int) -> dict[str, list[int]]:
    """Return the CPU clocks of a controller's process and of all that it has started, by name."""
    clocks: dict[str, list[int]] = {name: [] for name in _NAMES.values()}
    clocks["controller"] = [_clock(controller)]
    family = [controller]
    for parent in family:
        for children in Path(f"/proc/{parent}/task").glob("*/children"):
            for child in map(int, children.read_text("ascii").split()):
                module = Path(f"/proc/{child}/cmdline").read_bytes().split(b"\0")[2].decode()
                clocks[_NAMES[module.rpartition(".")[2]]].append(_clock(child))
                family.append(child)
    return clocks


def _clock(process: int) -> int:
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(process, ctypes.byref(clock))
    return clock.value


def _shares_of_a_second(clocks: dict[str, list[int]]) -> dict[str, float]:
    """Return the share of a core that each name's processes take."""

    def read() -> dict[str, float]:
        try:
            return {name: sum(map(time.clock_gettime, each)) for name, each in clocks.items()}
        except OSError:
            raise LinkError("one of the robot's processes has ended") from None

    began = time.monotonic()
    before = read()
    time.sleep(1.0)
    after = read()
    elapsed = time.monotonic() - began
    return {name: (after[name] - before[name]) / elapsed for name in clocks}
