"""Client: a script's handle on a running simulator."""

import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cheetah.files.errors import InputError, choose
from robot.panel.protocol import MAX_RATE
from robot.panel.socket_client import SocketClient
from robot.process.messages import LinkError, Message

_ROUNDING = 1e-9  # [s]
_POLL = 0.05  # [s]


class Client(SocketClient):
    """A script's connection to a running `cheetah-sim`, or to a robot on the same computer.

    >>> with Client() as sim:  # doctest: +SKIP
    ...     sim.set(control_mode=4, body_height=0.25)
    ...     sim.drive(0.5)
    ...     print(sim.wait(3.0).position)

    A refusal raises InputError with the reason, and a simulator that is gone raises LinkError.

    Args:
        name: The simulator's name. By default CHEETAH_SIM_NAME, or else "default".
        timeout: The wait [s] for an answer after which it raises LinkError.
    """

    def set(self, **values: Any) -> Message:
        """Change parameters of any owner, all or none, and return their values in force."""
        whole = {k: v.absolute() if isinstance(v, Path) else v for k, v in values.items()}
        return self.request("set", values=whole)

    def state(self) -> SimpleNamespace:
        """Return the true state, with the controller's Report as its `report`."""
        return as_namespace(self.request("state"))

    def wait(self, seconds: float) -> SimpleNamespace:
        """Return the state once `seconds` more of simulated time have passed."""
        state = self.request("state")
        if self.topics["status"]["paused"]:
            raise InputError("the simulator is paused. Use step(), or resume() first")
        while seconds > _ROUNDING:
            time.sleep(1 / MAX_RATE)
            before = state["time"]
            state = self.request("state")
            seconds -= max(state["time"] - before, 0.0)  # a reset turns the clock back
        return as_namespace(state)

    def record(self, signals: list[str], seconds: float) -> dict[str, NDArray[np.float64]]:
        """Wait as `wait` does, and record signals meanwhile.

        Args:
            signals: Their names, as the window's plots list them.
            seconds: Of simulated time [s].

        Returns:
            `t` [s] and each signal, as arrays of shape (ticks,).
        """
        self.request("state")
        names = [choose("signal", name, self.topics["signals"]) for name in signals]
        self._samples.clear()
        self.request("watch", signals=names)
        try:
            self.wait(seconds)
        finally:
            self.request("watch")
        return {
            name: np.array(
                [x for s in self._samples for x in s.get(name, [np.nan] * len(s["t"]))], float
            )
            for name in ["t", *names]
        }

    def start_controller(self, controller: str | None = None) -> None:
        """Have the simulator start a controller, by default `mit`, and wait until it attaches."""
        if controller and ".py" in controller:
            controller = str(Path(controller).expanduser().absolute())
        self.request("start_controller", controller=controller)
        while self.topics["status"]["phase"] == "starting":
            time.sleep(_POLL)
            self.request("state")
        if self.topics["status"]["phase"] != "running":
            raise LinkError("the controller did not attach. The simulator's terminal shows why")

    def wait_for_controller(self) -> None:
        """Return once a controller has attached."""
        deadline = time.monotonic() + self._timeout
        while self.state().report is None:
            if time.monotonic() > deadline:
                raise LinkError(f"no controller attached in {self._timeout:g} s")
            time.sleep(_POLL)

    def pause(self) -> None:
        """Stop time."""
        self.request("pause")

    def resume(self) -> None:
        """Let time run."""
        self.request("pause", paused=False)

    def step(self, ticks: int = 1) -> SimpleNamespace:
        """Pause, run exactly `ticks` ticks as fast as possible, and return the state."""
        return as_namespace(self.request("step", ticks=ticks))

    def kick(self, linear: ArrayLike, angular: ArrayLike = (0.0, 0.0, 0.0)) -> None:
        """Add a velocity [m/s] and an angular velocity [rad/s] to the trunk, in its own axes."""
        self.request("kick", linear=linear, angular=angular)

    def reset(
        self,
        robot: str | Path | None = None,
        terrain: str | Path | None = None,
        condition: str | dict[str, Any] | None = None,
    ) -> None:
        """Start again at time 0, perhaps with another robot, terrain or condition."""
        self.request("reset", robot=_located(robot), terrain=_located(terrain), condition=condition)


def _located(name: str | Path | None) -> str | None:
    """Return a file by its full path, since the simulator has a folder of its own."""
    if name is None:
        return None
    path = Path(name).expanduser()
    return str(path.absolute() if path.is_file() else name)


def as_namespace(fields: Message) -> SimpleNamespace:
    """Return a state with its fields as attributes, and its lists as arrays."""
    arrays = {k: np.array(v) if isinstance(v, list) else v for k, v in fields.items()}
    if fields.get("report"):
        arrays["report"] = as_namespace(fields["report"])
    return SimpleNamespace(**arrays)
