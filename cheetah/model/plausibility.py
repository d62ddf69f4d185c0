"""Values that a robot's file may hold, but that no real robot has: most are slips of a unit."""

import contextlib
from typing import TYPE_CHECKING

import numpy as np

from cheetah.files.errors import InputError
from cheetah.model.description import Body
from cheetah.model.statics import check_strength

if TYPE_CHECKING:
    from cheetah.model.robot import Robot

LONGEST_LEG = 5.0  # [m]
_MOST_TORQUE = 5.0  # × weight × leg length. Real robots have 0.3 to 1
_MOST_DENSITY = 2e4  # [kg/m³] of mass ÷ leg length³. Real robots have 100 to 2000
_LEAST_GYRATION = 0.02  # of the trunk's diagonal. A solid box has about 0.3
_LISTED = 3


def warnings_about(robot: "Robot") -> list[str]:
    """Return what to tell whoever runs a robot."""
    said = implausibilities(robot)
    with contextlib.suppress(InputError):  # a stance out of reach is refused where it is needed
        said += filter(None, [weakness(robot)])
    return [f"{robot.path or robot.name}: {text}" for text in said]


def weakness(robot: "Robot") -> str:
    """Return why the robot's motors cannot hold its stance, or ""."""
    stand = robot.stand_pose
    try:
        check_strength(robot.description, stand)
    except InputError as error:
        return str(error)
    return ""


def implausibilities(robot: "Robot") -> list[str]:
    """Return a sentence for each kind of value that is far from any real robot's."""
    said = _implausible_inertias(robot)
    length = robot.leg_length
    if length > LONGEST_LEG:
        said.append(f"Its legs are {length:.3g} m long. Lengths must be in metres.")
    elif robot.mass > _MOST_DENSITY * length**3:
        said.append(f"It has {robot.mass:.3g} kg on legs of {length:.3g} m. Masses must be in kg.")
    usual = robot.weight * length
    if (strong := np.flatnonzero(robot.torque_limits > _MOST_TORQUE * usual)).size:
        said.append(
            f"A torque limit (effort) of {robot.torque_limits.max():g} N·m is far too large for "
            f"{robot.mass:.3g} kg, where real motors have up to about {usual:.2g} N·m: "
            f"{_listed([robot.joint_names[i] for i in strong])}. Give the motors' true limits."
        )
    return said


def _implausible_inertias(robot: "Robot") -> list[str]:
    trunk = robot.description.trunk
    diagonal = max(np.linalg.norm(trunk.size), np.linalg.norm(np.ptp(robot.hip_positions, axis=0)))
    parts: list[tuple[str, Body, float]] = [("the trunk", trunk, float(diagonal))]
    joints = [joint for leg in robot.legs for joint in leg.joints]
    for name, joint in zip(robot.joint_names, joints, strict=True):
        parts.append((f"the link of {name}", joint.link, robot.leg_length))
    large = [part for part in parts if part[1].mass and _gyration(part[1]) > part[2]]
    if large:
        _, body, size = large[0]
        return [
            f"An inertia is too large to be real: {_listed([name for name, *_ in large])}. "
            f"For {_largest_moment(body):.3g} kg·m², the {body.mass:.3g} kg of the first would be "
            f"{_gyration(body):.2g} m from its centre, in a part of at most {size:.2g} m. "
            "Inertias must be in kg·m²."
        ]
    if _gyration(trunk) < _LEAST_GYRATION * diagonal:
        return [
            f"The trunk's inertia, {_largest_moment(trunk):.3g} kg·m², is too small for "
            f"{trunk.mass:.3g} kg and {diagonal:.2g} m. Inertias must be in kg·m²."
        ]
    return []


def _largest_moment(body: Body) -> float:
    return float(np.linalg.eigvalsh(body.inertia_matrix)[-1])


def _gyration(body: Body) -> float:
    """Return the radius of gyration [m], which cannot be more than the body's size."""
    return float(np.sqrt(max(_largest_moment(body), 0.0) / body.mass))


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more
