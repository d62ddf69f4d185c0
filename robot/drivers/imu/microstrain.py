"""The driver of a Lord Microstrain IMU, as on the Mini Cheetah."""

import functools
import struct
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cheetah.math.quaternions import inverse, product, quat_from_rpy, rotated
from robot.drivers.base import NEVER, DeviceError, ImuDriver, ImuSample
from robot.drivers.imu import microstrain_codec as mip
from robot.drivers.imu.microstrain_stream import MipStream, read_packets
from robot.drivers.packets import PacketStream
from robot.drivers.serial_imu import WORLDS, SerialImu
from robot.drivers.serial_port import SerialDriver
from robot.rig.format import Device


class _Step(NamedTuple):
    """A step of the set-up. The first byte of a setting is 1 to write it, and 2 to read it."""

    purpose: str
    requests: Sequence[bytes]  # the older models' way, and then that of the CV7 and GQ7
    is_optional: bool = False  # some models lack it
    pause: float = 0.0  # [s] after it


def _optional(purpose: str, *request: Any, pause: float = 0.0) -> _Step:
    return _Step(purpose, [mip.encode(*request)], True, pause)


def _format(purpose: str, command: int, data_set: int, *fields: int) -> _Step:
    entries = bytes([len(fields)]) + b"".join(struct.pack(">BH", field, 1) for field in fields)
    older = mip.encode(mip.SENSOR, command, b"\1" + entries)
    return _Step(purpose, [older, mip.encode(mip.SENSOR, 0x0F, bytes([1, data_set]) + entries)])


def _start(purpose: str, *streams: int) -> _Step:
    return _Step(purpose, [mip.encode(mip.SENSOR, 0x11, bytes([1, each, 1])) for each in streams])


_SET_UP = (
    _optional("use the standard mode", mip.SYSTEM, 0x10, b"\1\1"),
    _optional("tell its mode", mip.SYSTEM, 0x10, b"\2\1", pause=0.1),
    _Step("go idle", [mip.encode(mip.BASE, 0x02)], pause=0.1),
    _Step("answer a ping", [mip.encode(mip.BASE, 0x01)]),
    _optional("tell its model", mip.BASE, 0x03),
    _optional("tell its IMU's rate", mip.SENSOR, 0x06),
    _optional("tell its filter's rate", mip.SENSOR, 0x0B),
    _optional("switch off coning and sculling", mip.SENSOR, 0x3E, b"\1\0"),
    _format("send rate and acceleration", 0x08, mip.IMU_DATA, mip.GYRO, mip.ACCEL),
    _format("send the quaternion of an attitude filter", 0x0A, mip.FILTER_DATA, mip.QUATERNION),
    _optional("reset its filter", mip.FILTER, 0x01),
    _optional("take an initial attitude", mip.FILTER, 0x02, bytes(12)),
    _optional("use no heading source", mip.FILTER, 0x18, b"\1\0"),
    _start("start the IMU's stream", 1, mip.IMU_DATA),
    _start("start the filter's stream", 3, mip.FILTER_DATA),
)
_RESULT = struct.Struct("2q11d").unpack_from  # of a MipStream
_REFUSALS = {1: "unknown command", 3: "bad parameter", 4: "failed", 6: "unknown set"}
_TRY_AGAIN = (2, 5)  # the request was damaged, or timed out


class Microstrain(SerialDriver, ImuDriver):
    """Streams rate, acceleration and its filter's quaternion, each at its base rate."""

    Options = SerialImu.Options
    baud = 921600

    def __init__(self, device: Device, port: Any = None) -> None:
        super().__init__(device, port)
        mounting = quat_from_rpy(*getattr(device, "mounting", (0.0, 0.0, 0.0)))
        world = WORLDS[self.options.world or "ned"]
        stream = self.stream = MipStream()
        stream.to_trunk = np.transpose([rotated(mounting, axis) for axis in np.eye(3).tolist()])
        turned = [product(product(world, unit), inverse(mounting)) for unit in np.eye(4).tolist()]
        stream.to_world = np.transpose(turned)
        stream.quat[0] = 1.0
        stream.arrived[:] = NEVER
        self._bytes = stream.data.data
        self._held = 0  # [bytes] of a packet that is not whole yet

    def set_up(self) -> None:
        for step in _SET_UP:
            for request in step.requests:
                if not (
                    code := self.ask(request, functools.partial(_acknowledgement, request), 1.0)
                ):
                    break
            if code and not step.is_optional:
                raise DeviceError(
                    f"{self.device.port}: the IMU refuses to {step.purpose} "
                    f"({_REFUSALS.get(code, code)}). Check in its manual that this model can"
                )
            if hasattr(self.port, "baudrate"):  # lock step needs no pause
                time.sleep(step.pause)

    def step(self, now: float) -> None:
        if not (data := self.receive()):
            return
        size = self._held + len(data)
        self._bytes[self._held : size] = data
        self._held = read_packets(self.stream, size, now)
        result = _RESULT(self.stream.raw)
        self.good = result[0]
        self.bad = result[1]
        if result[2] > NEVER:
            self.sample = ImuSample(result[2], result[3:7], result[7:10], result[10:])


def _acknowledgement(request: bytes, heard: bytes) -> int | None:
    """Return the code with which `request` was answered: 0 if it was accepted."""
    padded = heard + bytes(261)  # so that a false start cannot hide the reply behind it
    for packet in PacketStream(mip.PACKETS).feed(padded):
        for descriptor, data in mip.fields(packet):
            is_ours = (packet[2], descriptor, data[:-1]) == (request[2], mip.ACK, request[5:6])
            if is_ours and data[1] not in _TRY_AGAIN:
                return data[1]
    return None
