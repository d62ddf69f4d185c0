"""What JSON is given in place of a value that it cannot hold."""

from typing import Any


def plain(value: Any) -> Any:
    """Return an array as a list, and anything else, such as a path, as text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
