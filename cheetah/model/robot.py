"""A loaded robot: its description, and what follows from it."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from cheetah.files.errors import InputError, choose, located
from cheetah.jit import Array
from cheetah.math import GRAVITY
from cheetah.math.arrays import checked, checked_batch
from cheetah.model.chains import Chains
from cheetah.model.denavit_hartenberg import DhTable, dh_table
from cheetah.model.description import JOINT_KINDS, LEG_NAMES, Description
from cheetah.model.inverse_kinematics import inverse_kinematics
from cheetah.model.kinematics import LegFrames, forward_kinematics
from cheetah.model.multibody import LINK, Multibody, build_multibody


class Robot:
    """A quadruped: its description, constants and leg kinematics. `load_robot` makes one.

    Arrays of shape (4, 3) hold legs FR, FL, HR, HL, with ab/ad, hip and knee, or x, y and z.

    Attributes:
        name: Its name, such as "mini-cheetah".
        description: The content of its file.
        path: That file, or None.
        notes: What had to be guessed or locked in that file.
        parameters: The defaults of parameters that its file sets.
        legs: The four legs' descriptions.
        bodies: Masses, inertias, geometry and limits, as a Multibody.
        mass: The total, rotors included [kg].
        weight: mass × g [N].
        stand_height: The nominal height h of the trunk's origin above the ground [m].
        height_range: The least and the most that `body_height` can be [m].
        leg_length: From hip to foot, with the knee as straight as it can be [m].
        time_scale: √(h / g) [s]. Default durations are in proportion to it.
        speed_scale: √(g h) [m/s], the speed at a Froude number of 1.
        hip_positions: The ab/ad pivots in the trunk frame [m], (4, 3).
        torque_limits: The boards' limits [N·m], (4, 3).
        working_torques: Those limits, capped at weight × leg_length [N·m], (4, 3). Default gains
            are in proportion to them.
        rest_pose: The joint angles when it lies on its belly [rad], (4, 3).
        joint_names: The 12 names, leg by leg.
        joint_signs: ±1, (12,). Times the URDF's angles, they give ours.
        straight_knee: The angle at which each knee is straight [rad], (4,).
        knee_direction: +1 where a knee bends to angles above that, and otherwise −1, (4,).
        knee_bends: The least and the most that each knee can bend [rad], (2, 4).
    """

    def __init__(
        self, description: Description, path: Path | None = None, notes: Sequence[str] = ()
    ) -> None:
        self.description = description
        self.path = path
        self.notes = notes
        self.name = description.name
        self.parameters = description.parameters
        self.stand_height = description.stand_height
        self.legs = description.legs.in_order()
        self.bodies: Multibody = build_multibody(description)
        self.mass = float(self.bodies.trunk_mass + self.bodies.mass.sum())
        self.weight = self.mass * GRAVITY
        self.hip_positions = self.bodies.offset[:, 0, LINK]
        self.torque_limits = self.bodies.torque_limit
        self.rest_pose = np.array([leg.rest for leg in self.legs])
        self.joint_signs = np.array([joint.sign for leg in self.legs for joint in leg.joints])
        self.joint_names = [
            joint.name or f"{leg_name}_{kind}"
            for leg_name, leg in zip(LEG_NAMES, self.legs, strict=True)
            for kind, joint in zip(JOINT_KINDS, leg.joints, strict=True)
        ]
        self._stand_seed = np.array([leg.stand for leg in self.legs])

        self.chains = Chains.of(self.bodies)
        bodies = self.bodies
        knees = self._stand_seed[:, 2]
        self.straight_knee = self.chains.straight_knees(knees)
        self.knee_direction = np.sign(knees - self.straight_knee)
        stops = np.stack([bodies.q_min[:, 2], bodies.q_max[:, 2]]) - self.straight_knee
        self.knee_bends = np.sort(self.knee_direction * stops, axis=0).clip(0.0, math.pi)
        longest, shortest = self.chains.spans(self.knee_bends)
        self.leg_length = float(longest.min())
        hips = self.chains.pose(self._stand_seed).points[:, 1, 2] - bodies.foot_radius
        lowest = max(0.4 * self.stand_height, float((shortest - hips).max()))
        tallest = max(0.95 * self.leg_length - float(hips.max()), self.stand_height)
        self.height_range = min(round(lowest, 2), self.stand_height), math.ceil(100 * tallest) / 100
        # Many a URDF's limit is 1000, to mean none.
        self.working_torques = np.minimum(self.torque_limits, self.weight * self.leg_length)
        self.time_scale = math.sqrt(self.stand_height / GRAVITY)
        self.speed_scale = self.stand_height / self.time_scale

    def foot_positions(self, q: ArrayLike) -> Array:
        """Return the feet's positions in the trunk frame [m], (..., 4, 3).

        Args:
            q: Joint angles [rad], (..., 4, 3) or (..., 12).
        """
        return self.chains.pose(checked_batch("q", q, (4, 3))).feet

    def leg_jacobians(self, q: ArrayLike) -> Array:
        """Return ∂foot/∂q of each leg in trunk axes [m/rad], (..., 4, 3, 3).

        Args:
            q: Joint angles [rad], (..., 4, 3) or (..., 12).
        """
        return self.chains.pose(checked_batch("q", q, (4, 3))).jacobians

    def dh_table(self, leg: int | str) -> DhTable:
        """Return the Denavit–Hartenberg table of a leg, given as "FR" or as 0."""
        name = LEG_NAMES[int(leg)] if leg in range(4) else choose("leg", leg, LEG_NAMES)
        return dh_table(self.chains, LEG_NAMES.index(name))

    def frames(self, q: ArrayLike) -> LegFrames:
        """Return the pose of every link in the trunk frame, at the joint angles q [rad], (4, 3)."""
        frames = LegFrames()
        frames.q = checked("q", q, (4, 3))
        forward_kinematics(self.bodies, frames)
        return frames

    def nearest_pose(self, feet: ArrayLike) -> tuple[Array, Array]:
        """Solve the inverse kinematics, as nearly as the legs can reach.

        Args:
            feet: Positions in the trunk frame [m], (4, 3).

        Returns:
            The joint angles [rad], (4, 3), and each foot's distance from its target [m], (4,).
        """
        return inverse_kinematics(self.bodies, checked("feet", feet, (4, 3)), self._stand_seed)

    def inverse_kinematics(self, feet: ArrayLike) -> Array:
        """Return the joint angles [rad], (4, 3), with the knees bent as in a stance.

        Args:
            feet: Positions in the trunk frame [m], (4, 3).

        Raises:
            InputError: A foot is out of reach.
        """
        targets = checked("feet", feet, (4, 3))
        q, miss = self.nearest_pose(targets)
        if miss[leg := int(miss.argmax())] > 1e-6:
            target = targets[leg].round(3).tolist()
            raise InputError(f"{target} is {miss[leg]:.3g} m out of reach of leg {LEG_NAMES[leg]}")
        return q

    @functools.cached_property
    def stance_feet(self) -> Array:
        """The feet of the nominal stance in the trunk frame [m], (4, 3)."""
        feet = self.foot_positions(self._stand_seed)
        feet[:, 2] = self.bodies.foot_radius - self.stand_height
        return feet

    @functools.cached_property
    def stand_pose(self) -> Array:
        """The joint angles of the nominal stance [rad], (4, 3)."""
        with located(f"{self.path or self.name}: stand_height {self.stand_height}"):
            return self.inverse_kinematics(self.stance_feet)


def load_robot(name: str | Path, folder: Path = Path()) -> Robot:
    """Return a robot, by its name or from its file.

    Args:
        name: A shipped robot, such as "mini-cheetah", or a YAML, URDF, xacro or MJCF file.
            A xacro file is a program, which this runs.
        folder: What a relative path starts from.

    Raises:
        InputError: There is no such robot, or its file is not valid.
    """
    from cheetah.model.importing.source import find_robot, read_robot  # no part of any kernel

    path = find_robot(name, folder)
    imported = read_robot(path)
    return Robot(imported.description, path.resolve(), imported.notes)
