"""EmulatedHardware: everything that a rig file lists, between the physics and a host's drivers."""

import itertools
import struct
from collections.abc import Container, Iterable
from typing import Any

import numpy as np

from cheetah.files.errors import InputError, choose, located, match_name
from cheetah.jit import Array, Record, shape, stage
from cheetah.model.robot import Robot
from cheetah.records import LegCommands, Sensors
from robot.rig.format import JOINTS, Device, ImuMount, Rig
from robot.rig.motor_presets import motor_of
from sim.emulators.bus import Bus, Shaft
from sim.emulators.can_bus import CanBus
from sim.emulators.go2.board import Go2Board
from sim.emulators.go2.remote import Remote
from sim.emulators.imu import Imu
from sim.emulators.microstrain import Microstrain
from sim.emulators.mit_motor import MitMotor
from sim.emulators.radio import SbusReceiver, Transmitter
from sim.emulators.spine_board import SpineBoard
from sim.emulators.ti_board import TiChain
from sim.emulators.vectornav import VectorNav
from sim.world.world import World

FAULTS = (
    "imu_nan",
    "imu_silent",
    "bus_silent",
    "bus_corrupt",
    "motor_fault",
    "motor_hot",
    "radio_lost",
    "battery_low",
)
_MOTOR_FAULTS = ("motor_fault", "motor_hot")
_IMUS = ("microstrain", "vectornav")
_HIGHEST_ID = {"spine": 6, "can": 255, "ethercat": 12, "unitree": 12}
_DIVERGED = 1e9  # in any unit
_PACK_LAWS = struct.Struct("60d").pack_into


class _Laws(Record):
    of_motor: Array = shape(4, 3, 5)
    offset: Array = shape(4, 3)  # [rad] at the motor
    to_joint: Array = shape(4, 3, 5)  # the factor on each part of a law


class EmulatedHardware:
    """Each tick: `sense`, let the drivers use `ports`, then `act`. It reads no clock."""

    def __init__(self, rig: Rig, robot: Robot, unplugged: Iterable[str] = ()) -> None:
        """`rig` is how the robot is truly wired, whatever the drivers are told."""
        self.rig = rig
        self.unplugged = {choose("joint", name, JOINTS) for name in unplugged}  # may change
        with located(rig.path):
            self.buses = {name: _make_bus(rig, name) for name in rig.buses}
            self.go2 = next((b for b in self.buses.values() if isinstance(b, Go2Board)), None)
            self.imu = None if rig.imu.bus else _make_imu(rig.imu)
            if rig.radio and not rig.radio.bus:
                _emulated("radio", rig.radio.driver, ["sbus"])
        self.windings: Array | None = None  # (4, 3) [°C] the world's, for motors to report
        self._world: World | None = None
        self.receiver: SbusReceiver | None = None
        self.transmitter: Transmitter | Remote
        if self.go2 and rig.radio and rig.radio.bus:
            self.transmitter = self.go2.remote
        else:
            self.transmitter = Transmitter()
            self.receiver = SbusReceiver(self.transmitter)
        self.ports: dict[str, Any] = {**self.buses, "imu": self.imu, "radio": self.receiver}
        joints = rig.joints.values()
        self.motors = {name: self.buses[j.bus].motors[j.id] for name, j in rig.joints.items()}
        self._has_thermometers = any(isinstance(m, MitMotor) for m in self.motors.values())
        self._offset = np.array([joint.offset for joint in joints]).reshape(4, 3)
        self._ratio = np.array([joint.sign * joint.belt for joint in joints]).reshape(4, 3)
        self._laws = _Laws()
        self._laws.offset = self._offset
        self._laws.to_joint = self._ratio[:, :, None] ** np.array([1, 1, -2, -2, -1])

        # Each of these strikes only the first bus that can report it, so that the rest can damp.
        self.struck_by: dict[str, list[str]] = {}  # the joints, for motor_fault and motor_hot
        self._spared: dict[str, set[str]] = {name: set() for name in self.buses}
        for fault in _MOTOR_FAULTS:
            for name, bus in self.buses.items():
                if fault in self.struck_by or not (ids := bus.struck_by.get(fault)):
                    self._spared[name].add(fault)
                else:
                    on_bus = rig.joints_on(name)
                    self.struck_by[fault] = [joint for joint in on_bus if on_bus[joint].id in ids]
        self.unsupported_faults = set(_MOTOR_FAULTS) - set(
            self.struck_by
        )  # faults with no sign here
        if rig.radio is None:
            self.unsupported_faults.add("radio_lost")
        if self.go2 is None:
            self.unsupported_faults.add("battery_low")
        self._turn_shafts(np.broadcast_to(robot.rest_pose, (4, 3)), np.zeros((4, 3)))

    @property
    def received(self) -> int:
        """The number of frames that the buses have had from a host."""
        return sum(bus.received for bus in self.buses.values())

    def stand_in(self, world: World, is_lying: bool) -> None:
        """Report a world's heat and charge. A Go2 that starts lying has just been switched on."""
        self._world = world
        self.windings = world.truth.motor_temperature
        if self.go2 and is_lying:
            self.go2.built_in.start()

    def sense(self, sensors: Sensors, faults: Container[str] = ()) -> None:
        """Bring every device to `sensors.time`, with these of FAULTS in force."""
        now = sensors.time
        active = {fault for fault in FAULTS if fault in faults} if faults else set()
        self._turn_shafts(sensors.q, sensors.qd)
        currents = (sensors.tau * self._ratio).ravel().tolist()
        for motor, current in zip(self.motors.values(), currents, strict=True):
            motor.current = current if 0 < abs(current) < _DIVERGED else None
        if self.windings is not None and self._has_thermometers:
            self._warm(self.windings, "motor_hot" in active)
        for name, bus in self.buses.items():
            bus.advance(now, active - self._spared[name])
        if self.go2:
            if self._world:
                true = self._world.true_robot
                self.go2.charge = max(
                    1, 100 * (1 - true.motors.spent / true.bodies.battery_capacity)
                )
            self.go2.sense(sensors, active)
        if self.imu:
            self.imu.sense(sensors, active)
        if self.receiver:
            self.receiver.advance(now, active)

    def act(self, commands: LegCommands) -> None:
        """Fill `commands` with what the motors are doing now. A limp one has no gains or torque."""
        motors = self.motors.values()
        _PACK_LAWS(self._laws.raw, 0, *itertools.chain(*map(Shaft.law, motors)))
        _write_commands(self._laws, commands)
        commands.enable = any(motor.enabled for motor in motors)

    def _warm(self, windings: Array, is_hot: bool) -> None:
        struck = self.struck_by.get("motor_hot", []) * is_hot
        for (name, motor), degrees in zip(
            self.motors.items(), windings.ravel().tolist(), strict=True
        ):
            if isinstance(motor, MitMotor) and name not in struck and degrees < _DIVERGED:
                motor.temperature = degrees

    def _turn_shafts(self, q: Any, qd: Any) -> None:
        angles = (q / self._ratio + self._offset).ravel().tolist()
        speeds = (qd / self._ratio).ravel().tolist()
        for (name, motor), angle, speed in zip(self.motors.items(), angles, speeds, strict=True):
            motor.plugged = name not in self.unplugged
            if abs(angle) + abs(speed) < _DIVERGED:
                motor.angle = angle
                motor.speed = speed


@stage
def _write_commands(laws: _Laws, out: LegCommands) -> None:
    for leg in range(4):
        for j in range(3):
            law = laws.of_motor[leg, j]
            factor = laws.to_joint[leg, j]
            out.q_des[leg, j] = (law[0] - laws.offset[leg, j]) * factor[0]
            out.qd_des[leg, j] = law[1] * factor[1]
            out.kp[leg, j] = law[2] * factor[2]
            out.kd[leg, j] = law[3] * factor[3]
            out.tau_ff[leg, j] = law[4] * factor[4]


def _make_bus(rig: Rig, name: str) -> Bus:
    device = rig.buses[name]
    joints = rig.joints_on(name)
    driver = _emulated(f"buses.{name}", device.driver, _HIGHEST_ID)
    if not joints:
        raise InputError(f"buses.{name}: no joint is on it")
    motors = []
    for joint_name, joint in joints.items():
        with located(f"joints.{joint_name}"):
            if joint.id > _HIGHEST_ID[driver]:
                raise InputError(f"id: got {joint.id}; expected 1 to {_HIGHEST_ID[driver]}")
            if driver == "can":
                motors.append(MitMotor(joint.id, motor_of(joint)))
    if driver == "unitree":
        return Go2Board()
    if driver == "can":
        return CanBus(motors, _numbers(device, "master_id"))
    return (SpineBoard if driver == "spine" else TiChain)(joint.id for joint in joints.values())


def _make_imu(mount: ImuMount) -> Imu:
    if _emulated("imu", mount.driver, _IMUS) == "vectornav":
        return VectorNav(mount.mounting, *_numbers(mount, "baud")[:1])
    return Microstrain(mount.mounting)


def option_number(device: Device, option: str, default: int) -> int:
    """Return an option that is a whole number."""
    return next(iter(_numbers(device, option)), default)


def _numbers(device: Device, option: str) -> list[int]:
    """Return an option that is one whole number or several. The driver explains a bad one."""
    given = device.options.get(match_name(option, device.options) or option)
    return [n for n in (given if isinstance(given, list) else [given]) if isinstance(n, int)]


def _emulated(key: str, driver: str, known: Iterable[str]) -> str:
    with located(f"{key}.driver: cannot be emulated"):
        return choose("driver", driver, known)
