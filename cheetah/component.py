"""Component: the base class of the stages that a controller can replace."""

from typing import Any

from numpy.typing import ArrayLike

from cheetah import parameters as base
from cheetah.model.robot import Robot

__all__ = ["Component"]


class Component:
    """An estimator, a force planner or a whole-body controller.

    A controller names its class in a class attribute. The parameters of its nested `Parameters`
    class then join the controller's own. The attributes below are there from `initialize` on.

    Attributes:
        controller: The RobotController that uses it.
        robot: The robot's description.
        dt: The time between ticks [s].
        parameters: The controller's parameters, with those of this component.
        draw: Shapes for the window, as in a controller.
    """

    Parameters: type[base.Parameters] = base.Parameters

    controller: Any
    robot: Robot
    dt: float
    parameters: Any
    draw: Any

    def initialize(self) -> None:
        """Called once, before the first `configure`."""

    def configure(self, parameters: Any) -> None:
        """Called at the start, and after each edit of a parameter."""

    def record(self, name: str, value: ArrayLike) -> None:
        """Put a number, or a small array, into the controller's signals, for plots and logs."""
        self.controller.record(name, value)

    def attach(self, controller: Any) -> None:
        """Set the attributes, and call `initialize`."""
        self.controller = controller
        self.robot = controller.robot
        self.dt = controller.dt
        self.parameters = controller.parameters
        self.draw = controller.draw
        self.initialize()

    def set_parameters(self, parameters: Any) -> None:
        """Set `parameters`, and call `configure`."""
        self.parameters = parameters
        self.configure(parameters)


def joined_parameters(controller: type, own: type[base.Parameters]) -> type[base.Parameters]:
    """Return a controller's Parameters class, extended by those of the components that it names."""
    for name in dir(controller):
        value = getattr(controller, name, None)
        if not (isinstance(value, type) and issubclass(value, Component)):
            continue
        added = value.Parameters
        if issubclass(own, added):
            continue
        inherited = [kind for kind in added.__mro__ if issubclass(own, kind)]
        shared = {field for kind in inherited for field in getattr(kind, "model_fields", ())}
        if taken := (added.model_fields.keys() & own.model_fields.keys()) - shared:
            raise TypeError(
                f"{value.__name__} declares the parameter {min(taken)}, which "
                f"{controller.__name__} has already. Give it another name"
            )
        own = type("Parameters", (added, own), {"__module__": controller.__module__})
    return own
