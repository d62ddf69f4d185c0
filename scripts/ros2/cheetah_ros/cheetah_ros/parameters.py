"""ParameterMirror: the controller's parameters, and a simulator's, as the node's own."""

from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from cheetah_ros.commander import Commander
from cheetah_ros.diagnostics import Diagnostics
from cheetah_ros.link import Link, Message, RefusedError
from cheetah_ros.schemas import Schema, plain
from cheetah_ros.settings import SETTINGS

OWN = {*SETTINGS, "use_sim_time", "start_type_description_service"}  # the last two are rclpy's


def take_overrides(node: Node) -> Message:
    """Undeclare what the node was started with, and return those that are not its own."""
    given = {name: each.value for name, each in node.get_parameters_by_prefix("").items()}
    for name in given.keys() - (OWN - SETTINGS.keys()):
        node.undeclare_parameter(name)
    return {name: given[name] for name in given.keys() - OWN}


class ParameterMirror:
    """An edit on either side reaches the other. `overrides` go to each controller that comes."""

    def __init__(
        self,
        node: Node,
        link: Link,
        commander: Commander,
        diagnostics: Diagnostics,
        overrides: Message,
    ) -> None:
        self._node = node
        self._link = link
        self._commander = commander
        self._diagnostics = diagnostics
        self._overrides = overrides
        self._schemas: dict[str, Schema] = {}
        self._controller: Message | None = None  # the topics, as last seen
        self._values: Message | None = None
        self._attached: tuple[int, str | None] = 0, None  # the connection, and its controller
        self._copying = False  # from the robot, so it must not be sent back
        node.add_on_set_parameters_callback(self._forward)

    def update(self) -> None:
        """Follow the robot's parameters."""
        controller = self._link.topics.get("controller", {})
        values = self._link.topics.get("values")
        if not controller or not values:
            return
        if controller is self._controller and values is self._values:
            return
        described = {name for each in controller["schemas"].values() for name in each["properties"]}
        if described - values.keys():
            return  # the values of the new controller are still on their way
        self._copying = True
        try:
            if controller is not self._controller:
                self._take_schemas(controller)
            self._copy(values)
        finally:
            self._copying = False
            self._controller = controller
            self._values = values
        if (attached := (self._link.connections, controller["name"])) != self._attached:
            self._attached = attached
            if controller["name"]:
                self._apply_overrides(values)

    def _take_schemas(self, controller: Message) -> None:
        schemas = {
            name: Schema(schema, root.get("$defs", {}))
            for root in controller["schemas"].values()
            for name, schema in root["properties"].items()
        }
        for name in schemas.keys() & OWN:
            self._diagnostics.warn(name, "the node's parameter hides the controller's")
            del schemas[name]
        for name, old in self._schemas.items():
            stays = name in schemas and schemas[name].source == old.source
            if not stays and self._node.has_parameter(name):
                self._node.undeclare_parameter(name)
        self._schemas = schemas

    def _copy(self, values: Message) -> None:
        node = self._node
        for name, schema in self._schemas.items():
            value = schema.to_ros(values[name])
            if node.has_parameter(name) and plain(node.get_parameter(name).value) != value:
                node.set_parameters([Parameter(name, value=value)])  # None undeclares it
            if not node.has_parameter(name):
                node.declare_parameter(name, value, schema.descriptor(), ignore_override=True)

    def _apply_overrides(self, values: Message) -> None:
        if unknown := self._overrides.keys() - self._schemas.keys():
            listed = ", ".join(sorted(unknown))
            self._diagnostics.warn("parameters", f"ignored {listed}, which this controller lacks")
        if "control_mode" in self._overrides:
            self._diagnostics.warn("control_mode", "ignored at the start. Call stand or walk")
        names = (self._overrides.keys() & self._schemas.keys()) - {"control_mode"}
        try:
            wanted = {name: self._schemas[name].from_ros(self._overrides[name]) for name in names}
            if changes := {name: wanted[name] for name in names if wanted[name] != values[name]}:
                self._commander.set(changes)
        except RefusedError as error:
            self._diagnostics.warn("the parameters given at the start", f"all refused: {error}")

    def _forward(self, parameters: list[Parameter]) -> SetParametersResult:
        theirs = [each for each in parameters if each.name in self._schemas]
        if theirs and not self._copying:
            self._values = None  # the robot may keep another spelling, which is then copied
            try:
                self._commander.set(
                    {p.name: self._schemas[p.name].from_ros(p.value) for p in theirs}
                )
            except RefusedError as error:
                return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
