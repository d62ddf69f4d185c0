"""Running in real time, for a controller that another terminal starts."""

import contextlib
import sys
import time
from pathlib import Path

from cheetah.files.errors import InputError
from robot.link.address import LinkError, Listener, simulator_name
from robot.link.shared import SharedMemoryLink
from sim.controllers import controller_process
from sim.run import print_summary, tracing
from sim.simulation import Simulation

_MAX_LAG = 0.1  # [s] of real time that is made up after a hold-up, such as a breakpoint


def serve(simulation: Simulation, endless: bool, own_controller: bool, trace: Path | None) -> None:
    """Play the scenario once a controller attaches. If `endless`, outlive controllers too."""
    name = simulator_name()
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(contextlib.closing(Listener(name, "controller")))
        if own_controller:
            stack.enter_context(controller_process(simulation, name))
        else:
            _say_waiting(simulation)
        stack.callback(simulation.detach)
        while simulation.link is None:
            _admit(simulation, listener, 0.1, endless)
        stack.enter_context(tracing(simulation, trace))
        began = due = time.perf_counter()
        while endless or not simulation.finished:
            _tick(simulation, endless)
            if simulation.ticks % 10 == 0:
                _admit(simulation, listener, 0.0, endless)
                due += 10 * simulation.dt / simulation.tuning.store.current.simulation_speed
                due = max(due, time.perf_counter() - _MAX_LAG)
                time.sleep(max(due - time.perf_counter(), 0.0))
    print_summary(simulation, time.perf_counter() - began)


def _tick(simulation: Simulation, endless: bool) -> None:
    try:
        simulation.tick()
    except LinkError as error:
        if not endless or simulation.link is None:
            raise
        print(f"Lost the link: {error}. The legs are damping.", file=sys.stderr)
        simulation.detach()
        _say_waiting(simulation)


def _admit(simulation: Simulation, listener: Listener, timeout: float, endless: bool) -> None:
    """Attach a controller that is waiting, or turn it away with the reason."""
    connection = listener.accept(timeout)
    if connection is None:
        return
    link = None
    try:
        link = SharedMemoryLink(connection)
        if simulation.link:
            link.close("the simulator already has a controller")
            return
        simulation.attach(link)
        print(f"{simulation.controller['controller']} has attached.", file=sys.stderr)
    except (InputError, LinkError) as error:
        if link:
            link.close(str(error))
        if isinstance(error, InputError) and not endless:
            raise
        print(f"The controller did not attach: {error}.", file=sys.stderr)


def _say_waiting(simulation: Simulation) -> None:
    robot = simulation.scenario.robot
    print(f"Waiting for a controller. Start one with: mit-ctrl {robot} s", file=sys.stderr)
