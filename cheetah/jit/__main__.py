"""python -m cheetah.jit MODULE...: the process of `compiling_on_a_second_core`."""

import importlib
import select
import sys

from cheetah.jit.compiler import compile_last_first


def _parent_has_ended() -> bool:
    """It never writes to our input, which is therefore ready only once it is closed."""
    return bool(select.select([sys.stdin], [], [], 0)[0])


if __name__ == "__main__":
    for module in sys.argv[1:]:
        importlib.import_module(module)
    compile_last_first(until=_parent_has_ended)
