"""The benchmark's closed loop, and ways to time a stretch of it."""

import collections
import contextlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from time import perf_counter
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array
from robot.link.direct import DirectLink
from sim.engine.launch import started_controller
from sim.engine.run import logging_to
from sim.engine.simulation import Simulation
from sim.scenario.format import MAX_DURATION, make_scenario

SPEED = 1.0  # [m/s]
_PUSH = (0.0, 0.8, 0.0)  # [m/s] to the left
_RECOVERY = 1.5  # [s]
_WARM_UP = 3.0  # [s] to reach a steady trot


class Trot:
    """A robot trotting at SPEED with the real estimator. Each method returns times in seconds."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation

    def advance(self, duration: float) -> float:
        """Simulate `duration` seconds, and return how long that took."""
        simulation = self.simulation
        began = perf_counter()
        for _ in range(round(duration / simulation.dt)):
            simulation.tick()
        elapsed = perf_counter() - began
        speed = np.linalg.norm(simulation.truth.v_world[:2])
        if simulation.report.stop_cause or not abs(speed - SPEED) < SPEED / 2:
            raise RuntimeError(f"by {simulation.time:g} s the robot was not trotting steadily")
        return elapsed

    def time_ticks(self, duration: float) -> dict[str, float]:
        """Time the runner's whole step, with no clock inside it."""
        ticks, solved = self._time_steps(duration)
        return {
            "tick_without_solve": float(np.median(ticks[~solved])),
            "tick_with_solve": float(np.median(ticks[solved])),
            "tick_mean": float(ticks.mean()),
            "tick_p99": float(np.percentile(ticks, 99)),
        }

    def time_worst_tick(self) -> float:
        """Return the longest tick after a push, which takes the forces to their limits."""
        self.simulation.world.kick(_PUSH)
        return float(self._time_steps(_RECOVERY)[0].max())

    def _time_steps(self, duration: float) -> tuple[Array, NDArray[np.bool_]]:
        """Return each tick's time, and whether it solved the MPC."""
        runner, locomotion = self._controller()
        step = runner.step
        times = []
        solves = [locomotion.mpc.solves]

        def timed_step(*arguments: Any) -> Any:
            began = perf_counter()
            commands = step(*arguments)
            times.append(perf_counter() - began)
            solves.append(locomotion.mpc.solves)
            return commands

        with patch.object(runner, "step", timed_step):
            self.advance(duration)
        return np.array(times), np.diff(solves) > 0

    def time_stages(self, duration: float) -> dict[str, float]:
        """Time the parts of a tick. As in the original's figures, the model's update is WBC's."""
        runner, locomotion = self._controller()
        container = runner.controller.estimator
        methods = {
            "container": (container, "run"),
            "chain": (locomotion, "run"),
            "mpc": (locomotion, "plan_forces"),
            "wbc": (locomotion.wbc, "run"),
        } | {f"estimator {i}": (each, "run") for i, each in enumerate(container.estimators)}
        times = self._time_calls(methods, duration)
        estimators = sum(times[name] for name in methods if name.startswith("estimator"))
        mpc = float(np.median(times["mpc"]))
        return {
            "estimators": float(np.median(estimators)),
            # The median tick has no solve.
            "gait_and_swing": float(np.median(times["chain"] - times["wbc"])),
            "mpc": mpc,
            "wbc": float(np.median(times["wbc"] + times["container"] - estimators)),
        }

    def time_physics(self, duration: float) -> float:
        """Return the mean time of one physics step."""
        physics = self.simulation.physics
        steps = 0
        elapsed = 0.0
        step = physics.step

        def timed_step(commands: Any, dt: float, count: int) -> None:
            nonlocal steps, elapsed
            began = perf_counter()
            step(commands, dt, count)
            elapsed = perf_counter() - began + elapsed
            steps = steps + count

        with patch.object(physics, "step", timed_step):
            self.advance(duration)
        return elapsed / steps

    def time_mujoco(self, duration: float) -> float:
        """Return the mean time of `mj_step` alone, in a trot with `physics: mujoco`."""
        import mujoco

        return float(self._time_calls({"step": (mujoco, "mj_step")}, duration)["step"].mean())

    def _time_calls(self, methods: dict[str, tuple[Any, str]], duration: float) -> dict[str, Any]:
        times: dict[str, list[float]] = collections.defaultdict(list)
        with contextlib.ExitStack() as stack:
            for key, (owner, name) in methods.items():
                stack.enter_context(
                    patch.object(owner, name, _timed(getattr(owner, name), times[key]))
                )
            self.advance(duration)
        return {key: np.array(each) for key, each in times.items()}

    def _controller(self) -> tuple[Any, Any]:
        link = self.simulation.link
        assert isinstance(link, DirectLink)
        runner: Any = link.runner
        return runner, runner.controller.fsm.current.locomotion


@contextlib.contextmanager
def trotting(
    settings: Mapping[str, Any] | None = None,
    turn: float = 0.0,
    log: Path | None = None,
    **keys: Any,
) -> Iterator[Trot]:
    """Bring the Mini Cheetah to a steady trot, with `settings` of parameters.

    `turn` is a yaw rate [rad/s]. `keys` are a scenario's, such as `link`.
    """
    values = {"control_mode": 4, "gait": "trot", **(settings or {})}
    events = [{"set": values, "velocity": [SPEED, 0, turn], "ramp": 1}]
    simulation = Simulation(make_scenario({"duration": MAX_DURATION, "events": events, **keys}))
    with logging_to(simulation, log), started_controller(simulation) as link:
        simulation.attach(link)
        trot = Trot(simulation)
        trot.advance(_WARM_UP)
        yield trot


def _timed(method: Callable[..., Any], times: list[float]) -> Callable[..., Any]:
    def timed(*arguments: Any) -> Any:
        began = perf_counter()
        result = method(*arguments)
        times.append(perf_counter() - began)
        return result

    return timed
