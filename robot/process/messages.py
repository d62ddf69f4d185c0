"""What all messages between processes share: they are JSON, and the other end can be lost."""

from typing import Any, TypeAlias

Message: TypeAlias = dict[str, Any]  # a JSON object


class LinkError(RuntimeError):
    """The other program is gone, or cannot be reached. Commands exit with status 1."""


def json_default(value: Any) -> Any:
    """Return what JSON cannot hold as what it can: an array as a list, and all else as text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
