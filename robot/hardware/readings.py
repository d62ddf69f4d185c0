"""Gathering the drivers' readings into Sensors, and judging them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cheetah.records import Sensors, StopCause
from robot.drivers.base import ImuDriver, MotorDriver
from robot.rig import JOINTS, Safety


class Fault(NamedTuple):
    """Why the motors must not be driven."""

    cause: StopCause
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.cause.text} ({self.detail})" if self.detail else self.cause.text


class Readings:
    """The latest of every source. Flat arrays have an entry for each of JOINTS."""

    def __init__(self, buses: Mapping[str, MotorDriver], imu: ImuDriver, safety: Safety) -> None:
        self.sensors = Sensors()
        self.q, self.qd = np.reshape(self.sensors.q, 12), np.reshape(self.sensors.qd, 12)
        self.places = {
            name: np.array([JOINTS.index(joint) for joint in bus.joints])
            for name, bus in buses.items()
        }
        self._buses, self._imu, self._safety = buses, imu, safety
        self._time, self._temperature = np.zeros(12), np.zeros(12)

    def gather(self, now: float) -> Fault | None:
        """Fill `sensors`, and return what is wrong with them, if anything."""
        sensors, sample, reported = self.sensors, self._imu.sample, ""
        sensors.time, sensors.imu_time = now, sample.time
        sensors.quat[:], sensors.omega_body[:], sensors.accel_body[:] = sample[1:]
        for name, bus in self._buses.items():
            at, readings = self.places[name], bus.readings
            self._time[at], self._temperature[at] = readings.time, readings.temperature
            self.q[at], self.qd[at], reported = readings.q, readings.qd, reported or readings.fault
        sensors.leg_time = self._time.reshape(4, 3).min(axis=1)

        oldest = now - self._safety.sensor_timeout
        if reported:
            return Fault(StopCause.MOTOR_FAULT, reported)
        if self._time.min() < oldest:
            silent = [JOINTS[j] for j in np.flatnonzero(self._time < oldest)]
            return Fault(StopCause.JOINTS_SILENT, "all" if len(silent) == 12 else ", ".join(silent))
        if not math.isfinite(self.q @ self.qd):
            return Fault(StopCause.JOINTS_INVALID)
        if sample.time < oldest:
            return Fault(StopCause.IMU_SILENT)
        if not math.isfinite(sum(sample.quat + sample.omega_body + sample.accel_body)):
            return Fault(StopCause.IMU_INVALID)
        if np.fmax.reduce(self._temperature) > self._safety.max_temperature:
            j = int(np.nanargmax(self._temperature))
            return Fault(StopCause.MOTOR_HOT, f"{JOINTS[j]} at {self._temperature[j]:.0f} °C")
        return None
