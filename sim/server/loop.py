"""Running in real time, for a controller, a window and scripts, which are programs of their own."""

import contextlib
import time
from pathlib import Path

from robot.panel.connections import Connections
from robot.process.gc import collect_if_due, collector_paused
from robot.process.local_socket import simulator_name
from robot.process.messages import LinkError
from sim.engine.run import print_summary, tracing
from sim.engine.simulation import Simulation
from sim.server.publisher import SimulatorPublisher
from sim.server.requests import Requests
from sim.server.session import Session
from sim.server.window_process import WindowOptions, WindowProcess

_MAX_LAG = 0.25  # [s] of real time that is made up after a hold-up, such as a breakpoint
_SLICE = 0.008  # [s] of real time that is run in one go, between looks at the requests
_IDLE = 0.1  # [s] between looks at the controller, when no tick is due


def serve(
    simulation: Simulation,
    endless: bool,
    own_controller: bool,
    trace: Path | None,
    window: WindowOptions | None = None,
) -> Simulation:
    """Play the scenario once a controller attaches. If `endless`, go on until stopped.

    Return the simulation that ran last: a reset makes a new one.
    """
    name = simulator_name()
    with contextlib.ExitStack() as stack:
        view = stack.enter_context(
            WindowProcess(window, endless)
        )  # it ends when its connection closes
        connections = stack.enter_context(contextlib.closing(Connections(name)))
        session = Session(simulation, name, SimulatorPublisher(connections), endless)
        stack.callback(session.close)
        session.publisher.status(
            phase="compiling", paused=False, real_time_factor=0.0, playing=None
        )
        view.open()
        if own_controller:
            session.start_controller()
        session.show()
        view.wait_until_shown()
        if not view.closed:
            session.get_ready()
        loop = _Loop(session)
        with view.ending_the_run():
            while not (session.started or view.closed):
                loop.turn()
            if session.started:
                stack.enter_context(tracing(session.simulation, trace))
                stack.enter_context(collector_paused())
            while not view.closed and (endless or not session.simulation.finished):
                loop.turn()
                loop.report_end()
                collect_if_due()
        connections.publish("state", session.publisher.state(session.simulation))
        session.publisher.send_samples()
    return session.simulation


class _Loop:
    """Shares one thread between the ticks, which keep to the clock, and the requests."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._publisher = session.publisher
        self._requests = Requests(session)
        self._due = self._heard = time.perf_counter()  # of the next tick; from the controller
        self._measured_from = self._due, 0.0  # real and simulated time [s]
        self._began: float | None = None
        self._reported = False

    def turn(self) -> None:
        """Run the ticks that are due, then serve requests until more are."""
        session = self._session
        try:
            self._run_ticks()
            wake = min(self._publisher.refresh(session.simulation), self._due + _SLICE)
            self._measure()
            timeout = wake - time.perf_counter() if self._running() else _IDLE / 5
            if request := self._publisher.connections.next_request(min(timeout, _IDLE)):
                self._requests.handle(*request)
            session.admit()
        except LinkError as error:
            if not session.simulation.link:
                raise
            session.lose_controller(error)

    def report_end(self) -> None:
        """Print the summary, when a scenario has just come to its end."""
        session = self._session
        simulation = self._session.simulation
        playing = not (self._reported or (session.endless and not simulation.scenario.events))
        if playing and self._began and simulation.finished:
            simulation.trace.flush()
            print_summary(simulation, time.perf_counter() - self._began)
            self._reported = True
        self._publisher.status(playing=simulation.scenario.duration if playing else None)

    def _running(self) -> bool:
        return self._session.started and not self._session.paused

    def _run_ticks(self) -> None:
        session = self._session
        simulation = self._session.simulation
        now = time.perf_counter()
        if simulation.ticks == 0 or not self._began:
            self._began = self._due = now
        if not self._running():
            self._due = now
        else:
            period = simulation.dt / simulation.parameters.store.current.simulation_speed
            self._due = min(max(self._due, now - _MAX_LAG), now + period)
            beyond = simulation.finished and session.endless  # otherwise, stop at the very end
            while self._due <= now and time.perf_counter() < now + _SLICE:
                if simulation.finished and not beyond:
                    break
                self._requests.expire()
                self._publisher.tick(simulation)
                self._due = self._due + period
                self._heard = now
        if simulation.link and now > self._heard + _IDLE:
            simulation.link.request("ping")  # to notice its death while time stands still
            self._heard = now

    def _measure(self) -> None:
        now = time.perf_counter()
        simulated = self._session.simulation.time
        then, before = self._measured_from
        if simulated < before or not self._running():
            self._measured_from = now, simulated  # paused, or reset
        elif now > then + 1.0:
            self._publisher.status(real_time_factor=(simulated - before) / (now - then))
            self._measured_from = now, simulated
