"""A VectorNav VN-100."""

import binascii
import functools
import operator
import re
from collections.abc import Sequence

from sim.emulators.imu import Imu, Stream, singles

_BASE_RATE = 800  # [Hz]
_HEADER = b"\x01\x30\x01"  # the common group: quaternion, rate and acceleration
_PACKET_BITS = 460
_ORDER = [1, 2, 3, 0, 4, 5, 6, 7, 8, 9]  # the quaternion's scalar comes last
_MODEL = 1
_BAUD = 5
_BINARY_OUTPUT = 75
_BAD_CHECKSUM = 3
_BAD_COMMAND = 4
_BAD_PARAMETER = 7
_BAD_REGISTER = 8
_READ_ONLY = 9
_TOO_FAST = 12
_LONGEST_LINE = 256  # [bytes]


class VectorNav(Imu):
    """It sends nothing until binary output 1 is set, on either of its ports."""

    def __init__(self, mounting: Sequence[float] = (0.0, 0.0, 0.0), baud: int = 115200) -> None:
        super().__init__(mounting)
        self._registers = {
            _MODEL: "VN-100T",
            _BAUD: str(baud),
            7: "40",
            35: "1,0,1,1",
            _BINARY_OUTPUT: "0,0,0",
            85: "0,4,4,4,0,0,3,3,3,0",
        }
        self._output: Stream | None = None

    @property
    def streaming(self) -> bool:
        """Whether a host has switched its output on."""
        return self._output is not None

    def write(self, data: bytes, /) -> int:
        """Take bytes from the host, and answer each line that they complete."""
        *lines, rest = (self._request + data).split(b"\n")
        self._request = rest[-_LONGEST_LINE:]
        for line in lines:
            if found := re.search(rb"\$([ -#%-)+-~]*)\*(\w\w)\r?$", line[-_LONGEST_LINE:]):
                body = found[1].decode()
                checksum = found[2].decode().upper()
                intact = checksum in (_checksum(body), "XX")
                answer = self._obey(body) if intact else _error(_BAD_CHECKSUM)
                self._send(f"${answer}*{_checksum(answer)}\r\n".encode())
        return len(data)

    def _obey(self, body: str) -> str:
        found = re.fullmatch(r"VNRRG,(\d+)|VNWRG,(\d+),(.+)", body)
        if not found:
            return _error(_BAD_COMMAND)
        register = int(found[1] or found[2])
        value = found[3]
        if register not in self._registers:
            return _error(_BAD_REGISTER)
        if value and register == _MODEL:
            return _error(_READ_ONLY)
        if value and register == _BAUD and not value.isdigit():
            return _error(_BAD_PARAMETER)
        if value and register == _BINARY_OUTPUT and (refusal := self._set_output(value)):
            return _error(refusal)
        self._registers[register] = value or self._registers[register]
        return f"{body[:5]},{register:02},{self._registers[register]}"

    def _set_output(self, value: str) -> int:
        if value.startswith("0,"):
            self._output = None
            return 0
        found = re.fullmatch(r"[123],0*([1-9]\d*),0*1,0*130", value)
        if not found:
            return _BAD_PARAMETER
        period = int(found[1]) / _BASE_RATE
        if period * int(self._registers[_BAUD]) < _PACKET_BITS:
            return _TOO_FAST
        self._output = Stream(period)
        return 0

    def stream(self, now: float, reading: list[float]) -> None:
        if self._output and (due := self._output.take(now, reading)) is not None:
            body = _HEADER + singles([due[i] for i in _ORDER], "little")
            self._send(b"\xfa" + body + binascii.crc_hqx(body, 0).to_bytes(2))


def _checksum(body: str) -> str:
    return f"{functools.reduce(operator.xor, body.encode(), 0):02X}"


def _error(code: int) -> str:
    return f"VNERR,{code:02X}"
