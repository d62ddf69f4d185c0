"""What the IMUs share: their own axes, a north-east-down world, and their faults."""

import array
import math
import sys
from collections.abc import Container, Sequence

import numpy as np

from cheetah.jit import Array
from cheetah.records import Sensors
from sim.emulators.serial_device import RateTimer, SerialDevice

_NED_FROM_ENU = (0.0, -math.sqrt(0.5), -math.sqrt(0.5), 0.0)
QUAT = slice(0, 4)  # the parts of a reading
GYRO = slice(4, 7)
ACCELEROMETER = slice(7, 10)


class Stream:
    """Readings at one rate. Acceleration is the mean since the last, so that no impact is lost."""

    def __init__(self, period: float) -> None:
        self._timer = RateTimer(period)
        self._unsent: list[list[float]] = []

    def take(self, now: float, reading: list[float]) -> list[float] | None:
        """Take a new reading, and return the one to send, if one is due."""
        self._unsent.append(reading[ACCELEROMETER])
        if not self._timer.is_due(now):
            return None
        unsent = self._unsent
        self._unsent = []
        if len(unsent) == 1:
            return reading
        means = [sum(axis) / len(unsent) for axis in zip(*unsent, strict=True)]
        return reading[: ACCELEROMETER.start] + means


class Imu(SerialDevice):
    """A reading is a quaternion (w, x, y, z), a rate [rad/s] and a specific force [m/s²]."""

    def __init__(self, mounting: Sequence[float] = (0.0, 0.0, 0.0)) -> None:
        """`mounting` is the roll, pitch and yaw [rad] of its axes in the trunk's."""
        super().__init__()
        roll, pitch, yaw = (
            np.array([math.cos(angle / 2), *(math.sin(angle / 2) * axis)])
            for angle, axis in zip(mounting, np.eye(3), strict=True)
        )
        mount = _product(yaw, _product(pitch, roll))
        inverse = mount * (1, -1, -1, -1)
        # Both changes of frame are linear, so one matrix does all of it.
        self._from_trunk = M = np.zeros((10, 10))
        for i, unit in enumerate(np.eye(4)):
            M[QUAT, i] = _product(np.array(_NED_FROM_ENU), _product(unit, mount))
        turned = [_product(inverse, _product(unit, mount))[1:] for unit in np.eye(4)[1:]]
        M[GYRO, GYRO] = M[ACCELEROMETER, ACCELEROMETER] = np.transpose(turned)
        self._sampled: float | None = None  # [s]
        self._silent = False
        self._request = bytearray()  # what has come of the next command

    @property
    def streaming(self) -> bool:
        """Whether a host has switched its output on."""
        raise NotImplementedError

    def sense(self, sensors: Sensors, faults: Container[str] = ()) -> None:
        """Take the simulator's sample, if it is a new one, and send what is due."""
        self._silent = "imu_silent" in faults
        sampled = sensors.imu_time
        if self.streaming and sampled != self._sampled:
            self._sampled = sampled
            in_trunk = np.concatenate((sensors.quat, sensors.omega_body, sensors.accel_body))
            if "imu_nan" in faults:
                in_trunk[:] = np.nan
            self.stream(sensors.time, (self._from_trunk @ in_trunk).tolist())

    def stream(self, now: float, reading: list[float]) -> None:
        """Take a reading in its own axes, and send what is due at `now` [s]."""
        raise NotImplementedError

    def _send(self, data: bytes) -> None:
        if not self._silent:
            super()._send(data)


def singles(values: Sequence[float], order: str) -> bytes:
    """Return them as float32, in the byte `order` "big" or "little". Too large is infinite."""
    numbers = array.array("f", values)
    if order != sys.byteorder:
        numbers.byteswap()
    return numbers.tobytes()


def _product(a: Array, b: Array) -> Array:
    return np.array(
        [a[0] * b[0] - a[1:] @ b[1:], *(a[0] * b[1:] + b[0] * a[1:] + np.cross(a[1:], b[1:]))]
    )
