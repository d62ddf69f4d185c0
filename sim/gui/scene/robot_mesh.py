"""Figure: a robot's links as triangles: its visuals, or a likeness from its lengths and axes."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from robot.process.messages import Message
from sim.gui.colors import BLUE, ORANGE, rgba
from sim.gui.scene import solids
from sim.gui.scene.looks import TRIANGLES, Looks
from sim.gui.scene.solids import Array, Vertices, placed

_SHELL = rgba("#4b5868")
_DARK = rgba("#252c35")
_METAL = rgba("#c3cad3")
_TRIM = rgba(ORANGE)
_SOLID = rgba(BLUE)
_OUTLINE = rgba(BLUE, 0.25)
_SMALLEST_FOOT = 0.01  # of a leg's length, so that a point can be seen


@dataclass
class Pose:
    """A robot at some joint angles, in the trunk's frame."""

    frames: Array  # (13, 4, 4) of the trunk and the links
    feet: Array  # [m] (4, 3)
    com: Array  # [m]


class Figure:
    """Has its own forward kinematics, so that the window never waits for the compiler."""

    def __init__(self, robot: Message) -> None:
        self.size = robot["leg_length"]  # [m] the measure of everything drawn about it
        self._robot = {name: np.array(value) for name, value in robot.items() if name != "visuals"}
        legs = [self._make_link(leg, joint) for leg in range(4) for joint in range(3)]
        self.levels = [[self._make_trunk(), *legs]] * len(TRIANGLES)  # [level of detail][link]
        self.looks: Looks | None = None
        self.has_visuals = False
        self.trunk_reach = 0.0  # [m] of the trunk's visuals, such as an arm, from its origin

    def dress(self, looks: Looks) -> None:
        """Draw it with its visuals. A link whose mesh is lacking keeps its likeness too."""
        self.looks = looks
        self.has_visuals = not all(looks.lacking)
        self.trunk_reach = 1.05 * np.linalg.norm(looks.levels[-1][0][:, :3], axis=1).max(initial=0)
        self.levels = [
            [
                np.concatenate([visuals, likeness]) if lacks else visuals
                for visuals, likeness, lacks in zip(
                    level, self.levels[0], looks.lacking, strict=True
                )
            ]
            for level in looks.levels
        ]

    @functools.cached_property
    def collision_shapes(self) -> list[Vertices]:
        """The shapes of each link. The box that meets the terrain is translucent, and last."""
        robot = self._robot
        corners = robot["trunk_corners"]
        count = robot["trunk_boxes"]
        centers = robot["trunk_box_center"][:count]
        boxes = placed(
            solids.cube(), np.eye(3), centers, _SOLID, 2 * robot["trunk_box_half"][:count]
        )
        size = 1.002 * np.ptp(corners, axis=0)  # so that two faces in one place do not flicker
        outline = placed(solids.cube(), np.eye(3), corners.mean(axis=0), _OUTLINE, size)
        links = [np.concatenate([boxes, outline])]
        for leg, foot in enumerate(robot["foot_offset"]):
            radius = max(robot["foot_radius"][leg], _SMALLEST_FOOT * self.size)
            ball = placed(solids.sphere(20), np.eye(3), foot, _TRIM, radius)
            thigh = _rod(robot["offset"][leg, 2, 0], robot["thigh_radius"][leg])
            shin = _rod(foot, robot["shin_radius"][leg])
            links += [solids.NOTHING, thigh, np.concatenate([shin, ball])]
        return links

    def solid(self, q: ArrayLike, level: int) -> Vertices:
        """Return all its triangles in the trunk's frame, at the joint angles q, (4, 3)."""
        parts = [link.copy() for link in self.levels[level]]
        for part, frame in zip(parts, self.pose(q).frames, strict=True):
            part[:, :3] = part[:, :3] @ frame[:3, :3].T + frame[:3, 3]
            part[:, 3:6] = part[:, 3:6] @ frame[:3, :3].T
        return np.concatenate(parts)

    def pose(self, q: ArrayLike) -> Pose:
        """Return it at the joint angles q, (4, 3)."""
        robot = self._robot
        # Indexed [leg, joint, link or rotor], as in Multibody. Both hang from the link before.
        turns = solids.rotations_about(robot["axis"], robot["ratio"] * np.expand_dims(q, 2))
        origins = robot["offset"].copy()
        for j in (1, 2):
            origins[:, j] = origins[:, j - 1, :1] + np.matvec(turns[:, j - 1, :1], origins[:, j])
            turns[:, j] = turns[:, j - 1, :1] @ turns[:, j]
        R = turns[:, :, 0]
        pivots = origins[:, :, 0]
        frames = np.tile(np.eye(4), (13, 1, 1))
        frames[1:, :3, :3] = R.reshape(12, 3, 3)
        frames[1:, :3, 3] = pivots.reshape(12, 3)
        centers = origins + np.matvec(turns, robot["com"])
        moment = np.tensordot(robot["mass"], centers, 3) + robot["trunk_mass"] * robot["trunk_com"]
        return Pose(
            frames,
            pivots[:, 2] + np.matvec(R[:, 2], robot["foot_offset"]),
            moment / (robot["mass"].sum() + robot["trunk_mass"]),
        )

    def _make_trunk(self) -> Vertices:
        corners = self._robot["trunk_corners"]
        hips = self._robot["offset"][:, 0, 0]
        center, (length, width, height) = corners.mean(axis=0), np.ptp(corners, axis=0)
        waist = max(np.ptp(hips[:, 0]) - 0.5 * self.size, 0.3 * length)
        girth = max(width, np.ptp(hips[:, 1]) + 0.2 * self.size)
        nose = length / 2 + 0.1 * self.size
        blocks = [
            ((2 * nose, 0.9 * width, 0.92 * height), (0, 0, 0), 0.2, _DARK),
            ((waist, girth, 1.04 * height), (0, 0, 0), 0.22, _SHELL),
            ((0.8 * length, 0.55 * width, 0.2 * height), (0, 0, 0.47 * height), 0.08, _TRIM),
            ((0.1 * height, 0.55 * width, 0.2 * height), (nose, 0, 0.1 * height), 0.05, _TRIM),
        ]
        return np.concatenate(
            [
                placed(solids.rounded_box(size, bevel * height), np.eye(3), center + at, color)
                for size, at, bevel, color in blocks
            ]
        )

    def _make_link(self, leg: int, joint: int) -> Vertices:
        """Return a link in its own frame, with the motor or the foot that it carries."""
        robot = self._robot
        s = self.size
        axis = robot["axis"][leg, joint, 0]
        origin = np.zeros(3)
        end = robot["offset"][leg, joint + 1, 0] if joint < 2 else robot["foot_offset"][leg]
        if joint == 0:
            following = robot["axis"][leg, 1, 0]
            outward = following * (np.sign(following @ end) or 1)
            inward = -axis * (np.sign(axis @ robot["offset"][leg, 0, 0]) or 1)
            parts = [
                _drum(0.1 * s * inward, 0.14 * s * inward, 0.105 * s, _METAL),
                _drum(-0.05 * s * outward, end - 0.03 * s * outward, 0.108 * s, _DARK),
            ]
        elif joint == 1:
            parts = [
                _drum(-0.03 * s * axis, 0.03 * s * axis, 0.112 * s, _METAL),
                _drum(-0.052 * s * axis, 0.052 * s * axis, 0.05 * s, _TRIM, 12),
                _limb(origin, end, axis, 0.15 * s, 0.085 * s, 0.085 * s, _SHELL),
                _drum(end - 0.047 * s * axis, end + 0.047 * s * axis, 0.046 * s, _METAL, 12),
            ]
        else:
            radius = max(robot["foot_radius"][leg], 0.04 * s)
            # A smaller foot is drawn at this size too, with its sole where the true one's is.
            ball = end - solids.unit(end) * (radius - robot["foot_radius"][leg])
            parts = [
                _limb(origin, ball, axis, 0.065 * s, 0.04 * s, 0.045 * s, _METAL),
                placed(solids.sphere(10), np.eye(3), ball, _DARK, radius),
            ]
        return np.concatenate(parts)


def _rod(end: Array, radius: float) -> Vertices:
    rod = solids.capsule(radius, float(np.linalg.norm(end)), 16)
    return placed(rod, solids.frames_along(end), end / 2, _SOLID)


def _drum(start: Array, end: Array, radius: float, color: ArrayLike, sides: int = 20) -> Vertices:
    scale = (radius, radius, float(np.linalg.norm(end - start)))
    return placed(solids.cylinder(sides), solids.frames_along(end - start), start, color, scale)


def _limb(
    start: Array,
    end: Array,
    axis: Array,
    wide: float,
    narrow: float,
    thick: float,
    color: ArrayLike,
) -> Vertices:
    """Return a bar that tapers from `wide` to `narrow`, and is `thick` along a joint's axis."""
    length = max(float(np.linalg.norm(end - start)), 1e-3)
    z = solids.unit(end - start)
    x = solids.unit(np.cross(axis, z))
    bar = solids.rounded_box((wide, thick, length), 0.3 * thick, 2)
    bar[:, 0] *= np.interp(bar[:, 2], (-length / 2, length / 2), (1, narrow / wide))
    return placed(bar, np.column_stack([x, np.cross(z, x), z]), (start + end) / 2, color)
