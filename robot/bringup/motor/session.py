"""What each `cheetah-robot motor` command does, and prints."""

import contextlib
import signal
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cheetah.files.errors import InputError, located
from cheetah.files.schema import validate
from robot.bringup.motor import experiments
from robot.bringup.motor.bench import Bench, BenchError, Gains, Limits
from robot.bringup.motor.can_session import Found, Line
from robot.bringup.motor.load import Load
from robot.bringup.motor.response import try_gains
from robot.drivers.can.port import CanOptions, open_can
from robot.process.gc import collector_paused
from robot.rig.format import MotorRanges
from robot.rig.motor_presets import preset

_NOBODY = (
    "no motor answers. Check its power, that CAN high and low are not swapped, the 120 Ω at each "
    "end, the bit rate, and that it is in MIT mode"
)
_ROWS = (
    ("rise_time", "Rise from 10 to 80 %, ms", 1e3),
    ("overshoot", "Overshoot, %", 100),
    ("final_error", "Left by friction, %", 100),
    ("bandwidth", "Bandwidth, Hz", 1),
)
_LISTENING = 0.1  # [s]
_QUIET_FRAMES = 10  # in that time, on a bus that nobody else drives


@contextlib.contextmanager
def open_line(port: str, interface: str, bitrate: int) -> Iterator[Line]:
    """Open a bus on which nobody else is commanding motors."""
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    bus = open_can(port, validate(CanOptions, {"interface": interface, "bitrate": bitrate}))
    try:
        line = Line(bus, time)
        list(line.listen(0))
        if sum(1 for _ in line.listen(_LISTENING)) > _QUIET_FRAMES:
            raise BenchError(f"{port} is busy. Stop the program that is using it")
        yield line
    finally:
        bus.shutdown()


def scan(line: Line) -> list[Found]:
    """Print the motors on a bus."""
    if not (motors := line.scan()):
        raise BenchError(_NOBODY)
    for found in motors:
        family = {"mit": "mit, or an old cubemars", "": "unknown"}.get(found.family, found.family)
        text = f"ID {found.id}: family {family}; its replies have the identifier {found.identifier}"
        if found.ranges:
            text += "; ±{:g} rad, ±{:g} rad/s and ±{:g} N·m".format(*found.ranges)
        print(text + f". {found.motors} motors share this ID" * (found.motors > 1))
    return motors


def find_bench(line: Line, motor: MotorRanges, motor_id: int | None, limits: Limits) -> Bench:
    """Return the bench of the motor with that ID, or else of the only one on the bus."""
    if not (motors := line.scan([motor_id]) if motor_id else line.scan()):
        raise BenchError(f"ID {motor_id}: {_NOBODY}" if motor_id else _NOBODY)
    found, *others = motors
    if others:
        raise InputError(f"IDs {', '.join(str(m.id) for m in motors)} answer. Choose one with --id")
    if found.motors > 1:
        raise BenchError(f"{found.motors} motors have ID {found.id}. Connect only one")
    if found.family not in ("", "mit", motor.family):
        raise BenchError(
            f"it answers as a {found.family} motor, not a {motor.family}. Correct --motor"
        )
    bench = Bench(line, found.id, motor, limits)
    given = motor.position_range, motor.velocity_range, motor.torque_range
    if found.ranges and not np.allclose(found.ranges, given, rtol=1e-3):
        ranges = ",".join(f"{each:g}" for each in found.ranges)
        raise BenchError(f"wrong motor range: its registers say --motor damiao,{ranges}")
    return bench


def named_motor(text: str) -> MotorRanges:
    """Return a preset, or the motor of "family,position,velocity,torque"."""
    with located("--motor"):
        if "," not in text:
            return preset(text)
        if len(parts := text.split(",")) != len(MotorRanges.model_fields):
            raise InputError(f"got {text!r}; expected a family and three ranges: mit,12.5,65,18")
        return validate(
            MotorRanges, dict(zip(MotorRanges.model_fields, map(str.strip, parts), strict=True))
        )


@contextlib.contextmanager
def moving(bench: Bench) -> Iterator[None]:
    """Say what is about to happen, and enable the motor."""
    torque, travel = bench.limits
    print(f"Motor {bench.id} moves now, within {travel:g} rad and {torque:g} N·m.", flush=True)
    with collector_paused(), bench.enabled():
        yield


def measure(
    bench: Bench, choose: Callable[[Load], Gains] | None = None, plot: Path | None = None
) -> dict[str, Any]:
    """Identify the load, and then try the gains that `choose` gives for it."""
    with moving(bench):
        load, _ = experiments.identify(bench)
    print(
        f"Its speeds and torques agree with its angles.\nInertia   {load.inertia:.3g} kg·m²\n"
        f"Friction  {load.friction:.3g} N·m\nDamping   {load.damping:.2g} N·m·s/rad"
    )
    results = {"format": 1, "id": bench.id, **load._asdict()}
    if choose is None:
        return results
    gains = choose(load).on_wire()
    bandwidth, ratio = load.character(gains)
    print(
        f"\nkp {gains.kp:.3g} N·m/rad and kd {gains.kd:.3g} N·m·s/rad give {bandwidth:.3g} Hz and "
        f"a damping ratio of {ratio:.2f}, without dry friction."
    )
    with moving(bench):
        trials = try_gains(bench, load, gains)
    response = trials.against(load)
    summary = response.summary()
    print(f"\n{f'A step of {response.size:.3g} rad':26}{'Measured':>10}{'Predicted':>11}")
    for key, title, scale in _ROWS:
        values = (summary[side][key] for side in ("measured", "predicted"))
        cells = ["–" if value is None else f"{scale * value:.1f}" for value in values]
        print(f"{title:26}{cells[0]:>10}{cells[1]:>11}")
    print(f"The two differ by at most {summary['largest_difference']:.1%} of the step.")
    if plot:
        response.draw(plot)
        print(f"Drawn in {plot}.")
    return results | summary
