"""From a URDF to a robot's description."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cheetah.files.errors import InputError, located, quoted
from cheetah.files.schema import validate
from cheetah.jit import Array
from cheetah.math import GRAVITY
from cheetah.model.chains import Chains
from cheetah.model.description import LEG_NAMES, Description
from cheetah.model.multibody import build_multibody
from cheetah.model.statics import center_of_mass, check_strength
from cheetah.model.transforms import matrix_rpy
from cheetah.model.urdf.document import read_document
from cheetah.model.urdf.elements import Joint, read_tree
from cheetah.model.urdf.poses import PoseSolver
from cheetah.model.urdf.shapes import FoundFoot, find_box, find_foot, find_radius
from cheetah.model.urdf.skeleton import Part, Skeleton, find_skeleton
from cheetah.model.urdf.trunk_frame import trunk_frame
from cheetah.model.urdf.units import check_lengths, in_urdf_terms

_FREE = 2 * np.pi  # [rad] each way, for a joint without limits
_USUAL_TORQUE = 0.5  # × weight × leg length, as on the Mini Cheetah and the Go1
_POSITIVE_AXES = np.array([1, -1, 1])  # a joint turns about +x, −y or +z
_LARGEST_SHIFT = 0.15  # of a leg's length: of the feet, toward the centre of mass
_SLOWEST = 0.5  # × √(g ÷ leg length) [rad/s]: no robot could take a step with slower joints
_FASTEST = 1000.0  # [rad/s] from here on, a speed limit means none


class Imported(NamedTuple):
    """A description, and what its user should know of how it was found."""

    description: Description
    sources: dict[str, str]  # what each foot, by its leg's name, and the "trunk" was found from
    notes: list[str]  # what had to be guessed, locked or moved


def import_urdf(path: Path) -> Imported:
    """Return the quadruped in a URDF, or raise InputError with the reason why it cannot work."""
    with located(path):
        document = read_document(path)
        notes = list[str]()
        skeleton = find_skeleton(read_tree(document), notes)
        _check_masses(skeleton)
        check_lengths(skeleton)
        _face_forward(skeleton, notes)
        feet = _feet(skeleton)
        legs = _chains(skeleton)
        size, center, source = find_box(skeleton.trunk, legs.offsets[:, 0], legs.lengths.mean())
        content = {
            "name": (document.get("name", "").strip() or path.stem)[:64],
            "trunk": {"size": size, "box_center": center, **_body(skeleton.trunk)},
            "sensors": {"imu_position": _imu_position(skeleton.trunk)},
        }
        speeds = _speed_limits(skeleton, legs.lengths.mean(), notes)
        torque = _usual_torque(skeleton, notes)
        solver = PoseSolver(legs, _limits(skeleton), np.array([foot.radius for foot in feet]))

        def describe(shift: Array) -> tuple[Description, Array]:
            height, stand = solver.stance(shift)
            poses = np.stack([stand, solver.rest(stand, center[2] - size[2] / 2)], axis=1)
            signs = _signs(legs.pose(stand).axes)
            described = {
                name: _leg(skeleton, i, feet[i], signs[i], poses[i], torque, speeds)
                for i, name in enumerate(LEG_NAMES)
            }
            whole = _tidy(content | {"stand_height": height, "legs": described})
            with in_urdf_terms(skeleton):
                return validate(Description, whole), signs * stand

        # Standing over its centre of mass, the robot loads its front and hind legs alike.
        description, stand = describe(np.zeros(3))
        bodies = build_multibody(description)
        most = _LARGEST_SHIFT * legs.lengths.min()
        ahead = center_of_mass(bodies, stand) - Chains.of(bodies).pose(stand).feet.mean(axis=0)
        description, stand = describe(np.clip(ahead, -most, most) * (1, 0, 0))
        notes += check_strength(description, stand)
    sources = dict(zip(LEG_NAMES, (foot.source for foot in feet), strict=True))
    notes += [f"Foot {leg} is {text}." for leg, text in sources.items() if "a guess" in text]
    return Imported(description, sources | {"trunk": source}, notes)


def _check_masses(skeleton: Skeleton) -> None:
    needed = [skeleton.trunk, *(leg[2][1] for leg in skeleton.legs)]
    for part in [skeleton.trunk, *(part for leg in skeleton.legs for _, part in leg)]:
        (mass, _, inertia), name = part.mass_properties(), quoted(part.links[0][0].name)
        if part in needed and not (mass > 0 and inertia.any()):
            raise InputError(
                f"link {name} has no {'inertia' if mass else 'mass or inertia'}, nor has any link "
                "fixed to it. Give each link an <inertial> with its <mass> and <inertia>"
            )
        if np.linalg.eigvalsh(inertia)[0] < -1e-12:
            raise InputError(f"link {name}: its <inertia> is negative about some axis")


def _face_forward(skeleton: Skeleton, notes: list[str]) -> None:
    """Give the trunk a frame with x forward and z up, and put the legs in our order."""
    frame = trunk_frame(_chains(skeleton), _limits(skeleton))
    if not np.array_equal(frame, np.eye(4)):
        xyz = _tidy(frame[:3, 3].round(6))
        rpy = _tidy(np.round(matrix_rpy(frame[:3, :3]), 6))
        notes.append(
            f"The frame of {skeleton.trunk.links[0][0].name} is not between the hips with x "
            f"forward and z up, so the trunk's frame is at xyz {xyz}, rpy {rpy} in it."
        )
        skeleton.trunk = skeleton.trunk.seen_from(frame)
    hips = _chains(skeleton).offsets[:, :2].cumsum(axis=1)
    front_first = np.argsort(-hips[:, 0, 0]).reshape(2, 2)
    order = [sorted(pair, key=lambda leg: tuple(hips[leg, :, 1].round(6))) for pair in front_first]
    skeleton.legs = [skeleton.legs[leg] for pair in order for leg in pair]


def _feet(skeleton: Skeleton) -> list[FoundFoot]:
    feet = []
    for i, leg in enumerate(skeleton.legs):
        (knee, shank), place = leg[2], skeleton.placements(i)[2]
        thigh = float(np.linalg.norm(np.cross(place[:3, :3] @ knee.axis, place[:3, 3])))
        if thigh < 1e-3:
            raise InputError(f"joint {quoted(knee.name)} is on the hip; expected a thigh between")
        feet.append(find_foot(shank, knee.axis, thigh))
    return feet


def _chains(skeleton: Skeleton) -> Chains:
    return skeleton.chains([foot.position for foot in _feet(skeleton)])


def _limits(skeleton: Skeleton) -> Array:
    return np.array([[_range(joint) for joint, _ in leg] for leg in skeleton.legs])


def _range(joint: Joint) -> Array:
    return np.clip(joint.limits or (-_FREE, _FREE), -_FREE, _FREE)


def _usual_torque(skeleton: Skeleton, notes: list[str]) -> float:
    """Return a torque limit for the joints that have none, and note what the file lacks."""
    joints = [joint for leg in skeleton.legs for joint, _ in leg]
    parts = [skeleton.trunk, *(part for leg in skeleton.legs for _, part in leg)]
    weight = GRAVITY * sum(part.mass_properties()[0] for part in parts)
    torque = float(f"{_USUAL_TORQUE * weight * _chains(skeleton).lengths.mean():.2g}")
    if names := [joint.name for joint in joints if joint.effort is None]:
        notes.append(f"No effort limit, so {torque:g} N·m is a guess: {', '.join(names)}.")
    if names := [joint.name for joint in joints if joint.kind == "revolute" and not joint.limits]:
        notes.append(f"No range, so they may make a full turn each way: {', '.join(names)}.")
    return torque


def _speed_limits(skeleton: Skeleton, leg_length: float, notes: list[str]) -> dict[Joint, float]:
    """Return the limits [rad/s] that are meant. The format demands one, so many are made up."""
    given = {joint: joint.velocity for leg in skeleton.legs for joint, _ in leg if joint.velocity}
    slowest = _SLOWEST * np.sqrt(GRAVITY / leg_length)
    if names := [joint.name for joint, speed in given.items() if speed < slowest]:
        notes.append(
            f"A velocity limit under {slowest:.2g} rad/s allows no step, so it is taken to mean "
            f"none: {', '.join(names)}."
        )
    return {joint: speed for joint, speed in given.items() if slowest <= speed < _FASTEST}


def _imu_position(trunk: Part) -> Array:
    """Return the place of the first link with the word "imu" in its name, or else the origin."""
    word = re.compile(r"(?<![a-z])imu|imu(?![a-z])", re.IGNORECASE)
    return next((pose[:3, 3] for link, pose in trunk.links if word.search(link.name)), np.zeros(3))


def _signs(axes: Array) -> Array:
    """Return the signs (4, 3) with which the joints turn as the Mini Cheetah's do."""
    nearest = np.abs(axes).argmax(axis=2)[..., None]
    return np.sign(np.take_along_axis(axes * _POSITIVE_AXES, nearest, axis=2)[..., 0])


def _leg(
    skeleton: Skeleton,
    leg: int,
    foot: FoundFoot,
    signs: Array,
    poses: Array,
    torque: float,
    speeds: dict[Joint, float],
) -> dict[str, Any]:
    joints = [
        {
            "name": joint.name,
            "sign": int(sign),
            "position": place[:3, 3],
            "rpy": matrix_rpy(place[:3, :3]),
            "axis": sign * joint.axis,
            "limits": np.sort(sign * _range(joint)),
            "link": _body(part),
            "actuator": {
                "torque_limit": joint.effort or torque,
                "damping": joint.damping,
                "friction": joint.friction,
                "speed_limit": speeds.get(joint),
            },
        }
        for (joint, part), place, sign in zip(
            skeleton.legs[leg], skeleton.placements(leg), signs, strict=True
        )
    ]
    stand, rest = (signs * poses).round(4)
    sphere = {"position": foot.position, "radius": foot.radius}
    _, (_, thigh), (_, shank) = skeleton.legs[leg]
    knee = skeleton.placements(leg)[2][:3, 3]
    shapes = {"thigh": find_radius(thigh, knee), "shin": find_radius(shank, foot.position)}
    return {"stand": stand, "rest": rest, "foot": sphere, "shapes": shapes, "joints": joints}


def _body(part: Part) -> dict[str, Any]:
    mass, com, inertia = part.mass_properties()
    return {"mass": mass, "com": com, "inertia": inertia[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]}


def _tidy(value: Any) -> Any:
    """Return plain lists and numbers, without the last digits' rounding errors."""
    if isinstance(value, dict):
        return {key: _tidy(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_tidy(entry) for entry in value]
    return float(f"{round(value, 15):.13g}") + 0.0 if isinstance(value, float) else value
