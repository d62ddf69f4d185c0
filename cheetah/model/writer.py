"""A description as the text of a robot file."""

import textwrap
from collections.abc import Iterable
from typing import Any

import yaml

from cheetah.model.description import Description

_LEG_ORDER = ("stand", "rest", "foot", "shapes", "joints")


class _Dumper(yaml.SafeDumper):
    """Writes a vector on one line, and never an alias."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


def description_text(description: Description, comments: Iterable[str]) -> str:
    """Return YAML that loads as `description`. What is at its default is left out."""
    content = description.model_dump(mode="json", exclude_defaults=True)
    content["legs"] = {
        name: {key: leg[key] for key in _LEG_ORDER if key in leg}
        for name, leg in content["legs"].items()
    }
    printable = ("".join(c if c.isprintable() else " " for c in text) for text in comments)
    header = "".join(f"# {line}\n" for text in printable for line in textwrap.wrap(text, 98))
    return header + yaml.dump(
        {"format": description.format} | content,
        Dumper=_Dumper,
        sort_keys=False,
        default_flow_style=None,
        width=100,
    )
