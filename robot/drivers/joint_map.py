"""JointMap: between joint and motor coordinates, and the last check of a command."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cheetah.files.errors import InputError
from robot.drivers.base import NEVER, Array, MotorDriver, MotorReadings
from robot.drivers.joint_table import (
    POSITION,
    TEMPERATURE,
    TIME,
    TORQUE,
    VELOCITY,
    JointTable,
    convert_readings,
    convert_targets,
    fit_targets,
)
from robot.rig.format import JointWiring

__all__ = ["JointMap"]


class Ranges(NamedTuple):
    """The most that a motor's command can say, in motor coordinates."""

    position: float  # ± [rad]
    velocity: float  # ± [rad/s]
    kp: float  # [N·m/rad]
    kd: float  # [N·m·s/rad]
    torque: float  # ± [N·m]


class JointMap:
    """Converts between the joint and the motor coordinates of one bus.

    Targets have shape (5, joints): q_des [rad], qd_des [rad/s], kp [N·m/rad], kd [N·m·s/rad] and
    tau_ff [N·m].

    Args:
        joints: The wiring of each joint, by name.
        ranges: For each joint, the most that its motor's command can say.
        precision: The floating-point type of the arithmetic.
    """

    def __init__(
        self,
        joints: Mapping[str, JointWiring],
        ranges: Sequence[Ranges],
        precision: type = np.float64,
    ) -> None:
        """`precision` is that of the constants, and of every step of the arithmetic."""
        self.names = list(joints)
        each = joints.values()
        scale = np.array([joint.sign * joint.belt for joint in each])
        offset = np.array([joint.offset for joint in each])
        gain = np.array([joint.gain_scale or joint.belt**2 for joint in each])
        one = np.ones_like(scale)
        divisor = np.array([scale, scale, one, one, one])
        factor = np.array([one, one, gain, gain, scale])
        ends = np.array(ranges, float).T * np.array([[-1, -1, 0, 0, -1], [1] * 5])[..., None]
        ends[:, 0] -= offset
        self.neutral = np.zeros_like(divisor)
        self._precision = precision

        count = len(joints)
        table = self._table = JointTable()
        table.count = count
        table.single = precision is np.float32
        table.scale[:count] = scale.astype(precision)
        table.offset[:count] = offset.astype(precision)
        table.gain[:count] = gain.astype(precision)
        table.low[:, :count], table.high[:, :count] = np.sort(ends * divisor / factor, axis=0)
        self._targets = table.targets[:, :count]
        self._motor_targets = table.motor_targets[:, :count]
        self._motor_readings = table.motor_readings[:, :count]
        self._readings = table.readings[:, :count]

    def checked(self, targets: Array) -> tuple[Array, str]:
        """Return targets that the motors can take, and the reason if they are only damping.

        Gains and torques are cut to their ranges. What is cut from a velocity goes into the torque.
        """
        fault = self._fit(targets)
        return self._targets.copy(), fault

    def to_motor(self, targets: Array) -> Array:
        """Return checked targets in motor coordinates."""
        self._targets[:] = targets
        convert_targets(self._table)
        return self._motor_targets.astype(self._precision)

    def to_joint(self, position: Array, velocity: Array) -> tuple[Array, Array]:
        """Return q [rad] and qd [rad/s], given the motors' own."""
        self._motor_readings[POSITION] = position
        self._motor_readings[VELOCITY] = velocity
        convert_readings(self._table)
        return self._readings[POSITION].copy(), self._readings[VELOCITY].copy()

    def to_joint_torque(self, torque: Array) -> Array:
        """Return the joints' torques [N·m], given the motors' own."""
        self._motor_readings[TORQUE] = torque
        convert_readings(self._table)
        return self._readings[TORQUE].copy()

    def _fit(self, targets: Array) -> str:
        self._targets[...] = targets
        if (refused := fit_targets(self._table)) < 0:
            return ""
        return f"{self.names[refused]}: the command is not finite, or beyond the motor's range"


class BusJoints(JointMap):
    """A JointMap whose driver works in its arrays, so that a step makes few calls and copies."""

    def __init__(
        self,
        joints: Mapping[str, JointWiring],
        ranges: Sequence[Ranges],
        precision: type = np.float64,
    ) -> None:
        super().__init__(joints, ranges, precision)
        self.table = self._table
        self.targets = self._targets  # (5, joints) as `fit` has left them
        self.motor_targets = self._motor_targets
        self.motor_readings = self._motor_readings  # (5, joints) which the driver keeps up to date
        for rows in (self.motor_readings, self._readings):
            rows[TIME] = NEVER
            rows[TEMPERATURE] = np.nan
        time, q, qd, temperature, self._torque = self._readings
        self._views = MotorReadings(time, q, qd, temperature)

    # Fills `targets` and `motor_targets`. It returns the reason if they are only damping.
    fit = JointMap._fit

    def read(self, fault: str) -> tuple[MotorReadings, Array]:
        """Return `motor_readings` in joint coordinates, and the torques [N·m], both as views."""
        convert_readings(self._table)
        return self._views._replace(fault=fault) if fault else self._views, self._torque


class TableDriver(MotorDriver):
    """A driver on BusJoints, with which the watchdog shares arrays rather than copy them.

    It neither keeps nor changes `commands`, and each step renews the arrays of `readings` in place.
    """

    _map: BusJoints

    @property
    def table(self) -> JointTable:
        """What it last sent and read."""
        return self._map.table


def check_ids(joints: Mapping[str, JointWiring], highest: int, meaning: str) -> None:
    """Raise InputError for an ID above `highest`."""
    for name, joint in joints.items():
        if joint.id > highest:
            raise InputError(
                f"joints.{name}.id: got {joint.id}; expected 1 to {highest}: {meaning}"
            )
