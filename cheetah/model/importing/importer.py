"""From a URDF, a xacro file or MJCF to a robot's description."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cheetah.extras import import_extra
from cheetah.files.errors import InputError, located, quoted
from cheetah.files.reader import MAX_BYTES, read_bytes
from cheetah.files.schema import validate
from cheetah.jit import Array
from cheetah.math import GRAVITY
from cheetah.model.chains import Chains
from cheetah.model.description import LEG_NAMES, Description
from cheetah.model.importing.document import parse_document
from cheetah.model.importing.fitting import fit_shapes
from cheetah.model.importing.imported import Imported
from cheetah.model.importing.inertias import complete_inertias
from cheetah.model.importing.poses import PoseSolver
from cheetah.model.importing.shapes import FoundFoot, find_foot, find_radius, find_trunk
from cheetah.model.importing.skeleton import Part, Skeleton, find_skeleton
from cheetah.model.importing.tree import Joint, Tree
from cheetah.model.importing.trunk_frame import trunk_frame
from cheetah.model.importing.units import check_lengths, in_urdf_terms
from cheetah.model.importing.urdf import read_urdf
from cheetah.model.importing.visuals import find_visuals
from cheetah.model.importing.xacro import expand_xacro
from cheetah.model.multibody import build_multibody
from cheetah.model.statics import center_of_mass, check_strength
from cheetah.model.transforms import matrix_rpy

_FREE = 2 * np.pi  # [rad] each way, for a joint without limits
_USUAL_TORQUE = 0.5  # × weight × leg length, as on the Mini Cheetah and the Go1
_POSITIVE_AXES = np.array([1, -1, 1])  # a joint turns about +x, −y or +z
_LARGEST_SHIFT = 0.15  # of a leg's length: of the feet, toward the centre of mass
_SLOWEST = 0.5  # × √(g ÷ leg length) [rad/s]: no robot could take a step with slower joints
_FASTEST = 1000.0  # [rad/s] from here on, a speed limit means none


def import_file(path: Path, arguments: Mapping[str, str], lock: Mapping[str, float]) -> Imported:
    """Return the quadruped in a file, or raise InputError with the reason why it cannot work.

    Args:
        path: A URDF, a xacro file or an MJCF file.
        arguments: Those of a xacro file.
        lock: The angle [rad] or travel [m] of joints outside the legs, by name.
    """
    with located(path):
        notes = list[str]()
        tree = _read(path, arguments, notes)
        fit_shapes(tree.root, notes)
        skeleton = find_skeleton(tree.root, lock, notes)
        check_lengths(skeleton)
        complete_inertias(skeleton, notes)
        _face_forward(skeleton, notes)
        feet = _feet(skeleton)
        legs = _chains(skeleton)
        trunk = find_trunk(skeleton.trunk, legs.offsets[:, 0], legs.lengths.mean())
        boxes = [{"size": size, "center": center} for size, center in trunk.boxes]
        outline = {"size": trunk.size, "box_center": trunk.center, "shapes": boxes}
        content = {
            "name": (tree.name.strip() or path.name.partition(".")[0] or path.name)[:64],
            "trunk": outline | _body(skeleton.trunk),
            "sensors": {"imu_position": _imu_position(skeleton.trunk)},
        }
        speeds = _speed_limits(skeleton, legs.lengths.mean(), notes)
        torque = _usual_torque(skeleton, notes)
        keyframes = [[(joint.home, joint.rest) for joint, _ in leg] for leg in skeleton.legs]
        home, lying = np.array(keyframes, float).transpose(2, 0, 1)  # None becomes NaN
        solver = PoseSolver(legs, _limits(skeleton), np.array([foot.radius for foot in feet]), home)

        def describe(shift: Array) -> tuple[Description, Array]:
            height, stand = solver.stance(shift)
            belly = trunk.center[2] - trunk.size[2] / 2
            poses = np.stack(
                [stand, lying if solver.allows(lying) else solver.rest(stand, belly)], 1
            )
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
        visuals = _tidy({"visuals": find_visuals(skeleton, notes)})
        description = validate(Description, dict(description) | visuals)
    sources = dict(zip(LEG_NAMES, (foot.source for foot in feet), strict=True))
    notes += [f"Foot {leg} is {text}." for leg, text in sources.items() if "a guess" in text]
    return Imported(description, sources | {"trunk": trunk.source}, notes, tree.ignored)


def _read(path: Path, arguments: Mapping[str, str], notes: list[str]) -> Tree:
    content = read_bytes(path, MAX_BYTES)
    if ".xacro" in map(str.lower, path.suffixes):
        content = expand_xacro(path, arguments, notes)
    elif arguments:
        raise InputError("got arguments, which only a xacro file takes")
    document = parse_document(content)
    if document.tag == "robot":
        return read_urdf(document, path.parent)
    import_extra("mujoco", "mujoco")
    from cheetah.model.importing.mjcf import read_mjcf

    return read_mjcf(path, notes)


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
    weight = GRAVITY * sum(part.mass_properties()[0] for part in skeleton.parts)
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
                "armature": joint.armature,
                "speed_limit": speeds.get(joint),
            },
        }
        for (joint, part), place, sign in zip(
            skeleton.legs[leg], skeleton.placements(leg), signs, strict=True
        )
    ]
    limits = np.array([_tidy(joint["limits"]) for joint in joints])
    stand, rest = (signs * poses).round(4).clip(*limits.T)
    sphere = {"position": foot.position, "radius": foot.radius}
    _, (_, thigh), (_, shank) = skeleton.legs[leg]
    knee = skeleton.placements(leg)[2][:3, 3]
    shapes = {"thigh": find_radius(thigh, knee), "shin": find_radius(shank, foot.position)}
    shapes["foot"] = foot.half_width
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
