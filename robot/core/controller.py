"""RobotController: the base class of every controller."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from cheetah import parameters as base
from cheetah.component import joined_parameters
from cheetah.control.leg_controller import LegController
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.estimate import Estimator, StateEstimate
from cheetah.model.robot import Robot
from cheetah.records import Operator, Report, StopCause
from robot.core.drawing import Drawing
from robot.core.events import Handler, Inbox, Outbox
from robot.parameters.sets import RobotParameters


class RobotController:
    """The base class of every controller. Override `run`, and write to `self.legs.command`.

    The runner sets the attributes below before it calls `initialize`. Arrays of shape (4, 3) hold
    the legs FR, FL, HR, HL, and in each the abad, hip and knee, or x, y and z.
    """

    class Parameters(base.Parameters):
        """Subclass this to declare parameters. They load from files, and can be set live."""

    modes: Mapping[int, str] = {}  # the values of control_mode that it knows, with their names
    active_mode = 0  # the state that it is in, if it has states

    # Subclasses of Estimator, in place of the standard ones.
    contact_estimator: type[Estimator] | None = None  # fills `contact`
    orientation_estimator: type[Estimator] | None = None  # calls `set_attitude`
    position_estimator: type[Estimator] | None = None  # fills `position`, `v_world` and `v_body`

    robot: Robot
    legs: LegController
    estimator: StateEstimatorContainer
    estimate: StateEstimate
    model: FloatingBaseModel  # at the current estimate
    operator: Operator
    report: Report  # for planned contacts, forces and footholds
    parameters: Any  # an instance of `Parameters`
    robot_parameters: RobotParameters
    time: float  # [s] since the first tick
    dt: float  # [s]
    draw: Drawing  # shapes for the simulator's window
    inbox: Inbox
    outbox: Outbox
    wbc_in_use: Any = None  # set on each tick that a WholeBodyController runs, for LCM
    stop_request = StopCause.NONE  # which the runner takes after `run`

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.Parameters = joined_parameters(cls, cls.Parameters)  # type: ignore[assignment,misc]

    def initialize(self) -> None:
        """Called once, on the first tick, when the estimate is ready."""

    def run(self) -> None:
        """Called once per tick. Write to `self.legs.command`."""
        raise NotImplementedError(f"{type(self).__name__} must define run()")

    def estop(self) -> None:
        """Called in place of `run` on every tick of an e-stop. The legs damp whatever it does."""

    def request_estop(self, cause: StopCause = StopCause.CONTROLLER_REQUEST) -> None:
        """Make the legs damp, from this tick until the operator asks for Passive."""
        self.stop_request = cause

    def record(self, name: str, value: ArrayLike) -> None:
        """Record a signal for this tick, for plots and logs.

        Args:
            name: The signal's name. An array's entries become `name[0]`, `name[1]` and so on.
            value: A number, or a small array of the same shape on every tick.
        """
        self.outbox.record(name, value)

    def subscribe(self, channel: str, handler: Handler) -> None:
        """Receive the messages of an LCM channel.

        Args:
            channel: The channel's name.
            handler: Called between ticks with the bytes of each message.
        """
        self.inbox.subscribe(channel, handler)

    def unsubscribe(self, channel: str) -> None:
        """Stop a channel's messages."""
        self.inbox.unsubscribe(channel)

    def notify(self, text: str) -> None:
        """Tell the operator something, without printing inside a tick."""
        self.outbox.notify(text)
