"""Libraries that only some users install."""

import importlib
from typing import Any

from cheetah.files.errors import InputError


def import_extra(module: str, extra: str) -> Any:
    """Return a module, or raise an InputError that says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        install = f'In this project\'s folder, run: pip install ".[{extra}]"'
        raise InputError(f"this needs the package {module}. {install}") from None
