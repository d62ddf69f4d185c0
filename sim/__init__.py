"""The simulated world: physics, sensors, scenarios, the window and the cheetah-sim command."""

from typing import TYPE_CHECKING

from cheetah.lazy import loader

if TYPE_CHECKING:
    from sim.panel.client import Client
    from sim.run import ControllerError, simulate
    from sim.scenario import load_scenario

__all__ = ["Client", "ControllerError", "load_scenario", "simulate"]

__getattr__ = loader(
    __name__,
    {
        "Client": "panel.client",
        "ControllerError": "run",
        "load_scenario": "scenario",
        "simulate": "run",
    },
)
