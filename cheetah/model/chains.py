"""The legs' geometry in plain NumPy, for many poses at once and without the compiler."""

from typing import NamedTuple

import numpy as np

from cheetah.jit import Array
from cheetah.model.multibody import LINK, Multibody


class ChainPose(NamedTuple):
    """The legs at some joint angles, in the trunk frame."""

    points: Array  # [m] (..., 4, 4, 3): each leg's three pivots, and its foot
    axes: Array  # (..., 4, 3, 3)
    rotations: Array  # (..., 4, 3, 3, 3): each link's turn from where it is at q = 0

    @property
    def feet(self) -> Array:
        """The feet [m], (..., 4, 3)."""
        return self.points[..., 3, :]

    @property
    def jacobians(self) -> Array:
        """∂foot/∂q, (..., 4, 3, 3)."""
        levers = self.points[..., 3:, :] - self.points[..., :3, :]
        return np.cross(self.axes, levers).swapaxes(-1, -2)


class Chains(NamedTuple):
    """Four legs at q = 0, in the trunk's axes."""

    offsets: Array  # [m] (4, 4, 3): from the origin to each pivot in turn, and on to the foot
    axes: Array  # (4, 3, 3)

    @classmethod
    def of(cls, bodies: Multibody) -> "Chains":
        """Return a robot's legs."""
        offsets = np.concatenate([bodies.offset[:, :, LINK], bodies.foot_offset[:, None]], axis=1)
        return cls(offsets, bodies.axis[:, :, LINK])

    def pose(self, q: Array) -> ChainPose:
        """Return the legs at joint angles (..., 4, 3)."""
        K = np.cross(np.eye(3), self.axes[..., None, :])  # Rodrigues' formula
        angle = q[..., None, None]
        R = np.eye(3) + np.sin(angle) * K + (1 - np.cos(angle)) * (K @ K)
        for j in (1, 2):
            R[..., j, :, :] = R[..., j - 1, :, :] @ R[..., j, :, :]
        points = np.zeros((*q.shape[:-1], 4, 3))
        points[..., 1:, :] = np.matvec(R, self.offsets[:, 1:]).cumsum(axis=-2)
        return ChainPose(points + self.offsets[:, :1], np.matvec(R, self.axes), R)

    @property
    def lengths(self) -> Array:
        """From hip to foot with a straight knee [m], (4,)."""
        thighs, shanks = self._across_the_knee()
        lengths: Array = np.linalg.norm(thighs, axis=1) + np.linalg.norm(shanks, axis=1)
        return lengths

    def straight_knees(self, near: Array) -> Array:
        """Return the angles [rad] of straight knees that are within half a turn of `near`, (4,)."""
        thighs, shanks = self._across_the_knee()
        sines = np.sum(np.cross(shanks, thighs) * self.axes[:, 2], axis=1)
        angles = np.arctan2(sines, np.sum(shanks * thighs, axis=1))
        straight: Array = angles + 2 * np.pi * np.round((near - angles) / (2 * np.pi))
        return straight

    def spans(self, bends: Array) -> Array:
        """Return the distance [m] from hip to foot with knees bent by `bends` [rad], (4,)."""
        thigh, shank = np.linalg.norm(self._across_the_knee(), axis=2)
        spans: Array = np.sqrt((thigh + shank) ** 2 - 2 * thigh * shank * (1 - np.cos(bends)))
        return spans

    def _across_the_knee(self) -> tuple[Array, Array]:
        knee = self.axes[:, 2]
        return np.cross(knee, self.offsets[:, 2]), np.cross(knee, self.offsets[:, 3])


def turn_toward(axes: Array, vectors: Array, toward: Array) -> Array:
    """Return the angle about each axis that points its vector most nearly `toward`, (4,)."""
    across = np.cross(axes, vectors)
    aim = np.cross(axes, toward)
    return np.arctan2(np.sum(axes * np.cross(across, aim), axis=1), np.sum(across * aim, axis=1))
