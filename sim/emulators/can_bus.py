"""MIT-frame motors on a CAN bus."""

import collections
import itertools
import math
from collections.abc import Container, Sequence
from typing import NamedTuple

import can

from sim.emulators.bus import Bus
from sim.emulators.mit_motor import MitMotor

_REGISTER_REQUEST = 0x7FF
_OVER_CURRENT = {"cubemars": 2, "damiao": 0xA, "robstride": 1 << 14}
_OVERHEATED = 120.0  # [°C]
_QUEUE = 256  # frames that a host may leave unread


class Frame(NamedTuple):
    """What a host receives."""

    identifier: int
    data: bytes
    is_error: bool = False


_CRC_ERROR = Frame(0x88, bytes([0, 0, 0, 0x08, 0, 0, 0, 0]), True)  # as SocketCAN reports one
_BUS_OFF = Frame(0x40, bytes(8), True)


class CanBus(Bus):
    """It is also a CanPort, on which the reply is there as soon as `send` returns."""

    def __init__(self, motors: list[MitMotor], master_ids: Sequence[int] = ()) -> None:
        """The motors take `master_ids` in turn, as the identifiers of their replies."""
        self._motors = {motor.id: motor for motor in motors}
        self._master_ids = dict(zip(self._motors, itertools.cycle(master_ids), strict=False))
        super().__init__(dict(self._motors))
        telling = {
            "motor_fault": [motor.id for motor in motors if motor.family in _OVER_CURRENT],
            "motor_hot": [motor.id for motor in motors if motor.family != "mit"],
        }
        self.struck_by = {fault: ids[:1] for fault, ids in telling.items() if ids}
        self.queue_length = math.inf  # frames that the host's adapter takes between two `advance`s
        self._queued = 0
        self._is_bus_off = False
        self._faulty = False
        self._hot = False
        self._now = 0.0
        self._temperature_before = 0.0
        self._unread: collections.deque[Frame] = collections.deque()

    def advance(self, now: float, faults: Container[str]) -> None:
        """Let the motors' clocks reach `now` [s]."""
        super().advance(now, faults)
        self._now = now
        self._queued = 0
        if ("motor_fault" in faults) != self._faulty:
            self._faulty = not self._faulty
            for motor in map(self._motors.__getitem__, self.struck_by.get("motor_fault", ())):
                motor.set_fault(_OVER_CURRENT[motor.family] * self._faulty)
        if ("motor_hot" in faults) != self._hot:
            self._hot = not self._hot
            for motor in map(self._motors.__getitem__, self.struck_by.get("motor_hot", ())):
                temperature = _OVERHEATED if self._hot else self._temperature_before
                self._temperature_before = motor.temperature
                motor.temperature = temperature
        for motor in self._motors.values():
            motor.advance(now)

    def go_bus_off(self) -> None:
        """Let the host's adapter leave the bus, as after 32 failed sendings, for good."""
        self._is_bus_off = True
        self._unread.append(_BUS_OFF)

    def deliver(self, identifier: int, data: bytes) -> Frame | None:
        """Put a standard data frame on the bus, and return what comes back."""
        self.received += 1
        asks_register = identifier == _REGISTER_REQUEST and len(data) == 8
        motor = self._motors.get(data[0] if asks_register else identifier)
        if motor is None or not motor.plugged or not (asks_register or motor.id == identifier):
            return None
        reply = motor.read_register(data) if asks_register else motor.receive(data)
        if not reply or self.silent:
            return None
        if self.corrupt:  # a controller never passes on a frame that fails its CRC
            return _CRC_ERROR if self.received % 2 else Frame(self._reply_id(motor), reply[:4])
        return Frame(self._reply_id(motor), reply)

    def send(self, message: can.Message, /, timeout: float | None = None) -> None:
        """Take a frame from the host."""
        self._queued += 1
        if self._is_bus_off or self._queued > self.queue_length:
            raise can.CanOperationError("No buffer space available")
        if message.is_extended_id or message.is_remote_frame:
            return
        reply = self.deliver(message.arbitration_id, bytes(message.data))
        if reply and len(self._unread) < _QUEUE:
            self._unread.append(reply)

    def recv(self, timeout: float | None = None) -> can.Message | None:
        """Return the oldest unread frame, without waiting."""
        if not self._unread:
            return None
        identifier, data, is_error = self._unread.popleft()
        return can.Message(self._now, identifier, False, is_error_frame=is_error, data=data)

    def shutdown(self) -> None:
        """Let the host go."""
        self._unread.clear()

    def _reply_id(self, motor: MitMotor) -> int:
        if motor.family == "cubemars":
            return motor.id
        return self._master_ids.get(motor.id, 0)
