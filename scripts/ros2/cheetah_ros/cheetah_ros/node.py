"""CheetahNode: joins the link to the topics, the services and the parameters."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_srvs.srv import Trigger

from cheetah_ros.clock import RobotClock
from cheetah_ros.commander import Commander
from cheetah_ros.diagnostics import Diagnostics
from cheetah_ros.inputs import TrajectoryInput, VelocityInput
from cheetah_ros.link import Link, RefusedError
from cheetah_ros.outputs import Outputs
from cheetah_ros.parameters import ParameterMirror, take_overrides
from cheetah_ros.settings import declare_settings

_PERIOD = 0.01  # [s] between looks at the link
_SERVICES = "stand", "walk", "lie_down", "stop", "release"


class CheetahNode(Node):
    """A simulator or a robot, as ROS sees it. docs/simulate/ros2.md has the interface."""

    def __init__(self, link: Link) -> None:
        super().__init__("cheetah", automatically_declare_parameters_from_overrides=True)
        overrides = take_overrides(self)
        declare_settings(self)
        clock = RobotClock(self, link)
        self._link = link
        self._connection: int | None = None  # the link's count, or 0 while there is none
        self._commander = commander = Commander(link, clock)
        self._diagnostics = diagnostics = Diagnostics(self, link, clock)
        self._outputs = Outputs(self, link, clock)
        self._velocities = VelocityInput(self, clock, commander, diagnostics)
        self._trajectories = TrajectoryInput(self, link, clock, diagnostics)
        self._mirror = ParameterMirror(self, link, commander, diagnostics, overrides)
        self._update()  # so that whoever finds the services finds the parameters too
        for name in _SERVICES:
            self._serve(getattr(commander, name))
        # ROS's time may be the simulator's, which passes only through this timer.
        self.create_timer(_PERIOD, self._update, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _serve(self, action: Callable[[], str]) -> None:
        def answer(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            self._trajectories.forget()
            try:
                response.message = action()
                response.success = True
            except RefusedError as error:
                response.message = str(error)
            return response

        self.create_service(Trigger, action.__name__, answer)

    def _update(self) -> None:
        link = self._link
        link.poll()
        try:
            if (connection := link.connections if link.model else 0) != self._connection:
                self._begin(connection)
            self._commander.update()
            self._mirror.update()
        except RefusedError as error:
            self._diagnostics.warn("the robot", str(error))
        self._outputs.update()
        self._velocities.update()
        self._trajectories.update()
        self._diagnostics.update()

    def _begin(self, connection: int) -> None:
        """Nothing that was asked of one robot carries over to the next."""
        link = self._link
        self._commander.reset()
        self._trajectories.forget()
        if model := link.model:
            link.tell("watch", rate=self.get_parameter("publish_rate").value, readings=True)
            kind = "simulated" if model["simulated"] else "real"
            self.get_logger().info(f"Connected to a {kind} {model['name']}.")
        else:
            self.get_logger().info(f"Waiting for a simulator or a robot named {link.name!r}.")
        self._connection = connection
