"""What `--json` keeps of a run on a robot."""

import json
from pathlib import Path
from typing import TypedDict

from cheetah.files.kinds import json_results
from cheetah.files.outputs import write_text

RUN_RESULTS = json_results("a controller", ["stops", "timing"])


class Stop(TypedDict):
    """An e-stop."""

    cause: str  # the name of a StopCause
    text: str
    monotonic: float  # [s] on CLOCK_MONOTONIC


class RunResults(TypedDict):
    """The file's content."""

    format: int
    stops: list[Stop]
    timing: dict[str, dict[str, float]]  # the rows of the table that is printed at the end


def write_results(path: Path, results: RunResults) -> None:
    """Write the file whole."""
    write_text(path, RUN_RESULTS, json.dumps(results, indent=2) + "\n")
