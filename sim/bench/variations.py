"""The same trot on other ground, with a log, with a push, and with the sparse MPC."""

import contextlib
import functools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from sim.bench.trot import Trot, trotting

HORIZONS = (10, 30, 100)
MAP_NODES = (65, 2049)  # along each side
_TURN = 1.0  # [rad/s] which keeps the trot on a circle of 1 m about (0, 1)
_GRID = 0.0625  # [m]
_BUMP = 0.02  # [m]
_WAVELENGTH = 1.0  # [m]
_STAIRS = {"steps": 20, "rise": 0.04, "run": 0.28, "width": 8, "position": [-2.8, 1, 0]}


def start_variations(stack: contextlib.ExitStack, stretch: float) -> dict[str, Callable[[], float]]:
    """Start the trots, and return for each a function that times `stretch` seconds of it [s]."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    grounds = {"stairs": {"type": "stairs", **_STAIRS}}
    grounds |= {f"map_{nodes}": _height_map(folder, nodes) for nodes in MAP_NODES}
    timers: dict[str, Callable[[], float]] = {}
    for name, ground in grounds.items():
        trot = stack.enter_context(trotting(turn=_TURN, terrain={"ground": ground}))
        timers[f"physics_on_{name}"] = functools.partial(trot.time_physics, stretch)
    for horizon in HORIZONS:
        trot = stack.enter_context(trotting({"cmpc_use_sparse": True, "mpc_horizon": horizon}))
        timers[f"sparse_mpc_{horizon}"] = functools.partial(_solve_time, trot, stretch / 8)
    logged = stack.enter_context(trotting(log=folder / "log"))
    timers["tick_mean_logged"] = lambda: logged.time_ticks(stretch)["tick_mean"]
    timers["tick_worst_pushed"] = stack.enter_context(trotting()).time_worst_tick
    return timers


def _solve_time(trot: Trot, duration: float) -> float:
    return trot.time_stages(duration)["mpc"]


def _height_map(folder: Path, nodes: int) -> dict[str, Any]:
    """Write the same bumps, however large the map is."""
    along = _GRID * np.arange(nodes)
    period = round(_WAVELENGTH / _GRID)
    wave = np.sin(2 * np.pi * along / _WAVELENGTH)
    rows = [" ".join(f"{_BUMP * each * other:.3f}" for other in wave) for each in wave[:period]]
    (path := folder / f"{nodes}.txt").write_text("\n".join(rows[i % period] for i in range(nodes)))
    corner = [-along[-1] / 2, 1 - along[-1] / 2, 0]
    return {
        "type": "mesh",
        "grid": _GRID,
        "left_corner_loc": corner,
        "heightmap_file_name": str(path),
    }
