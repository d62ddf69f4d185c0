"""Resident memory over a long trot, with controller and simulator in one process."""

import mmap
from pathlib import Path
from typing import Any

from tqdm import trange

from sim.bench.trot import trotting

_SAMPLE_TIME = 10  # [s] simulated between readings


def measure_memory(minutes: int = 10) -> dict[str, Any]:
    """Return the resident memory [MB] at the start, and after every _SAMPLE_TIME."""
    with trotting() as trot:
        samples = [_resident()]
        for _ in trange(60 * minutes // _SAMPLE_TIME, desc="Trotting", leave=False, disable=None):
            trot.advance(_SAMPLE_TIME)
            samples.append(_resident())
    return {"minutes": minutes, "sample_time_s": _SAMPLE_TIME, "resident_mb": samples}


def format_memory(result: dict[str, Any]) -> str:
    """Return the sentence that people read."""
    samples = result["resident_mb"]
    return (
        f"Resident memory over {result['minutes']} simulated minutes of trotting: "
        f"{samples[0]:.1f} MB at the start, {samples[len(samples) // 2]:.1f} MB halfway, "
        f"{samples[-1]:.1f} MB at the end, and at most {max(samples):.1f} MB."
    )


def _resident() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * mmap.PAGESIZE / 1e6
