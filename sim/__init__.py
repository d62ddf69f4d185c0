"""The simulated world: physics, sensors, scenarios, the window and the cheetah-sim command.

`Client` loads on first use, so that the command can print its help at once.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim.panel.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> Any:
    if name != "Client":
        raise AttributeError(f"module 'sim' has no attribute {name!r}")
    from sim.panel.client import Client

    return Client
