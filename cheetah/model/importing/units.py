"""Refusing a file's impossible values in its own words, and not by the keys of a robot file."""

import contextlib
import re
from collections.abc import Iterator

import numpy as np

from cheetah.files.errors import InputError, quoted
from cheetah.model.description import LEG_NAMES
from cheetah.model.importing.skeleton import Skeleton
from cheetah.model.plausibility import LONGEST_LEG

_UNITS = "The file must be in metres, kilograms and radians, not in millimetres, grams or degrees"
_KEY = re.compile(r"(?:trunk|legs\.(\w\w)(?:\.joints\[(\d)\])?)\.?([^: ]*): (.*)", re.DOTALL)
_WORDS = {
    "link.mass": "<mass>",
    "mass": "<mass>",
    "link.inertia": "<inertia>",
    "inertia": "<inertia>",
    "actuator.torque_limit": "effort",
    "actuator.damping": "damping",
    "actuator.friction": "friction",
    "limits": "<limit>",
}


def check_lengths(skeleton: Skeleton) -> None:
    """Raise InputError if the joints are further apart than in any robot."""
    for index, leg in enumerate(skeleton.legs):
        for (joint, _), place in zip(leg, skeleton.placements(index), strict=True):
            if (length := np.linalg.norm(place[:3, 3])) > LONGEST_LEG:
                raise InputError(
                    f"joint {quoted(joint.name)}: its <origin> is {length:.4g} m from its parent; "
                    f"expected at most {LONGEST_LEG:g} m. {_UNITS}"
                )


@contextlib.contextmanager
def in_urdf_terms(skeleton: Skeleton) -> Iterator[None]:
    """Reword an InputError about a key of the description that is made from `skeleton`."""
    try:
        yield
    except InputError as error:
        if str(error).startswith("stand_height"):
            raise InputError(f"a foot or its <collision> is metres long. {_UNITS}") from None
        if not (found := _KEY.match(str(error))):
            raise
        leg, number, key, complaint = found.groups()
        key = re.sub(r"\[\d+\]", "", key)
        place = f"link {quoted(skeleton.trunk.links[0][0].name)}"
        if leg:
            index = int(number or (1 if key.endswith("thigh") else 2))
            joint, part = skeleton.legs[LEG_NAMES.index(leg)][index]
            of_joint = number and not key.startswith("link")
            link = part.links[0][0]
            place = f"joint {quoted(joint.name)}" if of_joint else f"link {quoted(link.name)}"
        is_shape = key.startswith(("foot", "shapes", "size", "box"))
        what = _WORDS.get(key, "the size of its <collision>" if is_shape else "<origin>")
        raise InputError(f"{place}: {what}: {complaint.rstrip('.')}. {_UNITS}") from None
