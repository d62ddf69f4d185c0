"""python -m cheetah.jit MODULE...: the process of `compiling_on_a_second_core`."""

import importlib
import os
import sys
import threading

from cheetah.jit.compiler import compile_last_first


def _end_with_the_parent() -> None:
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    for module in sys.argv[1:]:
        importlib.import_module(module)
    compile_last_first()
