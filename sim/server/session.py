"""Session: a simulation that controllers come to and leave, and that can be started afresh."""

import contextlib
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from cheetah.files.errors import InputError
from cheetah.files.shipped import config_folder
from cheetah.jit import compile_kernels
from robot.core.events import NoticeKind
from robot.link.shared_memory import SharedMemoryLink
from robot.process.local_socket import SocketServer
from robot.process.messages import LinkError
from sim.engine.launch import controller_process
from sim.engine.simulation import Simulation
from sim.server.publisher import SimulatorPublisher
from sim.start import Start

_SHORT_NAMES = {"mini-cheetah": "m", "cheetah-3": "3"}


class Session:
    """If `endless`, it outlives its controllers. Otherwise their faults are raised."""

    def __init__(
        self, simulation: Simulation, name: str, publisher: SimulatorPublisher, endless: bool
    ) -> None:
        self.simulation = simulation
        self.publisher = publisher
        self.endless = endless
        self.paused = False
        self._compiled = False
        self._name = name
        self._listener = SocketServer(name, "controller")
        self._own = contextlib.ExitStack()
        self._announced = "", ""
        self._controller: str | None = None  # that it last started
        self._process: subprocess.Popen[bytes] | None = None
        simulation.on_events = publisher.on_events

    @property
    def started(self) -> bool:
        """Whether time runs. It stands still until the first controller has attached."""
        return bool(self.simulation.link or self.simulation.ticks)

    def show(self) -> None:
        """Let watchers see the robot where it will start."""
        self.simulation.place()
        self.publisher.new_world(self.simulation)

    def get_ready(self) -> None:
        """Compile, so that a controller need not wait for that."""
        compile_kernels()
        self._compiled = True
        self._announce()

    def say(self, text: str, kind: NoticeKind = "info") -> None:
        """Tell both the terminal and the watchers."""
        print(text, file=sys.stderr)
        self.publisher.connections.notify(text, kind)

    def admit(self) -> None:
        """Attach a controller that is waiting, or turn it away with the reason."""
        if (connection := self._listener.accept(0.0)) is None:
            self._check_own_controller()
            return
        link = None
        try:
            link = SharedMemoryLink(connection)
            if self.simulation.link:
                link.close("the simulator already has a controller")
                return
            self.publisher.status(phase="starting")
            self.simulation.attach(link)
            self.say(f"{self.simulation.controller['controller']} has attached.", "attached")
        except (InputError, LinkError) as error:
            if link:
                link.close(str(error))
            if isinstance(error, InputError) and not self.endless:
                raise
            self.simulation.detach()
            self.say(f"The controller did not attach: {error}.")
        self.publisher.new_controller(self.simulation)
        self._announce()

    def lose_controller(self, error: LinkError) -> None:
        """Go on without a controller that has died."""
        if not self.endless:
            raise error
        self.say(f"Lost the link: {error}. The legs are damping.")
        self.stop_controller()

    def start_controller(self, controller: str | None = None) -> None:
        """Start the scenario's controller, or another, as a program that ends with this one."""
        if self.simulation.link or self._process:
            raise InputError("the simulator already has a controller")
        self._controller = controller
        process = controller_process(self.simulation, self._name, controller)
        self._process = self._own.enter_context(process)
        self._announce()

    def stop_controller(self) -> None:
        """Let the controller go, whoever started it."""
        self._release()
        self.publisher.new_controller(self.simulation)
        self._announce()

    def restart(self, **changes: Any) -> None:
        """Go back to time 0, with `changes` to the scenario. Edited parameters stay in force."""
        old = self.simulation
        if self.endless:  # a demonstration is played once
            start = Start(yaw=old.scenario.start.yaw, position=old.scenario.start.position)
            changes |= {"events": [], "start": start, "parameter_files": []}
        elif changes:
            raise InputError("the scenario that is playing has chosen the robot and its world")
        if "robot" in changes:  # which the physics then simulates too
            changes["true_robot"] = None
        lcm = old.telemetry.url if old.telemetry else None
        new = Simulation(old.scenario.model_copy(update=changes), old.on_events, lcm)
        store = old.parameters.store
        new.parameters.set({k: v for k, v in store.current if v != getattr(store.defaults, k)})
        new.place()
        old.trace.flush()
        # Their files go on:
        new.trace = old.trace
        new.log = old.log
        new.trace.sinks[old.trace.sinks.index(old.summary)] = new.summary
        own = self._process is not None
        link = old.link
        if new.robot.description != old.robot.description:
            self._release(f"the simulator has changed its robot to {new.robot.name}")
            link = None
        self.publisher.send_samples()
        self.simulation = new
        old.telemetry = None  # which ends its publisher
        try:
            if link:
                new.link = link  # so that it is let go, if it fails now
                self.publisher.status(phase="starting")  # a new controller may have to compile
                link.request("restart")
                new.attach(link)
            elif own and not self._process:
                self.start_controller(self._controller)
        except InputError as error:
            self._release(str(error))
            raise
        finally:
            self.publisher.new_world(new)
            self._announce()

    def close(self) -> None:
        """Let the controller go, and give up the simulator's name."""
        self._release()
        self._listener.close()

    def _release(self, refusal: str | None = None) -> None:
        attached = self.simulation.link is not None
        self.simulation.detach(None if self._process else refusal)
        if self._process and not attached:
            self._process.terminate()
        self._own.close()
        self._process = None

    def _check_own_controller(self) -> None:
        if self._process and not self.simulation.link and self._process.poll() is not None:
            failure = f"ended at its start, with status {self._process.returncode}"
            if not self.endless:
                raise LinkError(f"the controller {failure}")
            self.say(f"The controller {failure}. The terminal shows why.")
            self.stop_controller()

    def _announce(self) -> None:
        robot = self.simulation.scenario.robot
        if Path(robot).parent == config_folder() / "robots":
            robot = Path(robot).stem
        command = f"mit-ctrl {_SHORT_NAMES.get(robot, shlex.quote(robot))} s"
        phase = "running" if self.simulation.link else "starting" if self._process else "waiting"
        before = self._announced
        self._announced = (phase, command)
        if phase == "waiting" and before != self._announced:
            print(f"Waiting for a controller. Start one with: {command}", file=sys.stderr)
        self.publisher.status(phase=phase if self._compiled else "compiling", command=command)
