"""Line: question and answer with the motors on a CAN bus."""

import collections
import math
import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import can

from robot.bringup.periodic import Clock
from robot.drivers.can import codec
from robot.drivers.ports import CanPort

_POLL_PERIOD = 1e-4  # [s] between looks for a reply
_QUICK = 0.002  # [s] for a reply, when trying every ID
_PATIENT = 0.05  # [s] and when asking one
_MOST_FRAMES = 256  # read at once, so that a babbling bus cannot hold us
_FULL_FRAME = 8  # [bytes]


class Found(NamedTuple):
    """What answers to one ID."""

    id: int
    family: str  # "" if its replies do not show it
    identifier: int  # of its replies
    motors: int  # that have this ID
    ranges: tuple[float, ...] | None  # position, velocity and torque, if it tells them


class Line:
    """It leaves no motor enabled by itself, and asks none for torque."""

    def __init__(self, port: CanPort, clock: Clock) -> None:
        self.port = port
        self.clock = clock
        self._sent = collections.deque[bytes](maxlen=len(codec.READ_IDLE))
        self._silent_when_idle: set[int] = set()  # IDs that answer only in motor mode

    def send(self, identifier: int, data: bytes) -> None:
        """Send a frame. If nobody acknowledges, that shows as a missing reply."""
        self._sent.append(data)
        try:
            self.port.send(can.Message(0.0, identifier, is_extended_id=False, data=data), 0)
        except (can.CanError, OSError):
            return

    def listen(self, seconds: float) -> Iterator[can.Message]:
        """Yield what has come, and comes within `seconds`, but for errors and our own echo."""
        end = self.clock.monotonic() + seconds
        while True:
            is_last = self.clock.monotonic() >= end
            for _ in range(_MOST_FRAMES):
                try:
                    message = self.port.recv(0)
                except (can.CanError, OSError):
                    break
                if message is None:
                    break
                if not (
                    message.is_error_frame or message.is_extended_id or message.data in self._sent
                ):
                    yield message
            if is_last:
                return
            self.clock.sleep(max(_POLL_PERIOD, seconds / 100))

    def ask(self, motor_id: int, data: bytes, seconds: float = _PATIENT) -> Iterator[can.Message]:
        """Send a frame to a motor, and yield what may be its replies."""
        list(self.listen(0))  # too late for an earlier question
        self.send(motor_id, data)
        return (message for message in self.listen(seconds) if _may_be_from(motor_id, message))

    def ask_idle(self, motor_id: int, seconds: float = _PATIENT) -> Iterator[can.Message]:
        """Do as `ask`, to read a motor that is disabled."""
        if motor_id not in self._silent_when_idle:
            return self.ask(motor_id, codec.NEUTRAL, seconds)
        list(self.listen(0))
        for data in codec.READ_IDLE:
            self.send(motor_id, data)
        return (message for message in self.listen(seconds) if _may_be_from(motor_id, message))

    def scan(self, ids: Iterable[int] = range(1, 256)) -> list[Found]:
        """Return the motors that answer a command of no torque, if need be in motor mode."""
        ids = list(ids)
        self._silent_when_idle = set()
        found = self._find(ids, [codec.NEUTRAL])
        self._silent_when_idle = set(ids) - {each.id for each in found}
        return sorted(found + self._find(sorted(self._silent_when_idle), codec.READ_IDLE))

    def _find(self, ids: Iterable[int], frames: Sequence[bytes]) -> list[Found]:
        asked = []
        likely = set[int]()
        for motor_id in ids:
            asked.append(motor_id)
            for data in frames:
                self.send(motor_id, data)
            for message in self.listen(_QUICK):  # which may answer an earlier one
                likely.update(each for each in asked[-16:] if _may_be_from(each, message))
        for message in self.listen(_PATIENT if asked else 0.0):
            likely.update(each for each in asked[-16:] if _may_be_from(each, message))
        examined = (self._examine(motor_id, len(frames)) for motor_id in sorted(likely))
        return [found for found in examined if found]

    def ranges(self, motor_id: int) -> tuple[float, ...] | None:
        """Return the ranges in a Damiao motor's registers. Other motors do not answer."""
        values = []
        for register in codec.RANGE_REGISTERS:
            self.send(codec.REGISTERS, request := codec.register_request(motor_id, register))
            heard = (each.data for each in self.listen(_PATIENT))
            reply = next(
                (data for data in heard if data[:4] == request[:4] and len(data) == _FULL_FRAME),
                None,
            )
            if reply is None:
                return None
            values.append(round(struct.unpack("<f", reply[4:])[0], 4))
        return tuple(values)

    def _examine(self, motor_id: int, frames: int) -> Found | None:
        if not (replies := list(self.ask_idle(motor_id))):
            return None
        identifier = replies[0].arbitration_id
        is_long = len(replies[0].data) == _FULL_FRAME
        ranges = self.ranges(motor_id) if is_long else None
        by_identifier = {motor_id: "cubemars", 0xFD: "robstride"}.get(identifier, "")
        family = "damiao" if ranges else by_identifier if is_long else "mit"
        return Found(motor_id, family, identifier, math.ceil(len(replies) / frames), ranges)


def _may_be_from(motor_id: int, message: can.Message) -> bool:
    data = message.data
    if len(data) == _FULL_FRAME:  # a Damiao motor gives only the low four bits
        return data[0] & 0xF == motor_id & 0xF
    return len(data) in (6, 7) and data[0] == motor_id
