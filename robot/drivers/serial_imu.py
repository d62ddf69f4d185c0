"""SerialImu: all of a serial IMU's driver but its packets."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from cheetah.estimation.attitude_filter import AttitudeFilter
from cheetah.math.quaternions import IDENTITY, inverse, product, quat_from_rpy, rotated
from robot.drivers.base import NEVER, ImuDriver, ImuSample
from robot.drivers.packets import PacketFormat, PacketStream
from robot.drivers.serial_port import SerialDriver
from robot.rig.format import Device

__all__ = ["SerialImu"]

WORLDS = {"enu": IDENTITY, "ned": (0.0, 0.5**0.5, 0.5**0.5, 0.0)}  # to east-north-up


class SerialImu(SerialDriver, ImuDriver):
    """The base class of a driver for an IMU on a serial port.

    It finds the packets, and turns the sensor's axes into the trunk's. A subclass gives
    `packets`, a PacketFormat, and `take`, which decodes one packet and calls `report`.
    """

    class Options(SerialDriver.Options):
        world: Literal["enu", "ned"] | None = None  # None: the driver's

    packets: ClassVar[PacketFormat]
    # What its quaternion is relative to: z up or z down. None: it has none, so filter one.
    world: ClassVar[Literal["enu", "ned"] | None] = None

    def __init__(self, device: Device, port: Any = None) -> None:
        super().__init__(device, port)
        self._stream = PacketStream(self.packets)
        self._mounting = quat_from_rpy(*getattr(device, "mounting", (0.0, 0.0, 0.0)))
        self._world = WORLDS[self.options.world or self.world or "enu"]
        self._filter = None if self.world else AttitudeFilter()
        self.omega: Sequence[float] = (0.0, 0.0, 0.0)  # as last reported
        self.accel: Sequence[float] = (0.0, 0.0, 0.0)
        self.quat: Sequence[float] = IDENTITY
        self._now = self._omega_at = self._accel_at = self._quat_at = self._filtered_at = NEVER

    def take(self, packet: bytes) -> None:
        """Decode a valid packet, and `report` what it holds."""
        raise NotImplementedError(f"{type(self).__name__} must define take()")

    def report(
        self,
        *,
        omega: Sequence[float] | None = None,
        accel: Sequence[float] | None = None,
        quat: Sequence[float] | None = None,
    ) -> None:
        """Give any of rate [rad/s], specific force [m/s²] and (w, x, y, z), in sensor axes."""
        if omega is not None:
            self.omega = omega
            self._omega_at = self._now
        if accel is not None:
            self.accel = accel
            self._accel_at = self._now
        if quat is not None:
            self.quat = quat
            self._quat_at = self._now

    def step(self, now: float) -> None:
        if not (data := self.receive()):
            return
        self._now = now
        packets = self._stream.feed(data)
        for packet in packets:
            self.take(packet)
        self.good = self.good + len(packets)
        self.bad = self._stream.bad
        oldest = min(self._omega_at, self._accel_at, now if self._filter else self._quat_at)
        if not packets or oldest == NEVER:
            return
        omega = rotated(self._mounting, self.omega)
        accel = rotated(self._mounting, self.accel)
        if self._filter is None:
            quat = product(product(self._world, self.quat), inverse(self._mounting))
        else:
            if self._omega_at > self._filtered_at:
                self._filter.update(omega, accel, self._omega_at - self._filtered_at)
                self._filtered_at = self._omega_at
            (x, y, z), (a, b, c), quat = omega, self._filter.bias, self._filter.quat
            omega = x - a, y - b, z - c
        self.sample = ImuSample(oldest, quat, omega, accel)
