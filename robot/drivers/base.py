"""What every driver is. A driver reads no clock in `step`, so that it also runs in lock step."""

import collections
import errno
import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cheetah.files.schema import FileModel, validate
from robot.process.messages import LinkError
from robot.rig.format import Device, JointWiring

__all__ = [
    "DeviceError",
    "ImuDriver",
    "ImuSample",
    "MotorCommands",
    "MotorDriver",
    "MotorReadings",
    "RadioDriver",
    "RadioFrame",
]

Array: TypeAlias = NDArray[Any]  # that of cheetah.jit would load the compiler

NEVER = -math.inf  # the time of a sample that has not come
_MOST_NOTICES = 16


class DeviceError(LinkError):
    """A device cannot be opened, or does not answer. The message gives the remedy."""


class DeviceBusyError(DeviceError):
    """Another program holds a device, and may be driving the robot."""


def cannot_open(port: str, error: Exception, group: str) -> DeviceError:
    """Explain why a device file did not open. `group` is the one that may use such files."""
    number = getattr(error, "errno", None)
    if number in (errno.EBUSY, errno.EAGAIN):
        return DeviceBusyError(f"cannot open {port}: another program is using it. Stop that first")
    remedies: dict[int | None, str] = {
        errno.ENOENT: "Check that it is plugged in, and `port` in the rig file",
        errno.EACCES: f"Run `sudo usermod -aG {group} $USER`, and log in again",
    }
    remedy = remedies.get(number, "Check `port` and `options` in the rig file")
    return DeviceError(f"cannot open {port}: {os.strerror(number) if number else error}. {remedy}")


class Driver:
    """Talks to one device. Building one checks its options, and touches no hardware."""

    class Options(FileModel):
        """Subclass this to declare what the rig file may give under `options`."""

    def __init__(self, device: Device, port: Any = None) -> None:
        """`port` is an open one, such as an emulator's, to use in place of the device's."""
        self.device = device
        self.port = port
        self.options: Any = validate(self.Options, device.options)
        # Frames that were taken, and that were refused as corrupt:
        self.good = 0
        self.bad = 0
        self.unsent = 0  # frames that its port would not take
        self.notices = collections.deque[str](maxlen=_MOST_NOTICES)  # a bus's, for the operator

    @property
    def address(self) -> object:
        """What no two drivers of a rig may share."""
        return os.path.realpath(self.device.port)

    def open(self) -> None:
        """Open the port, unless one was given, and set the device up, or raise DeviceError."""

    def step(self, now: float) -> None:
        """Exchange what is due at `now` [s], without waiting. A lost device is only silent."""
        raise NotImplementedError(f"{type(self).__name__} must define step()")

    def close(self) -> None:
        """Close the port."""


class MotorCommands(NamedTuple):
    """What a bus is to send, in joint coordinates."""

    targets: Array  # (5, joints of the bus): q_des, qd_des, kp, kd and tau_ff
    enable: bool


class MotorReadings(NamedTuple):
    """The last valid reading of a bus, in joint coordinates. Arrays have shape (joints,)."""

    time: Array  # [s] when it arrived
    q: Array  # [rad]
    qd: Array  # [rad/s]
    temperature: Array  # [°C], NaN where the motor does not tell
    fault: str = ""  # what a motor or board reports at present, with the joint's name


class MotorDriver(Driver):
    """The base class of a driver for one bus of motors.

    Each `step` sends `commands` and renews `readings`. It follows `commands.enable` with the
    motors' own sequences, and reads while they are disabled. For a device that also has the IMU or
    the radio, derive from ImuDriver or RadioDriver as well, after this class.

    Args:
        device: The bus's entry in the rig file.
        joints: The wiring of each joint on this bus, by name, in the order of the arrays.
        period: The time between steps [s].
        port: An open port to use in place of the device's, such as an emulator's.
    """

    torque: Array | None = None  # [N·m] of each joint, if the motors measure it
    battery_voltage = 0.0  # [V], if they measure it
    # [N·m] of each joint, under a torque limit. It is for boards that add torque of their own.
    ceiling: Array | None = None
    damping: Array | None = None  # [N·m·s/rad] of each joint: what the watchdog sends in a stop
    foot_force: Array | None = None  # (4,) raw counts of the pads, if it has them
    battery_charge: float | None = None  # [%], if it is told
    # False while another controller may hold the motors. `commands.enable` then asks the driver to
    # take them over, and the controller waits.
    has_motors = True
    refusal = ""  # why it could not take them over, or has lost them

    def __init__(
        self, device: Device, joints: Mapping[str, JointWiring], period: float, port: Any = None
    ) -> None:
        """`period` is the time between steps [s]."""
        super().__init__(device, port)
        self.joints = joints
        self.period = period
        count = len(joints)
        self.commands = MotorCommands(np.zeros((5, count)), enable=False)
        self.is_enabled = False  # the motors have been through their sequence, and get `commands`
        self.readings = MotorReadings(
            np.full(count, NEVER), np.zeros(count), np.zeros(count), np.full(count, np.nan)
        )

    def damp_abandoned(self) -> None:
        """Damp motors that hold the last command of a watchdog that died. It is not yet open."""


class ImuSample(NamedTuple):
    """One reading of an IMU, in the trunk's axes. It is passed on even if it is not finite."""

    time: float = NEVER  # [s] when its oldest part arrived
    quat: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0)  # (w, x, y, z), to a world whose z is up
    omega_body: tuple[float, ...] = (0.0, 0.0, 0.0)  # [rad/s]
    accel_body: tuple[float, ...] = (0.0, 0.0, 0.0)  # [m/s²] specific force


class ImuDriver(Driver):
    """The base class of a driver for an IMU. Each `step` renews `sample`, if more has come."""

    sample = ImuSample()


class RadioFrame(NamedTuple):
    """What the receiver last heard from the transmitter."""

    time: float = NEVER  # [s] when it arrived
    channels: tuple[float, ...] = (0.0,) * 16  # each from −1 to 1
    failsafe: bool = False  # the receiver says that it has lost the transmitter


class RadioRequest(NamedTuple):
    """What the operator asks for at present."""

    run: bool  # false: off
    parameters: dict[str, int]  # control_mode, and cmpc_gait in the modes that walk
    velocity: tuple[float, float, float]  # vx, vy [m/s] and yaw rate [rad/s]
    left_stick: tuple[float, float]  # (right, up), as Operator has them
    right_stick: tuple[float, float]
    height: float  # from −1 to 1
    stop: bool = False  # a stop key has just gone down, which counts whoever is in charge


class RadioMapping:
    """What a transmitter's channels mean."""

    def read(self, frame: RadioFrame) -> RadioRequest:
        """Return what the next frame asks for."""
        raise NotImplementedError

    def reset(self) -> None:
        """Forget the keys that were pressed: the radio is no longer in charge."""


class RadioDriver(Driver):
    """The base class of a driver for a radio receiver. Each `step` renews `frame`, if it can."""

    frame = RadioFrame()
    mapping: type[RadioMapping] | None = None  # None: that of a Taranis X7
    how_to_enable = "move the radio's run switch from off to on"
