"""`cheetah-sim emulate`. The heavy imports wait until there is work."""

import contextlib
import itertools
import signal
import sys
from pathlib import Path
from typing import Any

import click

from cheetah.files.errors import InputError
from cheetah.files.kinds import json_results
from cheetah.files.outputs import check_outputs
from robot.cli.options import FILE, Number, json_option, write_json

_ROBOT_OPTIONS = ("rig", "write_rig", "wiring", "scenario", "stand", "trace")
_BENCH_OPTIONS = ("id", "inertia", "friction", "damping")
_RESULTS = json_results(
    "emulate", ["format", "summary", "changes"], ["format", "frames", "enabled"]
)


def _load_option(name: str, default: float, least: float, text: str) -> Any:
    kind = Number(least, 100)
    return click.option(name, type=kind, default=default, metavar="X", show_default=True, help=text)


@click.command()
@click.option("--rig", metavar="NAME|FILE", help="What to emulate.  [default: as for mit-ctrl]")
@click.option("--write-rig", type=FILE, help="Write the rig here, with the emulator's ports.")
@click.option("--wiring", metavar="NAME|FILE", help="The true wiring, if --rig is to be wrong.")
@click.option("--scenario", metavar="NAME|FILE", help="Play this once a controller runs, and exit.")
@click.option("--stand", is_flag=True, help="Hold the trunk in a test stand.")
@click.option("--trace", type=FILE, help="Write a CSV row for every tick.")
@json_option(_RESULTS)
@click.option("--bench", metavar="MOTOR", help="Emulate one CAN motor instead, such as ak80-9.")
@click.option("--id", type=click.IntRange(1, 255), default=1, help="On the bench: its ID.")
@_load_option("--inertia", 0.005, 1e-5, "On the bench: kg·m² at the output.")
@_load_option("--friction", 0.2, 0, "On the bench: dry friction, N·m.")
@_load_option("--damping", 0.01, 0, "On the bench: viscous friction, N·m·s/rad.")
@click.pass_context
def emulate(context: click.Context, /, file: Path | None, bench: str | None, **given: Any) -> None:
    """Stand in for a robot's devices in real time, for `mit-ctrl m r --rig FILE`."""
    if sys.platform != "linux":
        raise InputError("the emulator needs Linux, as a robot's computer does")
    for name in _ROBOT_OPTIONS if bench else _BENCH_OPTIONS:
        if context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
            option = f"--{name.replace('_', '-')}"
            raise InputError(f"{option} {'does not go with' if bench else 'needs'} --bench")
    if signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:  # leave no ports behind
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    if bench:
        _bench(bench, file, *(given[name] for name in _BENCH_OPTIONS))
    else:
        _robot(file, *(given[name] for name in _ROBOT_OPTIONS))


def _bench(name: str, file: Path | None, identifier: int, *load: float) -> None:
    from sim.emulators.motor_bench import Load
    from sim.live_emulator.on_bench import emulate_bench

    write_json(file, _RESULTS, emulate_bench(name, identifier, Load(*load)))


def _robot(
    file: Path | None,
    rig: str | None,
    write_rig: Path | None,
    wiring: str | None,
    scenario: str | None,
    stand: bool,
    trace: Path | None,
) -> None:
    from sim.live_emulator.inputs import read_inputs
    from sim.live_emulator.wiring import EMULATED_RIG
    from sim.recording.outputs import TRACE, inputs_of

    inputs = read_inputs(rig, wiring, scenario)
    is_all_dds = inputs.rig.imu.bus and inputs.rig.radio and inputs.rig.radio.bus
    if write_rig is None and not is_all_dds:
        raise InputError("give --write-rig FILE: the controller finds the devices by that file")
    read = itertools.chain([inputs.rig.path, inputs.wiring.path], inputs_of(inputs.scenario))
    check_outputs([(write_rig, EMULATED_RIG), (trace, TRACE), (file, _RESULTS)], read)

    from sim.live_emulator.on_robot import Emulation
    from sim.recording.trace_file import CsvTrace

    emulation = Emulation(inputs.scenario, inputs.wiring, stand)
    with contextlib.closing(CsvTrace(trace)) if trace else contextlib.nullcontext() as csv:
        results = emulation.run(inputs.rig, write_rig, scenario is None, csv)
    write_json(file, _RESULTS, results)
    if scenario:
        print(emulation.simulation.summary)
    print(
        f"The emulator ran {results['ticks']} ticks, "
        f"lost {results['lost']} while it was held up, and used {results['cpu']:.0%} of a core."
    )
