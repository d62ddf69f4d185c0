"""PassiveRig: a rig's devices, read with the motors disabled."""

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np

from cheetah.model.robot import Robot
from robot.bringup.periodic import Clock, ticks
from robot.drivers.base import NEVER, Array, DeviceBusyError, DeviceError, Driver
from robot.drivers.registry import build_drivers
from robot.parameters.sets import RobotParameters
from robot.rig.format import JOINTS, Rig


class Recording(NamedTuple):
    """A row for each step. Joints are in the order of JOINTS, as the rig has them."""

    time: Array  # (steps,) [s]
    joint_time: Array  # (steps, 12) [s] when each joint's reading arrived
    q: Array  # (steps, 12) [rad]
    qd: Array  # (steps, 12) [rad/s]
    imu_time: Array  # (steps,) [s]
    quat: Array  # (steps, 4)
    omega_body: Array  # (steps, 3) [rad/s]
    accel_body: Array  # (steps, 3) [m/s²]


class PassiveRig(contextlib.ExitStack):
    """Nothing here can enable a motor. `ports` and `clock` may be an emulator's."""

    def __init__(
        self,
        rig: Rig,
        robot: Robot,
        ports: Mapping[str, Any] = MappingProxyType({}),
        clock: Clock = time,
    ) -> None:
        super().__init__()
        self.rig = rig
        self.robot = robot
        self.clock = clock
        usual = RobotParameters.model_fields["controller_dt"].default
        self.period = float(robot.parameters.get("controller_dt", usual))  # [s]
        self.drivers = build_drivers(rig, self.period, ports)
        self.unopened: dict[str, str] = {}  # why, by the device's name
        self.joint_time = np.full(12, NEVER)
        self.q = np.zeros(12)
        self.qd = np.zeros(12)
        self._opened: list[Driver] = []
        self._places = [
            (bus, [JOINTS.index(name) for name in bus.joints])
            for bus in self.drivers.buses.values()
        ]

    def __enter__(self) -> Self:
        """Open what can be opened. Raise DeviceBusyError if a controller may be running."""
        with contextlib.ExitStack() as opening:
            for name, driver in self.drivers.in_opening_order():
                try:
                    driver.open()
                except DeviceBusyError:
                    raise
                except DeviceError as error:
                    self.unopened[name] = str(error)
                else:
                    opening.callback(driver.close)
                    self._opened.append(driver)
            self.push(opening.pop_all())
        return self

    def steps(self, duration: float) -> Iterator[float]:
        """Read every device once in each period, and yield the time."""
        for now in ticks(self.clock, self.period, duration):
            for driver in self._opened:
                driver.step(now)
            for bus, at in self._places:
                self.joint_time[at], self.q[at], self.qd[at] = bus.readings[:3]
            yield now

    def record(self, duration: float, watch: Callable[[], None] = lambda: None) -> Recording:
        """Return what is read in the next `duration` [s], and call `watch` at each step."""
        rows = []
        for now in self.steps(duration):
            joints = self.joint_time.copy(), self.q.copy(), self.qd.copy()
            rows.append((now, *joints, *self.drivers.imu.sample))
            watch()
        return Recording(*map(np.array, zip(*rows, strict=True)))
