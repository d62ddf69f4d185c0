"""A motor that speaks the MIT frame, as Ben Katz's firmware 1.10 does."""

import math
import struct

from robot.rig.format import MotorRanges
from sim.emulators.bus import Law, Shaft

ENTER, EXIT, SET_ZERO = (b"\xff" * 7 + bytes([last]) for last in (0xFC, 0xFD, 0xFE))
_SPECIAL = b"\xff" * 6
_NEW_ID = 0xFA  # the last bytes of RobStride's special frames
_FAULTS = 0xFB
_CLEAR_FAULT = b"\xff" * 7 + bytes([_FAULTS])
_LATCHING = ("damiao", "robstride")
KP_RANGE = 500.0
KD_RANGE = 5.0
_ROUNDING = 1e-9  # [s]


class MitMotor(Shaft):
    """Set `temperature` and `fault_code` freely: the replies carry what its family's can."""

    def __init__(self, identifier: int, kind: MotorRanges) -> None:
        super().__init__()
        self.id = identifier
        self.family = kind.family
        self.ranges = kind.position_range, kind.velocity_range, kind.torque_range
        # Nobody has confirmed that the other makers' motors time out, so here they never do.
        self.timeout = 0.025 if self.family == "mit" else math.inf  # [s]
        self.temperature = 30.0  # [°C]
        self.fault_code = 0  # the maker's. A motor with a fault leaves motor mode
        self.fault_lasts = False  # its cause is still there, so it cannot be cleared
        self.answers_idle = True  # a CubeMars motor may answer only in motor mode
        self.volts: float | None = None  # with a value, a "mit" reply has the later 7th byte
        self._now = 0.0  # [s]
        self._heard = 0.0  # [s]

    def set_fault(self, code: int) -> None:
        """Begin a fault, or with 0, end its cause. Some families keep it until it is cleared."""
        self.fault_lasts = bool(code)
        if code or self.family not in _LATCHING:
            self.fault_code = code

    def advance(self, now: float) -> None:
        """Let its clock reach `now` [s]. After a time-out it stays in motor mode."""
        self._now = now
        if self.fault_code or not self.plugged:
            self.enabled = False
        if self.enabled and now - self._heard > self.timeout - _ROUNDING:
            self.command = (*self.command[:2], 0.0, 0.0, 0.0)

    def receive(self, data: bytes) -> bytes:
        """Act on a frame that is addressed to it, and return the reply, which may be empty."""
        self._heard = self._now
        if not (self.enabled or self.answers_idle or data in (ENTER, SET_ZERO)):
            return b""
        if data[:6] != _SPECIAL or not self._obey(data):
            if self.enabled:
                self.command = self._read_command(int.from_bytes(data.ljust(8, b"\0")))
        elif data[7] == _FAULTS and data != _CLEAR_FAULT:
            return struct.pack("<BI3x", self.id, self.fault_code)
        return self.reply(self.torque() if self.current is None else self.current)

    def _obey(self, data: bytes) -> bool:
        """Act on a special frame. Return False if to this family it is an ordinary command."""
        if data == ENTER:
            self.enabled = not self.fault_code  # with the gains that it had at the last exit
        elif data == EXIT:
            self.enabled = False
        elif data == SET_ZERO:
            self.zero = self.angle
        elif data == _CLEAR_FAULT and self.family in _LATCHING:
            self.fault_code *= self.fault_lasts
        elif self.family == "robstride" and data[7:] == bytes([_NEW_ID]):
            self.id = data[6]
        else:
            return self.family == "robstride" and data[7:] == bytes([_FAULTS])
        return True

    def reply(self, torque: float) -> bytes:
        """Return a reply. The current is limited, but position and velocity wrap around."""
        P, V, T = self.ranges
        p = int((self.angle - self.zero + P) * 0xFFFF / (2 * P)) & 0xFFFF
        v = int((self.speed + V) * 0xFFF / (2 * V)) & 0xFFF
        t = int((min(max(-T, torque), T) + T) * 0xFFF / (2 * T))
        first = self.id
        if self.family == "mit":
            last = b"" if self.volts is None else _bytes(int(self.volts * 255 / 40))
        elif self.family == "cubemars":
            last = _bytes(round(self.temperature) + 40, self.fault_code)
        elif self.family == "damiao":
            first = (self.fault_code or self.enabled) << 4 | self.id & 0xF
            last = _bytes(round(self.temperature)) * 2
        else:
            last = min(max(round(10 * self.temperature), 0), 0x7FFF).to_bytes(2)
        return (first << 40 | p << 24 | v << 12 | t).to_bytes(6) + last

    def read_register(self, request: bytes) -> bytes | None:
        """Answer a Damiao request for one of its ranges, or for its time-out, which is off."""
        values = {9: 0.0, **dict(zip((21, 22, 23), self.ranges, strict=True))}
        if self.family != "damiao" or request[:3] != bytes([self.id, 0, 0x33]):
            return None
        return request[:4] + struct.pack("<f", values[request[3]]) if request[3] in values else None

    def _read_command(self, word: int) -> Law:
        P, V, T = self.ranges
        return (
            (word >> 48) * 2 * P / 0xFFFF - P,
            (word >> 36 & 0xFFF) * 2 * V / 0xFFF - V,
            (word >> 24 & 0xFFF) * KP_RANGE / 0xFFF,
            (word >> 12 & 0xFFF) * KD_RANGE / 0xFFF,
            (word & 0xFFF) * 2 * T / 0xFFF - T,
        )


def _bytes(*values: int) -> bytes:
    return bytes(min(max(value, 0), 255) for value in values)
