"""Whether this computer has room for the work of a period, by timing that work."""

import os
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from cheetah.jit import compile_kernels
from cheetah.math import GRAVITY
from cheetah.records import Sensors
from robot.bringup.doctor.findings import Finding, Verdict
from robot.bringup.passive_rig import PassiveRig
from robot.bringup.periodic import ticks
from robot.core.loading import load_controller
from robot.core.runner import RobotRunner
from robot.hardware.safety_limits import SafetyLimits
from robot.hardware.watchdog import Watchdog

_TROT = {"control_mode": 4, "gait": "trot"}
_WARM_UP = 1.0  # [s] of ticks that are not timed
# What `cheetah-sim bench --onboard` finds beside the parts that are timed here:
_WHOLE_PROCESS = 1.3  # pipes, telemetry and the log, as a factor on each
_OTHER_PROCESSES = 0.35  # the station and the publishers, as a share of those two
_TIGHT = 0.5  # of a core
_FULL = 0.75
_REMEDY = """Run: sudo cpupower frequency-set -g performance
If that is not enough, raise controller_dt, or use a faster computer."""


class TickTimes(NamedTuple):
    """The CPU time of a controller's ticks."""

    mean: float  # [s]
    worst: float  # [s]
    solves: int  # of the MPC, among them


def check_workload(passive: PassiveRig, seconds: float) -> Iterator[Finding]:
    """Time the watchdog on the real devices, and a trot's ticks, for half of `seconds` each."""
    if not passive.unopened:
        watchdog = _WHOLE_PROCESS * time_watchdog(passive, seconds / 2)
        tick = _WHOLE_PROCESS * time_controller(passive, seconds / 2).mean
        yield judge_workload(watchdog, tick, passive.period, len(os.sched_getaffinity(0)))


def time_watchdog(passive: PassiveRig, seconds: float) -> float:
    """Return the mean CPU time [s] of the watchdog's cycle in a dry run, with its waking."""
    limits = SafetyLimits.of(passive.robot, 0.0)
    watchdog = Watchdog(passive.drivers, passive.rig.safety, limits, dry_run=True)
    compile_kernels()
    cycles = 0
    began = time.thread_time()
    for now in ticks(passive.clock, passive.period, seconds):
        watchdog.command(now)
        for _, driver in passive.drivers:
            driver.step(now)
        watchdog.sense(now)
        cycles += 1
    return (time.thread_time() - began) / max(cycles, 1)


def time_controller(passive: PassiveRig, seconds: float) -> TickTimes:
    """Time mit-ctrl as it trots in place, on a trunk that stays level and joints that obey."""
    robot = passive.robot
    runner = RobotRunner(load_controller("mit"), robot)
    runner.set_parameters(_TROT)
    sensors = Sensors()
    sensors.quat[0] = 1.0
    sensors.accel_body[2] = GRAVITY
    sensors.q = robot.stand_pose

    def tick() -> float:
        sensors.time = runner.ticks * runner.dt
        sensors.imu_time = sensors.time
        sensors.leg_time[:] = sensors.time
        began = time.thread_time()
        runner.step(sensors)
        return time.thread_time() - began

    for _ in range(round(_WARM_UP / runner.dt)):
        tick()
    controller: Any = runner.controller
    mpc = controller.fsm.current.locomotion.mpc
    before = mpc.solves
    times = [tick() for _ in ticks(passive.clock, runner.dt, seconds)] or [tick()]
    return TickTimes(sum(times) / len(times), max(times), mpc.solves - before)


def judge_workload(watchdog: float, tick: float, period: float, cores: int) -> Finding:
    """Judge the CPU times [s] that the two processes take in each `period`."""
    others = _OTHER_PROCESSES * (watchdog + tick)
    by_core = {1: [watchdog + tick + others], 2: [watchdog, tick + others]}
    load = max(by_core.get(cores, [watchdog, tick, others])) / period
    text = (
        f"in each {1e6 * period:.0f} µs the watchdog needs about {1e6 * watchdog:.0f} and a trot "
        f"{1e6 * tick:.0f}. With telemetry, that fills {load:.0%} of the busiest core"
    )
    verdict: Verdict = "failure" if load > _FULL else "warning" if load > _TIGHT else "ok"
    return Finding(verdict, "workload", text, _REMEDY * (verdict != "ok"))
