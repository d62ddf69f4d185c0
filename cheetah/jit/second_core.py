"""A second process that fills the cache from the end of a list, while we compile from its start."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

_OURS = ("cheetah", "robot", "sim")  # importing a user's module might run a program
_LEAST_STAGES = 8  # fewer are compiled before the process is of any use


@contextlib.contextmanager
def compiling_on_a_second_core(stages: Sequence[Callable[..., Any]]) -> Iterator[None]:
    """Run the process during the block. What it leaves undone, the caller compiles itself."""
    modules = [each.__module__ for each in stages if each.__module__.partition(".")[0] in _OURS]
    if len(modules) < _LEAST_STAGES or (os.cpu_count() or 1) < 2:
        yield
        return
    command = [sys.executable, "-Pm", "cheetah.jit", *dict.fromkeys(modules)]
    silent = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=silent, stderr=silent) as process:
        try:
            yield
        finally:
            process.kill()  # Numba replaces a file of its cache in one step
