"""Each stage's time, beside a peer's and as a ratio to the original's."""

import contextlib
import importlib.util
import os
from statistics import median
from typing import Any, NamedTuple

from tqdm import trange

from cheetah.extras import install_advice
from sim.bench.dynamics import our_calls, pinocchio_calls, time_call
from sim.bench.start_up import measure_start_up
from sim.bench.trot import SPEED, trotting
from sim.bench.variations import HORIZONS, MAP_NODES, start_variations

_STRETCH = 1.0  # [s] simulated for each figure of a repeat
_INSTALL = install_advice("bench")


class _Row(NamedTuple):
    title: str
    original: float | None = None  # [Y] Cheetah-Software's time; see docs/reference/performance.md
    peer: str = ""


_ROWS = {
    "equation_of_motion": _Row("Mass matrix and bias forces", peer="Pinocchio"),
    "forward_dynamics": _Row("Forward dynamics", peer="Pinocchio"),
    "whole_model": _Row("Whole model, with the feet", peer="Pinocchio"),
    "estimators": _Row("Estimators", 2.0),
    "gait_and_swing": _Row("Gait, footholds and swing"),
    "mpc": _Row("MPC, build and solve", 34.0),
    "wbc": _Row("WBC, with the model's update", 7.8),
    "physics_step": _Row("Physics step", 2.0, "MuJoCo"),
    "tick_without_solve": _Row("Tick without an MPC solve", 9.7),
    "tick_with_solve": _Row("Tick with an MPC solve", 45.4),
    "tick_mean": _Row("Mean tick", 13.5),
    "tick_p99": _Row("p99 of all ticks", 58.2),
    "tick_worst_pushed": _Row("Worst tick after a push"),
    "closed_loop": _Row("Closed loop, per simulated second", 8860.0),
    "two_processes": _Row("The same in two processes"),
    "tick_mean_logged": _Row("Mean tick, with a log"),
    "physics_on_stairs": _Row("Physics step on stairs"),
    **{f"physics_on_map_{n}": _Row(f"… on a height map of {n}²") for n in MAP_NODES},
    **{f"sparse_mpc_{n}": _Row(f"Sparse MPC, horizon {n}") for n in HORIZONS},
}


def measure_times(repeats: int, start_up: bool = True) -> dict[str, Any]:
    """Return medians over `repeats`, each of which measures everything once, Y included."""
    with contextlib.ExitStack() as stack:
        direct = stack.enter_context(trotting())
        shared = stack.enter_context(trotting(link="shared-memory"))
        mujoco = stack.enter_context(trotting(physics="mujoco")) if _has("mujoco") else None
        variations = start_variations(stack, _STRETCH)
        robot = direct.simulation.robot
        ours = our_calls(robot)
        theirs = pinocchio_calls(robot) if _has("pinocchio") else {}
        times = []
        peers = []
        for _ in trange(repeats, desc="Timing", unit="repeat", leave=False, disable=None):
            time = {"closed_loop": direct.advance(_STRETCH) / _STRETCH}
            time |= direct.time_ticks(_STRETCH)
            peer = {name: time_call(call) for name, call in reversed(theirs.items())}
            time |= {name: time_call(call) for name, call in ours.items()}
            time |= direct.time_stages(_STRETCH)
            time["physics_step"] = direct.time_physics(_STRETCH)
            if mujoco:
                peer["physics_step"] = mujoco.time_mujoco(_STRETCH)
            time["two_processes"] = shared.advance(_STRETCH) / _STRETCH
            times.append(time | {name: timer() for name, timer in variations.items()})
            peers.append(peer)
    busy = os.getloadavg()[0] > (os.cpu_count() or 1)
    starts = {"start_up": measure_start_up()} if start_up else {}
    return {"robot": robot.name, "machine_busy": busy} | summarise(times, peers) | starts


def summarise(times: list[dict[str, float]], peers: list[dict[str, float]]) -> dict[str, Any]:
    """Return the medians of our times [s] and the peers', one mapping of each for a repeat."""
    yardsticks = [peer["yardstick"] for peer in peers if "yardstick" in peer]
    stages: dict[str, Any] = {}
    for name, row in _ROWS.items():
        ours = [time[name] for time in times]
        stage = stages[name] = {"time_us": 1e6 * median(ours)}
        if name in peers[0]:
            stage |= {"peer": row.peer, "peer_us": 1e6 * median(peer[name] for peer in peers)}
        if yardsticks and row.original:
            in_y = median(time / y for time, y in zip(ours, yardsticks, strict=True))
            stage["ratio_to_original"] = in_y / row.original
    yardstick = 1e6 * median(yardsticks) if yardsticks else None
    return {"repeats": len(times), "yardstick_us": yardstick, "stages": stages}


def format_times(result: dict[str, Any]) -> str:
    """Return the table that people read."""
    stages = result["stages"]
    lines = [
        f"{result['robot']} trotting at {SPEED:g} m/s; medians of {result['repeats']} repeats.\n",
        f"{'':34}{'µs':>8}{'÷ original':>13}   Peer, µs",
    ]
    for name, stage in stages.items():
        ratio = f"{stage['ratio_to_original']:.2f}" if "ratio_to_original" in stage else ""
        peer = f"{stage['peer']} {stage['peer_us']:.1f}" if "peer" in stage else ""
        time = f"{stage['time_us']:,.{1 if stage['time_us'] < 1000 else 0}f}"
        lines.append(f"{_ROWS[name].title:34}{time:>8}{ratio:>13}   {peer}".rstrip())
    one, two = (1e6 / stages[name]["time_us"] for name in ("closed_loop", "two_processes"))
    lines.append(f"\nThat is {one:.1f}× real time in one process, and {two:.1f}× in two.")
    if starts := result.get("start_up"):
        first = starts["first_s"]
        later = starts["later_s"]
        lines.append(f"A first run takes {first:.1f} s, with compiling, and a later {later:.2f} s.")
    if yardstick := result["yardstick_us"]:
        lines.append(
            "Ratios to the C++ original are estimates, from Pinocchio's speed on this machine "
            f"(Y = {yardstick:.1f} µs)."
        )
    else:
        lines.append(f"Ratios to the C++ original need Pinocchio: {_INSTALL}")
    if "peer" not in stages["physics_step"]:
        lines.append(f"To compare with MuJoCo: {_INSTALL}")
    if result["machine_busy"]:
        lines.append("This machine is busy, which inflates the means, the p99 and the closed loop.")
    return "\n".join(lines)


def _has(module: str) -> bool:
    return importlib.util.find_spec(module) is not None
