"""Libraries that only some users install."""

import importlib
import shlex
import sys
from typing import Any

from cheetah.files.errors import InputError


def install_advice(extra: str) -> str:
    """Return the command that adds one of the project's extras to its environment."""
    return shlex.join([sys.executable, "-m", "pip", "install", f"cheetah-control[{extra}]"])


def import_extra(module: str, extra: str) -> Any:
    """Return a module, or raise an InputError that says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        advice = install_advice(extra)
        raise InputError(f"this needs the package {module}. Install it with: {advice}") from None
