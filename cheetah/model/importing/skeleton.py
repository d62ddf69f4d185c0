"""Finding a trunk and four legs in a file's tree, and merging what is fixed to each."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from cheetah.files.errors import InputError, located, quoted, spelled_out
from cheetah.jit import Array
from cheetah.model.chains import Chains
from cheetah.model.importing.tree import Joint, Link, Shape
from cheetah.model.transforms import transform_points

_WITH_A_WHEEL = 4  # joints in a leg that ends in a wheel or an ankle
_MAX_CHAINS = 12  # of three joints, among which the legs are looked for


@dataclass(eq=False)
class Part:
    """Links that move as one, each with its pose in the part's frame."""

    links: list[tuple[Link, Array]]
    joints: list[tuple[Joint, Array]]  # that leave it

    @classmethod
    def merged(cls, link: Link, moving: Collection[Joint]) -> "Part":
        """Return a link with all that hangs from it, up to the `moving` joints."""
        part = cls([(link, np.eye(4))], [])
        for member, pose in part.links:
            for joint in member.joints:
                if joint in moving:
                    part.joints.append((joint, pose @ joint.pose))
                else:
                    part.links.append((joint.child, pose @ joint.pose))
        return part

    def seen_from(self, frame: Array) -> "Part":
        """Return the part in another frame, given by its pose in the present one."""
        back = np.linalg.inv(frame)
        return Part(
            [(link, back @ pose) for link, pose in self.links],
            [(joint, back @ pose) for joint, pose in self.joints],
        )

    @property
    def shapes(self) -> list[Shape]:
        """The links' shapes, in the part's frame."""
        return [_moved(shape, pose) for link, pose in self.links for shape in link.shapes]

    @property
    def visuals(self) -> list[Shape]:
        """What the links are drawn with, in the part's frame."""
        return [_moved(shape, pose) for link, pose in self.links for shape in link.visuals]

    def mass_properties(self) -> tuple[float, Array, Array]:
        """Return the mass [kg], its centre [m], and the inertia about that [kg·m²]."""
        masses = np.array([link.mass for link, _ in self.links])
        centers = np.array([transform_points(pose, link.com) for link, pose in self.links])
        com = masses @ centers / (masses.sum() or 1.0)
        inertia = np.zeros((3, 3))
        for (link, pose), arm in zip(self.links, centers - com, strict=True):
            inertia += pose[:3, :3] @ link.inertia @ pose[:3, :3].T
            inertia += link.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        return float(masses.sum()), com, inertia


@dataclass(eq=False)
class Skeleton:
    """A trunk, and four legs of three joints with the part that each one moves."""

    trunk: Part
    legs: list[list[tuple[Joint, Part]]]

    @property
    def parts(self) -> list[Part]:
        """The trunk, and the 12 parts of the legs."""
        return [self.trunk, *(part for leg in self.legs for _, part in leg)]

    def placements(self, leg: int) -> list[Array]:
        """Return the pose of each of a leg's joints in the part before it."""
        parents = [self.trunk, *(part for _, part in self.legs[leg][:2])]
        joints = [joint for joint, _ in self.legs[leg]]
        return [dict(parent.joints)[joint] for parent, joint in zip(parents, joints, strict=True)]

    def chains(self, feet: list[Array]) -> Chains:
        """Return the legs' geometry, given each foot in its last link's frame."""
        offsets = np.zeros((4, 4, 3))
        axes = np.zeros((4, 3, 3))
        for leg in range(4):
            R = np.eye(3)
            for j, pose in enumerate(self.placements(leg)):
                offsets[leg, j] = R @ pose[:3, 3]
                R = R @ pose[:3, :3]
                axes[leg, j] = R @ self.legs[leg][j][0].axis
            offsets[leg, 3] = R @ feet[leg]
        return Chains(offsets, axes)


def find_skeleton(root: Link, lock: Mapping[str, float], notes: list[str]) -> Skeleton:
    """Return the trunk and the legs, in the file's order.

    Any other joint is locked: where `lock` says, or else as in the file's keyframe, or at 0.
    """
    everything = Part.merged(root, ()).links
    joints = [joint for link, _ in everything for joint in link.joints]
    massive: dict[Link, int] = {}  # the links with mass, from each one outward
    for link, _ in reversed(everything):
        massive[link] = (link.mass > 0) + sum(massive[joint.child] for joint in link.joints)
    for joint in joints:
        if joint.kind == "floating" and massive[joint.child] == massive[root]:
            root = joint.child
            notes.append(f"The trunk is what floats on the joint {joint.name}.")
            joints = [each for link, _ in Part.merged(root, ()).links for each in link.joints]
            break
    turning = {joint for joint in joints if joint.turns}
    limbs = [_longest_chain(joint, turning) for joint, _ in Part.merged(root, turning).joints]
    legs = [limb for limb in limbs if len(limb) == 3]
    if len(legs) < 4:
        legs += [limb[:3] for limb in limbs if len(limb) == _WITH_A_WHEEL]
    if not 4 <= len(legs) <= _MAX_CHAINS:
        raise InputError(_no_quadruped(limbs))
    chosen = _four_alike(legs, limbs, {link: pose[:3, 3] for link, pose in everything})
    moving = {joint for leg in chosen for joint in leg}
    _lock([joint for joint in joints if joint.kind != "fixed" and joint not in moving], lock, notes)
    return Skeleton(
        Part.merged(root, moving),
        [[(joint, Part.merged(joint.child, moving)) for joint in leg] for leg in chosen],
    )


def _moved(shape: Shape, pose: Array) -> Shape:
    return replace(shape, pose=pose @ shape.pose)


def _lock(joints: list[Joint], asked: Mapping[str, float], notes: list[str]) -> None:
    """Move each joint's frame to where it is locked."""
    names = [joint.name for joint in joints if joint.kind not in ("floating", "planar", "ball")]
    with located("lock"):
        chosen = spelled_out("joint outside the legs", asked, names)
    at_zero = []
    elsewhere = []
    for joint in joints:
        amount = chosen.get(joint.name, joint.home or 0.0)
        unit = "m" if joint.kind == "prismatic" else "rad"
        lower, upper = joint.limits or (-np.inf, np.inf)
        if joint.name in chosen and not lower <= amount <= upper:
            raise InputError(
                f"lock: {joint.name}: got {amount:g}; expected {lower:g} to {upper:g} {unit}"
            )
        if amount:
            joint.pose = joint.pose @ joint.motion(amount)
            elsewhere.append(f"{joint.name} at {amount:.4g} {unit}")
        else:
            at_zero.append(joint.name)
    for how, listed in (("Locked at 0", at_zero), ("Locked", elsewhere)):
        if listed:
            notes.append(f"{how}, as they are no leg's three joints: {', '.join(listed)}.")


def _longest_chain(first: Joint, turning: Collection[Joint]) -> list[Joint]:
    """Return the most joints in series from `first`. A rotor beside a knee lies nearer the hip."""
    chains = [([first], 0.0)]
    for chain, length in chains:
        for joint, pose in Part.merged(chain[-1].child, turning).joints:
            chains.append(([*chain, joint], length + float(np.linalg.norm(pose[:3, 3]))))
    return max(chains, key=lambda entry: (len(entry[0]), entry[1]))[0]


def _four_alike(
    legs: list[list[Joint]], limbs: list[list[Joint]], origins: dict[Link, Array]
) -> tuple[list[Joint], ...]:
    """Return the four chains that are most alike in length. The rest must be unlike them."""

    def lengths(chains: Collection[list[Joint]]) -> Array:
        pivots = np.array([[origins[joint.child] for joint in chain] for chain in chains])
        return np.linalg.norm(np.diff(pivots, axis=1), axis=2)

    def unlikeness(chains: Collection[list[Joint]]) -> float:
        return float(np.ptp(lengths(chains), axis=0).sum())

    best = min(itertools.combinations(legs, 4), key=unlikeness)
    alike = unlikeness(best) + 0.01 * lengths(best).max()
    if sum(unlikeness([*best, leg]) <= alike for leg in legs) > 5:  # a fifth may be an arm
        raise InputError(_no_quadruped(limbs))
    return best


def _no_quadruped(limbs: list[list[Joint]]) -> str:
    found = ", ".join(f"{len(limb)} from {quoted(limb[0].name)}" for limb in limbs[:_MAX_CHAINS])
    legs = sum(len(limb) in (3, _WITH_A_WHEEL) for limb in limbs)
    advice = ". Make a spine or a toe `fixed`" if any(len(c) > 3 for c in limbs) else ""
    return (
        f"has {legs} legs of three revolute joints; expected a quadruped, with 4. "
        f"Revolute joints in series from the trunk: {found or 'none'}{advice}"
    )
