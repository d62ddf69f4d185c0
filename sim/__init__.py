"""The simulated world: physics, sensors, scenarios, the window and the cheetah-sim command."""

from typing import TYPE_CHECKING

from cheetah.lazy import loader

if TYPE_CHECKING:
    from sim.client import Client
    from sim.engine.run import ControllerError, simulate
    from sim.library.simulator import Simulator
    from sim.scenario.format import load_scenario

__all__ = ["Client", "ControllerError", "Simulator", "load_scenario", "simulate"]

__getattr__ = loader(
    __name__,
    {
        "Client": "client",
        "ControllerError": "engine.run",
        "Simulator": "library.simulator",
        "load_scenario": "scenario.format",
        "simulate": "engine.run",
    },
)
