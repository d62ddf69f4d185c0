"""The joint controller and the low-level messages of Unitree's ROS packages and SDK."""

import math
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cheetah.control.joints.impedance import JointCommand
from cheetah.control.joints.limits import JointLimits
from cheetah.files.errors import InputError
from cheetah.jit import Array

__all__ = ["BRAKE", "PMSM", "POS_STOP", "UNITREE_SIGNS", "VEL_STOP", "low_cmd_image"]

BRAKE = 0x00
PMSM = 0x0A
POS_STOP = 2.146e9  # as q, it switches the stiffness off
VEL_STOP = 16000.0  # as dq, it switches the damping off
UNITREE_SIGNS = np.tile([1.0, -1.0, -1.0], 4)  # times its angles, rates and torques gives ours

_BRAKE_DAMPING = 20.0  # [N·m·s/rad]
_STOP_TOLERANCE = 1e-5
_RATE_MEMORY = 0.35  # of the velocity filter
_MOTOR_SLOTS = 20
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass
class MotorCmd:
    """A command for one joint or, with arrays, for several. The names are Unitree's."""

    mode: ArrayLike = BRAKE
    q: ArrayLike = 0.0  # [rad]
    dq: ArrayLike = 0.0  # [rad/s]
    tau: ArrayLike = 0.0  # [N·m]
    Kp: ArrayLike = 0.0  # [N·m/rad]
    Kd: ArrayLike = 0.0  # [N·m·s/rad]


@dataclass
class MotorState:
    """What the controller reports."""

    q: Array  # [rad]
    dq: Array  # [rad/s] filtered
    tauEst: Array  # [N·m] the torque that it asks for  # noqa: N815
    mode: ArrayLike = BRAKE  # in force


class UnitreeJointController:
    """Turns MotorCmd into torque, for joints that start at rest at the angles q, braking.

    Where Unitree's drives on with its last set-points, this one brakes: for an unknown mode, for a
    value that is not finite or a negative gain, and `timeout` seconds after the last command.
    """

    def __init__(self, limits: JointLimits, q: ArrayLike, timeout: float = 0.1) -> None:
        self.limits = limits
        self.timeout = timeout
        angles = np.array(q, float)
        self.state = MotorState(angles, np.zeros_like(angles), np.zeros_like(angles))
        self.command(MotorCmd())

    def command(self, cmd: MotorCmd) -> None:
        """Take a command. `set_points` then has it as an impedance law."""
        values = np.array(np.broadcast_arrays(cmd.q, cmd.dq, cmd.tau, cmd.Kp, cmd.Kd), float)
        sound = np.isfinite(values).all(axis=0) & (values[3:] >= 0).all(axis=0)
        servo = np.equal(cmd.mode, PMSM) & sound
        q, dq, tau, kp, kd = (np.where(servo, each, 0.0) for each in values)
        kp = np.where(np.abs(q - POS_STOP) < _STOP_TOLERANCE, 0.0, kp)
        kd = np.where(np.abs(dq - VEL_STOP) < _STOP_TOLERANCE, 0.0, kd)
        kd = np.where(servo, kd, _BRAKE_DAMPING)
        self.set_points = self.limits.clip(JointCommand(q, dq, kp, kd, tau))
        self._mode = np.where(servo, PMSM, BRAKE)
        self._age = 0.0

    def update(self, q: ArrayLike, dt: float) -> Array:
        """Return the torque [N·m] for the angles q, measured dt seconds after the last ones."""
        if not 0 < dt < math.inf:
            raise InputError(f"dt: got {dt}; expected a time above 0 (s)")
        angles = np.array(q, float)
        last = self.state
        if not np.isfinite(angles).all():
            raise InputError(f"q: got {angles.tolist()}; expected finite numbers")
        if self._age >= self.timeout - 1e-9:
            self.command(MotorCmd())
        self._age += dt
        dq = _RATE_MEMORY * last.dq + (1 - _RATE_MEMORY) * (angles - last.q) / dt
        limit = self.limits.torque
        torque = np.clip(self.set_points.torque_at(angles, dq), -limit, limit)
        self.state = MotorState(angles, dq, torque, self._mode)
        return torque


def low_cmd_image(motors: Sequence[MotorCmd]) -> bytes:
    """Return a Go2's LowCmd as it lies in memory: 812 bytes, of which the last four are its CRC."""
    if len(motors) > _MOTOR_SLOTS:
        raise InputError(f"got {len(motors)} motors; a LowCmd has room for {_MOTOR_SLOTS}")
    slots = [struct.pack("<B3x5f12x", m.mode, m.q, m.dq, m.tau, m.Kp, m.Kd) for m in motors]
    body = (b"\xfe\xef\xff".ljust(24, b"\0") + b"".join(slots)).ljust(808, b"\0")
    # The CRC is zlib's, but on words taken from their highest bit, and with no final inversion.
    mirrored = np.frombuffer(body, "<u4").astype(">u4").tobytes().translate(_REVERSED_BITS)
    return body + (zlib.crc32(mirrored) ^ 0xFFFFFFFF).to_bytes(4, "big").translate(_REVERSED_BITS)
