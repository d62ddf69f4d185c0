"""Gathering the drivers' readings into Sensors, and judging them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cheetah.jit import Array
from cheetah.model.multibody import Multibody
from cheetah.records import Sensors, StopCause
from robot.drivers.base import ImuDriver, MotorDriver
from robot.hardware.windings import Windings
from robot.rig.format import JOINTS, Safety


class Fault(NamedTuple):
    """Why the motors must not be driven."""

    cause: StopCause
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.cause.text} ({self.detail})" if self.detail else self.cause.text


class Readings:
    """The latest of every source. Flat arrays have an entry for each of JOINTS."""

    def __init__(
        self, buses: Mapping[str, MotorDriver], imu: ImuDriver, safety: Safety, bodies: Multibody
    ) -> None:
        self.sensors = sensors = Sensors()
        self.q = np.reshape(sensors.q, 12)
        self.qd = np.reshape(sensors.qd, 12)
        self.age = np.full(12, math.inf)  # [s] of those
        self.places = {
            name: np.array([JOINTS.index(joint) for joint in bus.joints])
            for name, bus in buses.items()
        }
        joints = {name: joint for bus in buses.values() for name, joint in bus.joints.items()}
        self.stiffening = np.array([joints[name].stiffening for name in JOINTS])
        self.windings = Windings(bodies, self.stiffening, safety.sensor_timeout)
        self._buses = buses
        self._imu = imu
        self._safety = safety
        self._time = np.zeros(12)
        self._temperature = np.zeros(12)
        self._tau = np.reshape(sensors.tau, 12)
        self._told_temperature = np.reshape(sensors.motor_temperature, 12)
        self._hottest = np.minimum(bodies.max_temperature.ravel(), safety.max_temperature)

    def gather(self, now: float, sent: Array) -> Fault | None:
        """Fill `sensors`, and return what is wrong with them, if anything.

        `sent` are the targets of this period, (5, 12).
        """
        sensors = self.sensors
        sample = self._imu.sample
        reported = ""
        sensors.time = now
        sensors.imu_time = sample.time
        sensors.quat[:], sensors.omega_body[:], sensors.accel_body[:] = sample[1:]
        # A controller takes the torques for measured if any is, so it gets all or none.
        measured = all(bus.torque is not None for bus in self._buses.values())
        for name, bus in self._buses.items():
            at = self.places[name]
            readings = bus.readings
            self._time[at] = readings.time
            self._temperature[at] = readings.temperature
            self.q[at] = readings.q
            self.qd[at] = readings.qd
            reported = reported or readings.fault
            if measured:
                self._tau[at] = bus.torque
            if bus.battery_voltage:
                sensors.battery_voltage = bus.battery_voltage
            if bus.foot_force is not None:
                sensors.foot_force[:] = bus.foot_force
        sensors.leg_time = self._time.reshape(4, 3).min(axis=1)
        self.age = now - self._time
        untold = np.isnan(self._temperature)
        self._told_temperature[:] = np.where(untold, 0.0, self._temperature)
        self.windings.advance(sensors, sent)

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
        if np.count_nonzero(hot := untold & (self.windings.temperature > self._hottest)):
            degrees = self.windings.temperature[j := int(hot.argmax())]
            return Fault(StopCause.MOTOR_HOT, f"{JOINTS[j]} at {degrees:.0f} °C, by its model")
        return None
