"""The hardware bridge on the wall clock: its timing in a trot, and how soon it damps."""

import signal
import time
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm, trange

from cheetah.model.robot import load_robot
from robot.process.timing import timing_table
from robot.rig.format import load_rig
from sim.bench.emulated_run import TROT, emulated_run

STALLING = f"{Path(__file__).with_name('stalling_controller.py')}:StallingController"
FAULTS_TRIED = {
    "spins": signal.SIGUSR1,
    "is stuck in a C call": signal.SIGUSR2,
    "gets SIGKILL": signal.SIGKILL,
    "gets SIGINT": signal.SIGINT,
    "gets SIGTERM": signal.SIGTERM,
    "gets SIGHUP": signal.SIGHUP,
}


def measure_real_time(rig_name: str, seconds: int) -> dict[str, Any]:
    """Trot for `seconds` on a rig's emulated devices, and then try each of FAULTS_TRIED."""
    rig = load_rig(rig_name)
    names = str(rig.path), str(load_robot(rig.robot, rig.folder).path)
    with emulated_run(*names, "mit", TROT) as (emulator, host):
        before = _processor_times()
        for _ in trange(seconds, desc="Trotting", leave=False, disable=None):
            time.sleep(1.0)
        spent = _processor_times() - before
        results = host.results()
        world = emulator.results()
    mishaps = tqdm(FAULTS_TRIED.items(), "Mishaps", leave=False, disable=None)
    return {
        "rig": rig_name,
        "seconds": seconds,
        "period_us": 1e6 * world["period"],
        "timing": results["timing"],
        "stops": [stop["text"] for stop in results["stops"]],
        "stolen": float(spent[-1] / spent.sum()),
        "distance": world["summary"]["distance"],
        "sched_fifo": world["sched_fifo"],
        "damping_after_ms": {name: 1e3 * damping_after(*names, number) for name, number in mishaps},
    }


def _processor_times() -> np.ndarray:
    """Return the kernel's eight counts. The last is what a virtual machine's host has withheld."""
    return np.array(Path("/proc/stat").read_text("ascii").split()[1:9], float)


def damping_after(rig: str, robot: str, number: int) -> float:
    """Return the time [s] from a signal to the controller until the emulated motors all damp."""
    scenario = {"duration": 3600, "events": [{"set": {"control_mode": 6}}]}
    with emulated_run(rig, robot, STALLING, scenario) as (emulator, host):
        sent = time.monotonic()
        host.process.send_signal(number)
        emulator.expect("Motors: damping.", after="Motors: driven.")
        host.end()
        emulator.expect("Motors: off.", after="Motors: driven.")
        states = [(each["motors"], each["monotonic"]) for each in emulator.results()["changes"]]
    driven = next(when for state, when in states if state == "driven")
    return next(when for state, when in states if state == "damping" and when > driven) - sent


def format_real_time(result: dict[str, Any]) -> str:
    """Return the tables that people read."""
    tick = result["timing"]["controller"]
    lines = [
        f"{result['seconds']} s on emulated {result['rig']}, "
        f"{'with' if result['sched_fifo'] else 'without'} real-time priority: "
        f"it trotted {result['distance']:.1f} m.",
        *result["stops"],
        timing_table(result["timing"]),
        f"The tick's p99 is {tick['work_p99'] / result['period_us']:.0%} of the period.",
        f"A virtual machine's host took {result['stolen']:.1%} of the processors' time.",
        "Time until the motors damp, when the controller",
    ]
    lines += [f"  {name:22}{ms:5.1f} ms" for name, ms in result["damping_after_ms"].items()]
    return "\n".join(lines)
