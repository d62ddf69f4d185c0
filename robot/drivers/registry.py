"""From a rig to its drivers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, TypeVar

from cheetah.files.errors import InputError, located, match_name, unknown_name
from cheetah.files.schema import validate
from robot.core.class_files import load_class, names_a_file
from robot.drivers.base import Driver, ImuDriver, MotorDriver, RadioDriver
from robot.drivers.can.driver import CanDriver
from robot.drivers.ethercat.driver import EthercatDriver
from robot.drivers.imu.microstrain import Microstrain
from robot.drivers.imu.vectornav import VectorNav
from robot.drivers.radio.sbus import Sbus
from robot.drivers.spine.driver import SpineDriver
from robot.drivers.unitree.driver import UnitreeDriver
from robot.rig.format import Accessory, Device, Rig
from robot.rig.motor_presets import motor_of

_Kind = TypeVar("_Kind", bound=Driver)

SHIPPED: dict[str, type[Driver]] = {
    "spine": SpineDriver,
    "can": CanDriver,
    "ethercat": EthercatDriver,
    "unitree": UnitreeDriver,
    "microstrain": Microstrain,
    "vectornav": VectorNav,
    "sbus": Sbus,
}


@dataclass(frozen=True)
class Drivers:
    """A rig's drivers. The IMU and the radio may be one of the buses.

    Iterating gives (name, driver) for each device: the buses, then "imu" and "radio".
    """

    buses: dict[str, MotorDriver]
    imu: ImuDriver
    radio: RadioDriver | None

    def __iter__(self) -> Iterator[tuple[str, Driver]]:
        yield from self.buses.items()
        yield from self.accessories().items()

    def accessories(self) -> dict[str, Driver]:
        """Return "imu" and "radio", where they are devices of their own."""
        given = {"imu": self.imu, "radio": self.radio}
        buses: list[Driver] = [*self.buses.values()]
        return {name: each for name, each in given.items() if each and each not in buses}

    def in_opening_order(self) -> list[tuple[str, Driver]]:
        """Return them with the IMU first: its port's lock keeps a second program off the motors."""
        return sorted(self, key=lambda named: named[0] != "imu")


def build_drivers(
    rig: Rig, period: float, ports: Mapping[str, Any] = MappingProxyType({})
) -> Drivers:
    """Return a rig's drivers, unopened, or raise InputError. No hardware is touched.

    `period` is the time between a bus's steps [s]. `ports` has open ones to use, by driver's name.
    """
    with located(rig.path):
        for name, joint in rig.joints.items():
            if joint.motor is not None:
                with located(f"joints.{name}.motor"):
                    motor_of(joint)
        buses = {}
        for name, device in rig.buses.items():
            if name in ("imu", "radio"):
                raise InputError(f"buses.{name}: that is the name of the {name}. Choose another")
            if not (joints := rig.joints_on(name)):
                raise InputError(f"buses.{name}: no joint is on it. Remove it, or give it joints")
            kind = _driver_class(rig, f"buses.{name}", device, MotorDriver)
            buses[name] = kind(device, joints, period, ports.get(name))
        imu = _accessory(rig, "imu", ImuDriver, buses, ports)
        radio = _accessory(rig, "radio", RadioDriver, buses, ports) if rig.radio else None
        drivers = Drivers(buses, imu, radio)
        _check_ports(drivers)
    return drivers


def _accessory(
    rig: Rig,
    key: str,
    base: type[_Kind],
    buses: Mapping[str, MotorDriver],
    ports: Mapping[str, Any],
) -> _Kind:
    """Return the driver of "imu" or "radio": a new one, or that of the bus that it is a part of."""
    device: Accessory = getattr(rig, key)
    if device.bus is None:
        kind = _driver_class(rig, key, device, base)
        if issubclass(kind, MotorDriver):
            raise InputError(f"{key}.driver: that drives a bus. Write {key}: {{bus: NAME}}")
        return kind(device, ports.get(key))
    bus = buses[device.bus]
    if not isinstance(bus, base):
        raise InputError(f"{key}.bus: the driver {bus.device.driver} is no {base.__name__}")
    return bus


def _driver_class(rig: Rig, key: str, device: Device, base: type[_Kind]) -> type[_Kind]:
    """Return the class that a device names, having checked the device's options against it."""
    shipped = {name: kind for name, kind in SHIPPED.items() if issubclass(kind, base)}
    with located(f"{key}.driver"):
        if names_a_file(device.driver):
            kind = load_class("driver", base, device.driver, rig.folder)
        elif name := match_name(device.driver, shipped):
            kind = shipped[name]
        else:
            raise InputError(f"{unknown_name('driver', device.driver, shipped)}, or file.py:Class")
    with located(f"{key}.options"):
        validate(kind.Options, device.options)
    return kind


def _check_ports(drivers: Drivers) -> None:
    earlier: list[tuple[str, object]] = []
    for name, driver in drivers:
        key = f"buses.{name}" if name in drivers.buses else name
        if driver.port is None:
            if other := next((k for k, address in earlier if address == driver.address), None):
                raise InputError(f"{key}.port: got {driver.device.port!r}, which {other} uses too")
            earlier.append((key, driver.address))
