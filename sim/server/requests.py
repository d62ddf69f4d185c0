"""What a window or a script may ask of the simulator. Each is done between two ticks."""

import inspect
import math
from collections.abc import Callable
from typing import Annotated, Any

import pydantic
from pydantic import Field

from cheetah.files.errors import InputError, choose, located, match_name
from cheetah.files.schema import FileModel, validate
from robot.panel.connections import Connection
from robot.panel.protocol import MAX_STEPS, Drive, Twist, Watch
from robot.panel.trajectories import SentTrajectory
from robot.parameters.sets import PASSIVE
from robot.process.messages import LinkError, Message
from sim.engine.simulation import Simulation
from sim.scenario.condition import Condition
from sim.server.session import Session
from sim.terrain.description import PLANE

_STILL = (0.0, 0.0, 0.0)

_OPS: dict[str, type[FileModel]] = {"drive": Drive, "watch": Watch, "trajectory": SentTrajectory}


def _op(method: Callable[..., Any]) -> Callable[..., Any]:
    """Offer a method as a request, whose arguments are checked against its annotations."""
    fields: dict[str, Any] = {
        name: (each.annotation, ... if each.default is each.empty else each.default)
        for name, each in list(inspect.signature(method).parameters.items())[1:]
    }
    _OPS[method.__name__] = pydantic.create_model(method.__name__, __base__=FileModel, **fields)
    return method


def checked_request(op: object, arguments: object) -> tuple[str, Message]:
    """Return a request's name and all its arguments, or raise InputError."""
    name = choose("request", op, _OPS)
    with located(name):
        return name, dict(validate(_OPS[name], arguments))


def apply_edit(simulation: Simulation, values: Message) -> Message:
    """Change parameters, all or none, and return their values in force."""
    parameters = simulation.parameters
    unknown = [name for name in values if not match_name(name, parameters.schemas)]
    if unknown and not simulation.link:
        raise InputError(f"{unknown[0]!r} is no simulator parameter, and no controller is attached")
    parameters.set(values)
    names = [choose("parameter", name, parameters.schemas) for name in values]
    if simulation.link and any("'path'" in str(parameters.schemas[name]) for name in names):
        # A file may add to what other parameters accept, as one of gaits does.
        parameters.connect(simulation.link, simulation.link.request("describe")["parameters"])
    in_force = parameters.values()
    if "control_mode" in names and in_force["control_mode"] == PASSIVE:
        simulation.operator.estop = False
    return {name: in_force[name] for name in names}


class Requests:
    """Carries out requests on a Session."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._publisher = session.publisher
        self._driver: Connection | None = None  # who last gave the operator's input
        self._expiry = math.inf  # [s] of that input, in simulated time

    def handle(self, peer: Connection, request: Message | None) -> None:
        """Answer a request, or note that a peer has left."""
        self._peer = peer
        if request is None:
            if peer is self._driver:
                self.drive()
            return
        try:
            op, arguments = checked_request(request["op"], request["arguments"])
            result = getattr(self, op)(**arguments)
        except (InputError, LinkError) as error:
            peer.answer(request, refused=str(error))
            if isinstance(error, LinkError):
                raise
        else:
            self._publisher.refresh(self._session.simulation)
            peer.answer(request, result=result)

    def expire(self) -> None:
        """Let go of the operator's input, if its time is over. Call it before each tick."""
        if self._session.simulation.time >= self._expiry:
            self._expiry = math.inf
            Drive().write(self._session.simulation.operator)

    def watch(self, **arguments: Any) -> None:
        """Send the state `rate` times a second, every tick of `signals`, and the drawings."""
        self._publisher.send_samples()
        peer = self._peer
        wanted = Watch(**arguments)
        peer.period = wanted.period
        peer.due = 0.0
        peer.signals = list(wanted.signals)
        peer.sees_drawings = wanted.drawings
        peer.sees_readings = wanted.readings

    @_op
    def state(self) -> Message:
        """Answer with the state, after the samples up to it."""
        self._publisher.send_samples()
        return self._publisher.state(self._session.simulation)

    @_op
    def set(self, values: dict[str, Any]) -> Message:
        """Change parameters, all or none, and answer with their values in force."""
        simulation = self._session.simulation
        schemas = simulation.parameters.schemas
        in_force = apply_edit(simulation, values)
        if simulation.parameters.schemas is not schemas:
            self._publisher.new_schemas(simulation)
        return in_force

    def drive(self, **wanted: Any) -> None:
        """Be the operator. This input holds until another comes, it expires, or its sender goes."""
        simulation = self._session.simulation
        given = Drive(**wanted)
        given.write(simulation.operator)
        self._driver = self._peer
        self._expiry = math.inf if given.lasts is None else simulation.time + given.lasts

    def trajectory(self, **arguments: Any) -> None:
        """Give the controller waypoints. It checks the limits, and tells by a notice."""
        simulation = self._session.simulation
        if not simulation.link:
            raise InputError("no controller is attached")
        running = not (simulation.report.stop_cause or simulation.operator.estop)
        sent = SentTrajectory(**arguments)
        channels = simulation.messages.channels
        simulation.link.deliver(*sent.message(simulation.robot, channels, running))

    @_op
    def estop(self) -> None:
        """Press the e-stop. It stays down until `release`, or until control_mode is set to 0."""
        self._session.simulation.operator.estop = True

    @_op
    def release(self) -> None:
        """Release an e-stop of any cause, which leaves the controller passive."""
        if self._session.simulation.link:
            self.set({"control_mode": PASSIVE})
        self._session.simulation.operator.estop = False

    @_op
    def pause(self, paused: bool = True) -> None:
        """Stop time, or let it run."""
        self._session.paused = paused
        self._publisher.status(paused=paused)

    @_op
    def step(self, ticks: Annotated[int, Field(ge=1, le=MAX_STEPS)] = 1) -> Message:
        """Pause, run some ticks, and answer with the state."""
        session = self._started()
        self.pause()
        for _ in range(ticks):
            if session.endless or not session.simulation.finished:
                self.expire()
                self._publisher.tick(session.simulation)
        return self.state()

    @_op
    def kick(self, linear: Twist = _STILL, angular: Twist = _STILL) -> None:
        """Add a velocity [m/s] and an angular velocity [rad/s] to the trunk, in its own axes."""
        self._started().simulation.world.kick(linear, angular)

    @_op
    def go_home(self) -> None:
        """Put the robot above the origin, level and at rest. Time goes on."""
        self._started().simulation.world.go_home()

    @_op
    def reset(
        self, robot: str | None = None, terrain: str | None = None, condition: Any = None
    ) -> None:
        """Start again at time 0, with any other robot, terrain or condition. Paths are full."""
        changes: Message = {"robot": robot} if robot else {}
        if terrain:
            changes["terrain"] = None if terrain == PLANE else terrain
        if condition is not None:
            changes["condition"] = validate(Condition, Condition.named(condition))
        self._session.restart(**changes)

    @_op
    def start_controller(self, controller: str | None = None) -> None:
        """Start a controller: an entry point's name, or file.py:Class with a full path."""
        self._session.start_controller(controller)

    @_op
    def stop_controller(self) -> None:
        """Let the controller go."""
        if not self._session.endless:
            raise InputError("the scenario that is playing needs its controller")
        self._session.stop_controller()

    def _started(self) -> Session:
        if not self._session.started:
            raise InputError("time stands still until a controller attaches")
        return self._session
