"""A description as the text of a robot file."""

import os
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from cheetah.model.description import Description
from cheetah.model.visuals import with_files

_LEG_ORDER = ("stand", "rest", "foot", "shapes", "joints")


class _Dumper(yaml.SafeDumper):
    """Writes a vector on one line, and never an alias."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


def description_text(description: Description, comments: Iterable[str], folder: Path) -> str:
    """Return YAML that loads as `description` from `folder`. Defaults are left out."""
    description = with_files(description, lambda file: os.path.relpath(file, folder.resolve()))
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
