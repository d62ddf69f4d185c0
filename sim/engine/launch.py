"""Starting a scenario's controller, in this process or in one of its own."""

import contextlib
import os
import secrets
import subprocess
from collections.abc import Iterator

from cheetah.files.errors import located
from cheetah.files.shipped import user_path
from robot.core.loading import load_controller
from robot.core.runner import RobotRunner
from robot.link.base import Link
from robot.link.direct import DirectLink
from robot.link.shared_memory import SharedMemoryLink
from robot.process.local_socket import NAME_VARIABLE, SocketServer
from robot.process.messages import LinkError
from robot.process.spawn import spawn
from sim.engine.simulation import Simulation
from sim.scenario.format import SHIPPED_RIGS


@contextlib.contextmanager
def started_controller(simulation: Simulation) -> Iterator[Link]:
    """Start the scenario's controller on the scenario's link, and end it afterwards."""
    scenario = simulation.scenario
    with located(f"{scenario.path}: controller"):
        given = scenario.objects.get("controller")
        controller = given or load_controller(scenario.controller, scenario.folder)
        runner = RobotRunner(controller, simulation.robot)  # on any link, to find bad input here
    if scenario.link == "direct":
        yield DirectLink(runner)
        return
    if scenario.link in SHIPPED_RIGS:
        from sim.engine.emulated_link import scenario_link

        yield scenario_link(simulation, runner)
        return
    name = f"run-{secrets.token_hex(8)}"
    with (
        contextlib.closing(SocketServer(name, "controller")) as listener,
        controller_process(simulation, name) as process,
    ):
        while (connection := listener.accept(0.1)) is None:
            if process.poll() is not None:
                raise LinkError(f"the controller ended at its start, with status {process.poll()}")
        with contextlib.closing(SharedMemoryLink(connection)) as link:
            yield link


@contextlib.contextmanager
def controller_process(
    simulation: Simulation, name: str, controller: str | None = None
) -> Iterator["subprocess.Popen[bytes]"]:
    """Run the scenario's controller, or another, as a program that attaches to `name`."""
    scenario = simulation.scenario
    controller = controller or scenario.controller
    if ".py" in controller:
        controller = str(user_path(controller, scenario.folder).absolute())
    process = spawn(  # Ctrl-C is for the simulator, which then lets the controller go
        "robot",
        controller,
        str(simulation.robot.path),
        "s",
        f"--parent={os.getpid()}",
        env=os.environ | {NAME_VARIABLE: name},
    )
    try:
        yield process
    finally:
        try:
            process.wait(1.0)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
