"""The driver of one CAN bus of MIT-frame motors."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cheetah.files.errors import InputError, located
from robot.drivers.base import NEVER, DeviceError
from robot.drivers.can import codec
from robot.drivers.can.adapters import BUS_OFF, ERROR, RESTARTED, Frame, adapter_for
from robot.drivers.can.codec import ENTER, EXIT, KD_RANGE, KP_RANGE, NEUTRAL
from robot.drivers.can.port import CanOptions, open_can
from robot.drivers.joint_map import BusJoints, Ranges, TableDriver
from robot.rig.format import Device, JointWiring
from robot.rig.motor_presets import motor_of

MOST_LOAD = 0.9  # of the bus's time, in the worst case. The rest is for retries
# What every motor gets on successive steps. Each frame is repeated, in case one is lost.
_ENABLING = (ENTER, NEUTRAL, ENTER, NEUTRAL, ENTER)
_DISABLING = (NEUTRAL, NEUTRAL, EXIT, EXIT)  # neutral first, or a motor keeps its gains
_EXIT_EVERY = 50  # steps while disabled, for a motor that was out of reach before
_ENTER_TIME = 0.1  # [s] that a motor has to say that it is enabled
_ASK_EVERY = 25  # steps, in which each RobStride motor is asked once for its faults
# Steps of silence after which a disabled CubeMars motor is entered to be read: at first, and again.
_FIRST_ENTERING = 25
_NEXT_ENTERING = 3
_REFUSING = 5  # steps in a row in which the adapter refuses a frame, which is a fault


class CanDriver(TableDriver):
    """Sends each motor one frame per step. On a real bus, its reply is read by the next step."""

    Options = CanOptions  # type: ignore[assignment]

    def __init__(
        self, device: Device, joints: Mapping[str, JointWiring], period: float, port: Any = None
    ) -> None:
        super().__init__(device, joints, period, port)
        self._ids = [joint.id for joint in joints.values()]
        self.motors = []
        for name, joint in joints.items():
            with located(f"joints.{name}.motor"):
                self.motors.append(motor_of(joint))
        ranges = [
            Ranges(
                motor.position_range, motor.velocity_range, KP_RANGE, KD_RANGE, motor.torque_range
            )
            for motor in self.motors
        ]
        self._map = BusJoints(joints, ranges)
        count = len(joints)
        self._senders = self._find_senders()
        self._identifiers = {identifier for identifier, _ in self._senders}
        self.load = self._checked_load()  # the share of the bus's time, in the worst case
        self.replies: list[codec.Reply | None] = [None] * count  # the last of each joint's motor
        self._reply_counts = [0] * count
        self._heard = list(self._map.motor_readings.T)  # of each joint
        self._silences = [0] * count  # steps since each last answered, while disabled
        self._enterings = [0] * count  # times that each was entered to be read
        self._tells_when_asked = [motor.family == "robstride" for motor in self.motors]
        self._faults = [""] * count
        self._has_entered = [False] * count
        self._sent: Sequence[Frame] = ()
        self._refusals = 0  # steps in a row
        self._is_bus_off = False
        self._drained_at = math.inf  # [s] when no frame was left unread
        self._is_open = False
        self._enable = False
        self._switched_at = NEVER
        self._steps = 0
        self._sequence: Iterator[bytes] = iter(())

    @property
    def address(self) -> object:
        return self.options.interface, self.device.port, self.options.passed_on

    def answered(self) -> list[float]:
        """Return the share of its frames that each motor has answered, however late."""
        asked = [2 * entered or max(self._steps, 1) for entered in self._enterings]  # but for EXIT
        return [count / most for count, most in zip(self._reply_counts, asked, strict=True)]

    def _find_senders(self) -> dict[tuple[int, int], int]:
        """Return the index of the joint that a reply is from, by its identifier and first byte."""
        senders: dict[tuple[int, int], int] = {}
        for index, (name, joint) in enumerate(self.joints.items()):
            motor = self.motors[index]
            place = f"joints.{name}.id: got {joint.id}"
            identifiers = codec.reply_identifiers(motor, joint.id, self.options.master_id)
            if joint.id in self.options.master_id:
                raise InputError(f"{place}, the bus's master_id. It would obey the others' replies")
            for key in ((i, b) for i in identifiers for b in codec.first_bytes(motor, joint.id)):
                if (other := senders.setdefault(key, index)) != index:
                    raise InputError(
                        f"{place}, whose replies look like those of {self._map.names[other]}. "
                        "A Damiao motor tells only the low four bits of its ID"
                    )
        return senders

    def _checked_load(self) -> float:
        times = [codec.exchange_bits(motor) / self.options.bitrate for motor in self.motors]
        load = sum(times) / self.period
        if load > MOST_LOAD:
            bus = next(iter(self.joints.values())).bus
            terms = [f"{1e6 * t:.0f}" for t in times]
            raise InputError(
                f"buses.{bus}: overloaded. Its {len(times)} motors need {' + '.join(terms)} = "
                f"{1e6 * sum(times):.0f} µs of every {1e6 * self.period:.0f} µs, which is "
                f"{load:.0%}; expected at most {MOST_LOAD:.0%}. "
                "Spread them over more buses, or raise controller_dt"
            )
        return load

    def open(self) -> None:
        if self.port is None:
            self.port = open_can(self.device.port, self.options)
        try:
            self._adapter = adapter_for(self.port, self.device.port)
        except DeviceError:
            self.close()
            raise
        self._is_open = True
        self._disable_now()  # an earlier run may have left them enabled

    def step(self, now: float) -> None:
        targets, enable = self.commands
        if enable != self._enable:
            self._enable = enable
            self._sequence = iter(_ENABLING if enable else (*_DISABLING, codec.CLEAR_FAULT))
            self._switched_at = now
            self._has_entered = [False] * len(self._ids)
            self._silences = [0] * len(self._ids)
        frame = next(self._sequence, None)
        fault = ""
        self._steps += 1
        self.is_enabled = enable and frame is None
        if self.is_enabled:
            fault = self._map.fit(targets)
            self._send(self._command_frames())
        else:
            self._send(self._sequence_frames(frame) if frame else self._idle_frames())
        self._receive(now)
        fault = self._adapter_fault() or next(filter(None, self._faults), fault)
        self.readings, self.torque = self._map.read(fault)

    def close(self) -> None:
        if self.port is not None:
            if self._is_open:
                self._disable_now()
            self.port.shutdown()
            self.port = None
            self._is_open = False
            self.is_enabled = False

    def _command_frames(self) -> list[Frame]:
        rows = zip(self._ids, self.motors, self._map.motor_targets.T.tolist(), strict=True)
        frames = [(motor_id, codec.encode_command(motor, *row)) for motor_id, motor, row in rows]
        if (asked := self._asked()) is not None:  # it keeps its last command for this step
            frames[asked] = self._ids[asked], codec.ASK_FAULT
        return frames

    def _sequence_frames(self, frame: bytes) -> list[Frame]:
        """A fault is cleared only once it has stopped the robot, and only where that is known."""
        motors = zip(self._ids, self.motors, self._faults, strict=True)
        is_for_all = frame != codec.CLEAR_FAULT
        return [
            (motor_id, frame if is_for_all or (fault and motor.family in codec.LATCHING) else EXIT)
            for motor_id, motor, fault in motors
        ]

    def _idle_frames(self) -> list[Frame]:
        usual = NEUTRAL if self._steps % _EXIT_EVERY else EXIT
        asked = self._asked()
        frames: list[Frame] = []
        for index, motor_id in enumerate(self._ids):
            self._silences[index] += 1
            patience = _NEXT_ENTERING if self._enterings[index] else _FIRST_ENTERING
            if self._silences[index] >= patience and self.motors[index].family == "cubemars":
                self._silences[index] = 0
                self._enterings[index] += 1
                frames += [(motor_id, data) for data in codec.READ_IDLE]
            else:
                frames.append((motor_id, codec.ASK_FAULT if index == asked else usual))
        return frames

    def _asked(self) -> int | None:
        """Return the index of the motor to ask for its faults in this step, if any."""
        index = self._steps % _ASK_EVERY - 1
        return index if 0 <= index < len(self._ids) and self._tells_when_asked[index] else None

    def _disable_now(self) -> None:
        for frame in _DISABLING:
            self._send(self._sequence_frames(frame))
            time.sleep(self.period)
            self._adapter.receive()

    def _send(self, frames: list[Frame]) -> None:
        if self._refusals:  # each motor in turn goes first, so that damping reaches all
            first = self._ids[self._refusals % len(self._ids)]
            at = [identifier for identifier, _ in frames].index(first)
            frames = frames[at:] + frames[:at]
        self._sent = frames
        refused = len(frames) - self._adapter.send(frames)
        self.unsent += refused
        self._refusals = self._refusals + 1 if refused else 0

    def _receive(self, now: float) -> None:
        """What waited through a pause, or in a backlog, is as old as the last look before that."""
        arrived = min(now, self._drained_at + 2 * self.period)
        for frame in self._adapter.receive():
            identifier, data = frame
            if identifier in self._identifiers:
                if frame not in self._sent:  # some interfaces echo
                    self._take(identifier, data, arrived)
            elif identifier & ERROR:
                self.bad += 1
                if identifier & (BUS_OFF | RESTARTED):
                    self._is_bus_off = bool(identifier & BUS_OFF)
        if not self._adapter.is_behind:
            self._drained_at = now

    def _take(self, identifier: int, data: bytes, arrived: float) -> None:
        index = self._senders.get((identifier, data[0])) if data else None
        was_asked = index is not None and self._tells_when_asked[index]
        if index is not None and was_asked and (told := codec.decode_fault(data)) is not None:
            self._count_reply(index)
            self._faults[index] = told and f"{self._map.names[index]}: {told}"
            return
        if index is None or not (reply := codec.decode_reply(self.motors[index], data)):
            self.bad += identifier not in self._ids  # which would be a late echo
            return
        self._count_reply(index)
        self.replies[index] = reply
        _, position, velocity, torque, temperature, fault, is_enabled = reply
        self._heard[index][:] = arrived, position, velocity, temperature, torque
        if is_enabled:
            self._has_entered[index] = True
        elif is_enabled is False and self.is_enabled and not fault:
            if self._has_entered[index]:
                fault = "the motor has dropped out of motor mode"
            elif arrived - self._switched_at > _ENTER_TIME:
                fault = "the motor does not enter motor mode"
        if not was_asked:
            self._faults[index] = fault and f"{self._map.names[index]}: {fault}"

    def _count_reply(self, index: int) -> None:
        self.good += 1
        self._reply_counts[index] += 1
        self._silences[index] = 0
        self._is_bus_off = False

    def _adapter_fault(self) -> str:
        if self._is_bus_off:
            return f"{self.device.port} is in bus-off, and sends nothing. Check its wiring"
        if self._refusals >= _REFUSING:
            return (
                f"{self.device.port} refuses frames: no motor has power, "
                "or the adapter's queue is too short, or its line too slow"
            )
        return ""
