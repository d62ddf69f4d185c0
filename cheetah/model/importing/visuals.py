"""What each link is drawn with, as a description has it."""

import os
from typing import Any

from cheetah.model.description import LINK_NAMES, MAX_VISUALS
from cheetah.model.importing.skeleton import Skeleton
from cheetah.model.importing.tree import Shape
from cheetah.model.transforms import matrix_rpy

_DIGITS = 6


def find_visuals(skeleton: Skeleton, notes: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Return the visuals by link. A locked part, such as an arm, joins the link that carries it."""
    shapes = {name: part.visuals for name, part in zip(LINK_NAMES, skeleton.parts, strict=True)}
    if (count := sum(map(len, shapes.values()))) > MAX_VISUALS:
        notes.append(f"Its {count:,} visuals pass the limit of {MAX_VISUALS:,}, so none is drawn.")
        return {}
    files = dict.fromkeys(shape.file for each in shapes.values() for shape in each if shape.file)
    if missing := [file for file in files if not os.path.isfile(file)]:  # noqa: PTH113, as Path's raises
        more = f", and {len(missing) - 1} more" if len(missing) > 1 else ""
        notes.append(f"It is drawn without a mesh that is missing: {missing[0]}{more}.")
    return {name: [_visual(shape) for shape in each] for name, each in shapes.items() if each}


def _visual(shape: Shape) -> dict[str, Any]:
    return {
        "shape": shape.kind,
        "file": shape.file and str(shape.file),
        "texture": shape.texture and str(shape.texture),
        "position": shape.pose[:3, 3].round(_DIGITS),
        "rpy": [round(angle, _DIGITS) for angle in matrix_rpy(shape.pose[:3, :3])],
        "size": shape.size,
        "color": None if shape.color is None else shape.color.round(3),
        "own_colors": shape.own_colors,
    }
