"""How long the program takes to start, with no compiled kernels and with them."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from tqdm import trange

_LATER_STARTS = 3


def measure_start_up() -> dict[str, float]:
    """Return the time [s] of `cheetah-sim run` for a scenario of a few ticks."""
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder, "short.yaml")
        scenario.write_text("{duration: 0.01, events: [{set: {control_mode: 4}}]}", "utf-8")
        command = [sys.executable, "-Pm", "sim", "run", str(scenario)]
        times = []
        own_cache = os.environ | {"XDG_CACHE_HOME": folder}
        for _ in trange(1 + _LATER_STARTS, desc="Timing starts", leave=False, disable=None):
            began = perf_counter()
            subprocess.run(command, env=own_cache, check=True, capture_output=True)
            times.append(perf_counter() - began)
    return {"first_s": times[0], "later_s": median(times[1:])}
