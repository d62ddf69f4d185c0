"""A description's visuals: where their files are, and giving one robot another's."""

from collections.abc import Callable

import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.description import LINK_NAMES, Description, Visual
from cheetah.model.transforms import matrix_rpy, transform

_ALIKE = 0.15  # of a leg's length, by which a link of the same robot may differ between two files


def with_files(description: Description, change: Callable[[str], str]) -> Description:
    """Return a description with `change` applied to the name of each mesh and texture."""

    def changed(visual: Visual) -> Visual:
        files = {"file": visual.file, "texture": visual.texture}
        return visual.model_copy(update={key: change(file) for key, file in files.items() if file})

    visuals = {link: tuple(map(changed, each)) for link, each in description.visuals.items()}
    return description.model_copy(update={"visuals": visuals})


def link_frames(description: Description) -> Array:
    """Return the pose of each of LINK_NAMES in the trunk frame at q = 0, (13, 4, 4)."""
    frames = [np.eye(4)]
    for leg in description.legs.in_order():
        parent = frames[0]
        for joint in leg.joints:
            parent = parent @ transform(joint.position, joint.rpy)
            frames.append(parent)
    return np.array(frames)


def drawn_like(description: Description, other: Description) -> Description:
    """Return a robot with the visuals of another description of it, whose zeros may differ."""
    if not other.visuals:
        raise InputError("has nothing to draw a robot with")
    ours, our_lengths = _landmarks(description)
    theirs, their_lengths = _landmarks(other)
    if np.abs(our_lengths - their_lengths).max() > _ALIKE * our_lengths[:, -2:].sum(axis=1).mean():
        raise InputError(f"has other hips or legs than {description.name}. Give the same robot")
    moves = dict(zip(LINK_NAMES, ours @ np.linalg.inv(theirs), strict=True))
    visuals = {
        link: tuple(_moved(visual, moves[link]) for visual in each)
        for link, each in other.visuals.items()
    }
    return description.model_copy(update={"visuals": visuals})


def _landmarks(description: Description) -> tuple[Array, Array]:
    """Return a frame in each link that its shape alone fixes, (13, 4, 4), and the legs' sizes."""
    legs = description.legs.in_order()
    hips = np.array([leg.joints[0].position for leg in legs])
    frames = [transform(hips.mean(axis=0))]
    lengths = []
    for leg, hip in zip(legs, hips - hips.mean(axis=0), strict=True):
        _, thigh, shank = leg.joints
        ends = np.array([thigh.position, shank.position, leg.foot.position])
        lengths.append(np.linalg.norm([hip, *ends], axis=1))
        # The first link may have no length across its axis, so it goes by the next axis.
        pointers = [transform(rotation=thigh.rpy)[:3, :3] @ thigh.axis, *ends[1:]]
        for joint, pointer in zip(leg.joints, pointers, strict=True):
            z = np.divide(joint.axis, np.linalg.norm(joint.axis))
            y = np.cross(z, pointer)
            if not np.linalg.norm(y):
                raise InputError(f"{description.name} has a link that lies along its joint's axis")
            y /= np.linalg.norm(y)
            frames.append(transform(rotation=np.column_stack([np.cross(y, z), y, z])))
    return np.array(frames), np.array(lengths)


def _moved(visual: Visual, move: Array) -> Visual:
    pose = move @ transform(visual.position, visual.rpy)
    numbers = {"position": pose[:3, 3], "rpy": np.array(matrix_rpy(pose[:3, :3]))}
    return visual.model_copy(update={k: tuple(v.round(6).tolist()) for k, v in numbers.items()})
