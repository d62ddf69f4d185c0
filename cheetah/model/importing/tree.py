"""A file's links and joints, as numbers. A pose is a 4×4 matrix, from a frame to its parent."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from cheetah.jit import Array
from cheetah.model.transforms import transform

MAX_LINKS = 2000


@dataclass(frozen=True)
class Shape:
    """A sphere, box, cylinder or capsule, by the box around it; or a mesh."""

    kind: str
    pose: Array
    size: Array  # [m] (3,); a mesh's scale
    file: Path | None = None  # of a mesh
    texture: Path | None = None
    color: Array | None = None  # (3,) from 0 to 1
    own_colors: bool = True  # those in a mesh's file come before `color`
    hull: Array | None = None  # [m] (n, 3) the corners of the mesh that it was fitted to

    def reach(self, directions: Array) -> Array:
        """Return how far [m] it extends along unit vectors (n, 3) of its parent, (n,)."""
        own = directions @ self.pose[:3, :3]
        radius, _, half = self.size / 2
        if self.hull is not None:
            beyond = (own @ self.hull.T).max(axis=1)
        elif self.kind == "box":
            beyond = np.abs(own) @ self.size / 2
        elif self.kind == "cylinder":
            beyond = radius * np.hypot(own[:, 0], own[:, 1]) + half * np.abs(own[:, 2])
        else:
            beyond = radius + (half - radius) * np.abs(own[:, 2])
        return directions @ self.pose[:3, 3] + beyond


@dataclass(eq=False)
class Link:
    """A link, in its own frame."""

    name: str
    mass: float = 0.0  # [kg]
    com: Array = field(default_factory=lambda: np.zeros(3))  # [m]
    inertia: Array = field(default_factory=lambda: np.zeros((3, 3)))  # [kg·m²] about `com`
    shapes: list[Shape] = field(default_factory=list)  # that it collides with
    visuals: list[Shape] = field(default_factory=list)  # that it is drawn with
    joints: list["Joint"] = field(default_factory=list)  # to its children

    def descendants(self) -> list["Link"]:
        """Return it and all that hangs from it, parents first."""
        links = [self]
        for link in links:
            links += [joint.child for joint in link.joints]
        return links


@dataclass(eq=False)
class Joint:
    """A joint. What the file leaves out, or leaves at an exporter's zero, is None."""

    name: str
    kind: str  # as a URDF has them, or "ball"
    child: Link
    pose: Array
    axis: Array = field(default_factory=lambda: np.array([1.0, 0.0, 0.0]))
    limits: tuple[float, float] | None = None  # [rad], or [m] if it slides
    effort: float | None = None  # [N·m]
    velocity: float | None = None  # [rad/s]
    damping: float = 0.0  # [N·m·s/rad]
    friction: float = 0.0  # [N·m]
    armature: float = 0.0  # [kg·m²]
    mimics: bool = False
    home: float | None = None  # [rad] in the keyframe that the robot stands in
    rest: float | None = None  # [rad] in the keyframe that it lies in

    @property
    def turns(self) -> bool:
        """Whether it is a revolute joint that moves by itself."""
        return self.kind in ("revolute", "continuous") and not self.mimics

    def motion(self, amount: float) -> Array:
        """Return the child's pose in the joint's frame, at an angle [rad] or a travel [m]."""
        if self.kind == "prismatic":
            return transform(amount * self.axis)
        from scipy.spatial.transform import Rotation  # a robot's station would pay for the import

        return transform(rotation=Rotation.from_rotvec(amount * self.axis).as_matrix())


@dataclass
class Tree:
    """What a file says of its robot."""

    name: str
    root: Link
    ignored: list[str]  # the kinds of thing that the file has, and a description does not
