"""Gathering the drivers' readings into Sensors, and judging them."""

import math
import struct
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array, Integers, Record, shape, stage
from cheetah.math.linalg import all_finite, copy
from cheetah.model.multibody import Multibody
from cheetah.records import Sensors, StopCause
from robot.drivers.base import ImuDriver, MotorDriver
from robot.drivers.joint_map import TableDriver
from robot.drivers.joint_table import POSITION, TEMPERATURE, TIME, VELOCITY, JointTable
from robot.hardware.windings import Heat, Windings
from robot.rig.format import JOINTS, Safety


class Fault(NamedTuple):
    """Why the motors must not be driven."""

    cause: StopCause
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.cause.text} ({self.detail})" if self.detail else self.cause.text


class JointReadings(Record):
    """What the buses last gave. Arrays have an entry for each of JOINTS."""

    time: Array = shape(12)  # [s]
    q: Array = shape(12)  # [rad]
    qd: Array = shape(12)  # [rad/s]
    temperature: Array = shape(12)  # [°C], NaN where the motor does not tell
    modelled: Array = shape(12)  # [°C] by the model of its heat


class _Imu(Record):
    time: float  # [s]
    quat: Array = shape(4)
    omega_body: Array = shape(3)  # [rad/s]
    accel_body: Array = shape(3)  # [m/s²]


class _Places(Record):
    of_joint: Integers = shape(12)  # where each joint of a bus stands in JOINTS


class _Limits(Record):
    timeout: float  # [s]
    told_temperature: float  # [°C]
    modelled_temperature: Array = shape(12)  # [°C]


_IMU = struct.Struct("11d")


class Readings:
    """The latest of every source. Flat arrays have an entry for each of JOINTS."""

    def __init__(
        self, buses: Mapping[str, MotorDriver], imu: ImuDriver, safety: Safety, bodies: Multibody
    ) -> None:
        self.sensors = sensors = Sensors()
        self.joints = JointReadings()
        self.q = self.joints.q
        self.qd = self.joints.qd
        self.places = {
            name: np.array([JOINTS.index(joint) for joint in bus.joints])
            for name, bus in buses.items()
        }
        self.spans = [(bus, _quickest_index(self.places[name])) for name, bus in buses.items()]
        wiring = {name: joint for bus in buses.values() for name, joint in bus.joints.items()}
        self.stiffening = np.array([wiring[name].stiffening for name in JOINTS])
        self.windings = Windings(bodies, self.stiffening, safety.sensor_timeout)
        self._imu = imu
        sample = _Imu()
        self._pack_imu = partial(_IMU.pack_into, sample.raw, 0)
        self._takers = [(bus, _taker(bus, self.places[n], self.joints)) for n, bus in buses.items()]
        self._tau = np.reshape(sensors.tau, 12)
        limits = self._limits = _Limits()
        limits.timeout = safety.sensor_timeout
        limits.told_temperature = safety.max_temperature
        hottest = np.minimum(bodies.max_temperature.ravel(), safety.max_temperature)
        limits.modelled_temperature = hottest
        heat = self.windings.heat
        self._fill_sensors = partial(_fill_sensors, self.joints, sample, heat, limits, sensors)

    def gather(self, now: float, sent: Array) -> Fault | None:
        """Fill `sensors`, and return what is wrong with them, if anything.

        `sent` are the targets of this period, (5, 12).
        """
        time, quat, omega_body, accel_body = self._imu.sample
        self._pack_imu(time, *quat, *omega_body, *accel_body)
        reported = ""
        measured = True  # a controller takes all torques for measured if any is
        for bus, take_readings in self._takers:
            take_readings()
            reported = reported or bus.readings.fault
            measured = measured and bus.torque is not None
            if bus.battery_voltage:
                self.sensors.battery_voltage = bus.battery_voltage
            if bus.foot_force is not None:
                self.sensors.foot_force[:] = bus.foot_force
        if measured:
            for bus, at in self.spans:
                self._tau[at] = bus.torque
        cause = self._fill_sensors(now)
        self.windings.advance(self.sensors, sent)
        if reported:
            return Fault(StopCause.MOTOR_FAULT, reported)
        return Fault(StopCause(cause), self._detail(cause)) if cause else None

    def _detail(self, cause: int) -> str:
        joints = self.joints
        limits = self._limits
        if cause == StopCause.JOINTS_SILENT:
            late = joints.time < self.sensors.time - limits.timeout
            return "all" if late.all() else ", ".join(JOINTS[j] for j in np.flatnonzero(late))
        if cause != StopCause.MOTOR_HOT:
            return ""
        if (joints.temperature > limits.told_temperature).any():
            j = int(np.nanargmax(joints.temperature))
            return f"{JOINTS[j]} at {joints.temperature[j]:.0f} °C"
        hot = np.isnan(joints.temperature) & (joints.modelled > limits.modelled_temperature)
        j = int(hot.argmax())
        return f"{JOINTS[j]} at {joints.modelled[j]:.0f} °C, by its model"


def _taker(bus: MotorDriver, at: NDArray[Any], joints: JointReadings) -> Callable[[], None]:
    """Return what copies a bus's readings into the entries `at` of `joints`."""
    if isinstance(bus, TableDriver):
        places = _Places()
        places.of_joint[: len(at)] = at
        return partial(_take_table, bus.table, places, joints)

    def take() -> None:
        joints.time[at], joints.q[at], joints.qd[at], joints.temperature[at], _ = bus.readings

    return take


@stage
def _take_table(table: JointTable, places: _Places, joints: JointReadings) -> None:
    for column in range(table.count):
        j = places.of_joint[column]
        joints.time[j] = table.readings[TIME, column]
        joints.q[j] = table.readings[POSITION, column]
        joints.qd[j] = table.readings[VELOCITY, column]
        joints.temperature[j] = table.readings[TEMPERATURE, column]


def _quickest_index(places: NDArray[Any]) -> Any:
    """Return a slice for joints that follow each other, as they usually do."""
    span = slice(int(places[0]), int(places[-1]) + 1)
    return span if np.array_equal(places, np.arange(12)[span]) else places


@stage
def _fill_sensors(
    joints: JointReadings, imu: _Imu, heat: Heat, limits: _Limits, sensors: Sensors, now: float
) -> int:
    """Return the StopCause that they give, or 0."""
    sensors.time = now
    sensors.imu_time = imu.time
    copy(imu.quat, sensors.quat)
    copy(imu.omega_body, sensors.omega_body)
    copy(imu.accel_body, sensors.accel_body)
    oldest = math.inf
    is_hot = False
    for leg in range(4):
        sensors.leg_time[leg] = math.inf
        for joint in range(3):
            j = 3 * leg + joint
            told = joints.temperature[j]
            joints.modelled[j] = heat.temperature[leg, joint]
            sensors.q[leg, joint] = joints.q[j]
            sensors.qd[leg, joint] = joints.qd[j]
            sensors.motor_temperature[leg, joint] = 0.0 if math.isnan(told) else told
            sensors.leg_time[leg] = min(sensors.leg_time[leg], joints.time[j])
            is_hot |= told > limits.told_temperature
            is_hot |= math.isnan(told) and joints.modelled[j] > limits.modelled_temperature[j]
        oldest = min(oldest, sensors.leg_time[leg])
    if oldest < now - limits.timeout:
        return StopCause.JOINTS_SILENT.value
    if not (all_finite(joints.q) and all_finite(joints.qd) and all_finite(joints.time)):
        return StopCause.JOINTS_INVALID.value
    if not imu.time >= now - limits.timeout:
        return StopCause.IMU_SILENT.value
    if not (all_finite(imu.quat) and all_finite(imu.omega_body) and all_finite(imu.accel_body)):
        return StopCause.IMU_INVALID.value
    return StopCause.MOTOR_HOT.value if is_hot else StopCause.NONE.value
