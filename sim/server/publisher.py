"""Keeping the watchers up to date, at a small and bounded cost to the simulation."""

import math
import time

from robot.core.events import Event, kind_of, print_events, text_of
from robot.panel.connections import Connections
from robot.panel.topics import describe_model
from robot.process.messages import Message
from sim.engine.signals import SimulatorSignals
from sim.engine.simulation import Simulation
from sim.server.topics import describe_controller, describe_sensing, describe_state, describe_world

_STREAM_PERIOD = 0.04  # [s] between batches of samples
_DRAWING_PERIOD = 1 / 30  # [s] at least, between ticks whose drawings are collected
_DRAWING_SHARE = 0.1  # of real time, at most, that collecting them takes


class SimulatorPublisher:
    """Ticks the simulation under watch, and publishes what has changed."""

    def __init__(self, connections: Connections) -> None:
        self.connections = connections
        self.signal_buffer = SimulatorSignals()
        self._recorded: list[str] = []
        self._values: Message = {}
        self._status: Message = {}
        self._samples_due = 0.0
        self._drawing_due = 0.0
        self._streaming = False
        self._drawing = False
        self._drew = False

    def new_world(self, simulation: Simulation) -> None:
        """Announce a robot and a terrain."""
        self.connections.publish("world", describe_world(simulation))
        self.connections.publish("model", describe_model(simulation.robot, simulated=True))
        self.new_controller(simulation)
        self.connections.publish("state", self.state(simulation))

    def new_controller(self, simulation: Simulation) -> None:
        """Announce that a controller has come, gone or started afresh."""
        self.send_samples()
        self._name_recorded([])
        self.connections.publish("drawing", {})
        self.new_schemas(simulation)

    def new_schemas(self, simulation: Simulation) -> None:
        """Announce which parameters there are, and their values."""
        self.connections.publish("controller", describe_controller(simulation))
        self._values = simulation.parameters.values()
        self.connections.publish("values", self._values)

    def status(self, **changes: object) -> None:
        """Announce what the simulator is doing, if that has changed."""
        if (status := self._status | changes) != self._status:
            self._status = status
            self.connections.publish("status", status)

    def state(self, simulation: Simulation) -> Message:
        """Return the state as it is now."""
        return describe_state(simulation, self._recorded)

    def tick(self, simulation: Simulation) -> None:
        """Run one tick, keeping what the watchers want of it."""
        if self._drawing and simulation.link:
            began = time.perf_counter()
            self._drawing = False
            simulation.link.request("watch_drawing")
            simulation.tick()
            cost = min(time.perf_counter() - began, 0.5)  # a breakpoint is not a cost
            self._drawing_due = began + max(_DRAWING_PERIOD, cost / _DRAWING_SHARE)
        else:
            simulation.tick()
        if self._streaming:
            self.signal_buffer.append(simulation)

    def on_events(self, events: list[Event], at: float) -> None:
        """Pass on a tick's events: the Simulation's `on_events`."""
        print_events(events, at)
        for event in events:
            if text := text_of(event):
                self.connections.notify(f"[{at:.3f} s] {text}", kind_of(event))
            elif "signals" in event:
                self._name_recorded(event["signals"])
            elif "drawing" in event and (event["drawing"] or self._drew):
                self._drew = bool(event["drawing"])
                for peer in self.connections.peers:
                    if peer.sees_drawings:
                        peer.update("drawing", event["drawing"])

    def refresh(self, simulation: Simulation) -> float:
        """Send whatever is due, and return the real time at which more will be."""
        now = time.perf_counter()
        peers = self.connections.peers
        if peers and (values := simulation.parameters.values()) != self._values:
            self._values = values
            self.connections.publish("values", values)
        state = None
        for peer in peers:
            if peer.period and peer.due <= now:
                peer.due = max(peer.due + peer.period, now)
                if peer.sees_readings:
                    peer.update("readings", describe_sensing(simulation))
                else:
                    peer.update("state", state := state or self.state(simulation))
        if self._samples_due <= now:
            self.send_samples()
        self._streaming = any(peer.signals for peer in peers)
        self._drawing = self._drawing_due <= now and any(peer.sees_drawings for peer in peers)
        return min((peer.due for peer in peers if peer.period), default=math.inf)

    def send_samples(self) -> None:
        """Send each watcher its signals, for every tick since the last time."""
        self._samples_due = time.perf_counter() + _STREAM_PERIOD
        peers = self.connections.peers
        if not self._streaming:
            return
        columns = self.signal_buffer.take({name for peer in peers for name in peer.signals})
        for peer in peers if len(columns["t"]) else ():
            if peer.signals:
                peer.tell("samples", {n: columns[n] for n in ("t", *peer.signals) if n in columns})

    def _name_recorded(self, names: list[str]) -> None:
        self._recorded = names
        self.signal_buffer.name_recorded(names)
        self.connections.publish("signals", list(self.signal_buffer.places))
