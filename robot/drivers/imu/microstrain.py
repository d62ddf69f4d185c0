"""The driver of a Lord Microstrain IMU, as on the Mini Cheetah."""

import functools
import struct
import time

from cheetah.math import GRAVITY
from robot.drivers.base import DeviceError
from robot.drivers.imu import microstrain_codec as mip
from robot.drivers.packets import PacketStream
from robot.drivers.serial_imu import SerialImu

_SET_UP = {  # by purpose. The first byte of a setting is 1 to write it, and 2 to read it
    "use the standard mode": mip.encode(mip.SYSTEM, 0x10, b"\1\1"),
    "tell its mode": mip.encode(mip.SYSTEM, 0x10, b"\2\1"),
    "go idle": mip.encode(mip.BASE, 0x02),
    "answer a ping": mip.encode(mip.BASE, 0x01),
    "tell its model": mip.encode(mip.BASE, 0x03),
    "tell its IMU's rate": mip.encode(mip.SENSOR, 0x06),
    "tell its filter's rate": mip.encode(mip.SENSOR, 0x0B),
    "switch off coning and sculling": mip.encode(mip.SENSOR, 0x3E, b"\1\0"),
    "send rate and acceleration": mip.encode(
        mip.SENSOR, 0x08, struct.pack(">BBBHBH", 1, 2, mip.GYRO, 1, mip.ACCEL, 1)
    ),
    "send a quaternion": mip.encode(
        mip.SENSOR, 0x0A, struct.pack(">BBBH", 1, 1, mip.QUATERNION, 1)
    ),
    "reset its filter": mip.encode(mip.FILTER, 0x01),
    "take an initial attitude": mip.encode(mip.FILTER, 0x02, bytes(12)),
    "use no heading source": mip.encode(mip.FILTER, 0x18, b"\1\0"),
    "start the IMU's stream": mip.encode(mip.SENSOR, 0x11, b"\1\1\1"),
    "start the filter's stream": mip.encode(mip.SENSOR, 0x11, b"\1\3\1"),
}
_PAUSES = {"tell its mode": 0.1, "go idle": 0.1}  # [s] after these
_REFUSALS = {1: "unknown command", 3: "bad parameter", 4: "failed", 6: "unknown set"}
_TRY_AGAIN = (2, 5)  # the request was damaged, or timed out


class Microstrain(SerialImu):
    """Streams rate, acceleration and its filter's quaternion, each at its base rate."""

    baud = 921600
    packets = mip.PACKETS
    world = "ned"

    def set_up(self) -> None:
        for purpose, request in _SET_UP.items():
            if code := self.ask(request, functools.partial(_acknowledgement, request), wait=1.0):
                raise DeviceError(
                    f"{self.device.port}: the IMU refuses to {purpose} "
                    f"({_REFUSALS.get(code, code)}). It must be a model with an attitude filter"
                )
            if purpose in _PAUSES and hasattr(self.port, "baudrate"):  # lock step needs none
                time.sleep(_PAUSES[purpose])

    def take(self, packet: bytes) -> None:
        for descriptor, data in mip.fields(packet):
            match packet[2], descriptor, len(data):
                case mip.IMU_DATA, mip.GYRO, 12:
                    self.report(omega=struct.unpack(">3f", data))
                case mip.IMU_DATA, mip.ACCEL, 12:
                    self.report(accel=[GRAVITY * g for g in struct.unpack(">3f", data)])
                case mip.FILTER_DATA, mip.QUATERNION, 18 if data[17] & 1:  # its valid flag
                    self.report(quat=struct.unpack_from(">4f", data))


def _acknowledgement(request: bytes, heard: bytes) -> int | None:
    """Return the code with which `request` was answered: 0 if it was accepted."""
    padded = heard + bytes(261)  # so that a false start cannot hide the reply behind it
    for packet in PacketStream(mip.PACKETS).feed(padded):
        for descriptor, data in mip.fields(packet):
            is_ours = (packet[2], descriptor, data[:-1]) == (request[2], mip.ACK, request[5:6])
            if is_ours and data[1] not in _TRY_AGAIN:
                return data[1]
    return None
