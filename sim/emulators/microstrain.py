"""A Lord Microstrain IMU, which speaks MIP."""

import itertools
import struct
from collections.abc import Sequence

from sim.emulators.imu import ACCELEROMETER, GYRO, QUAT, Imu, Stream, singles

_SYNC = b"\x75\x65"
_BASE_RATE = 500  # [Hz]
_G = 9.81  # [m/s²]
_IMU = 0x80
_FILTER = 0x82
_OFFERED = {_IMU: (0x04, 0x05), _FILTER: (0x03,)}
_ACCEPTED = 0
_UNKNOWN_COMMAND = 1
_BAD_CHECKSUM = 2
_BAD_PARAMETER = 3
_UNKNOWN_SET = 6
_NAMES = (b"3DM-GX5", b"emulated", b"0", b"0", b"")
# The commands that change nothing here, with the field that follows their acknowledgement.
_FIXED_ANSWERS = {
    (0x01, 0x01): b"",  # ping
    (0x01, 0x03): b"\x54\x81\x05\xfe" + b"".join(name.rjust(16) for name in _NAMES),
    (0x0C, 0x06): b"\x04\x83" + _BASE_RATE.to_bytes(2),
    (0x0C, 0x0B): b"\x04\x8a" + _BASE_RATE.to_bytes(2),
    (0x0C, 0x3E): b"",  # coning and sculling
    (0x0D, 0x01): b"",  # reset the filter
    (0x0D, 0x02): b"",  # initial attitude
    (0x0D, 0x18): b"",  # heading source
}
# What the CV7 and GQ7 may lack. They take a format, and a stream, by the set of its data.
_OLDER_ONLY = [(0x7F, 0x10), (0x0D, 0x02), (0x0D, 0x18)]
_OLDER_ONLY += [(0x0C, command) for command in (0x06, 0x08, 0x0A, 0x0B, 0x3E)]
_QUAT_FIELD = 0x03
_GYRO_FIELD = 0x05
_IMU_FORMAT = 0x08


class Microstrain(Imu):
    """It sends nothing until it has been given a format, and a stream is switched on."""

    def __init__(self, mounting: Sequence[float] = (0.0, 0.0, 0.0)) -> None:
        super().__init__(mounting)
        self.is_newer = False  # it is a CV7, and not a GX5
        self.valid = True  # the filter's flag
        self._formats: dict[int, dict[int, Stream]] = {_IMU: {}, _FILTER: {}}
        self._on: set[int] = set()

    @property
    def streaming(self) -> bool:
        """Whether a host has switched its output on."""
        return bool(self._on)

    def write(self, data: bytes, /) -> int:
        """Take bytes from the host, and answer each command that they complete."""
        request = self._request
        request += data
        while (start := request.find(_SYNC)) >= 0:
            del request[:start]
            if len(request) < 4 or len(request) < request[3] + 6:
                return len(data)
            packet = bytes(request[: request[3] + 6])
            intact = packet == _packet(packet[2], packet[4:-2])
            del request[: len(packet) if intact else 2]
            fields = packet[4:-2]
            while len(fields) >= 2 and fields[0] >= 2:
                field = fields[: fields[0]]
                fields = fields[fields[0] :] if intact else b""
                code, more = (
                    self._obey(packet[2], field[1], field[2:]) if intact else (_BAD_CHECKSUM, b"")
                )
                self._send(_packet(packet[2], bytes([4, 0xF1, field[1], code]) + more))
        del request[:-1]
        return len(data)

    def _obey(self, group: int, command: int, data: bytes) -> tuple[int, bytes]:
        match group, command, *data:
            case _ if self.is_newer and (group, command) in _OLDER_ONLY:
                return _UNKNOWN_COMMAND, b""
            case (0x0C, 0x0F, 1, 0x80 | 0x82 as data_set, count, *entries) if (
                self.is_newer and len(entries) == 3 * count
            ):
                return self._set_format(data_set, bytes(entries)), b""
            case (0x0C, 0x11, 1, 0x80 | 0x82 as data_set, 0 | 1 as on) if self.is_newer:
                (self._on.add if on else self._on.discard)(data_set)
            case (0x01, 0x02 | 0x7E):  # idle, reset
                self._on.clear()
            case (0x7F, 0x10, 1, 1):  # standard mode
                pass
            case (0x7F, 0x10, 2, *_):
                return _ACCEPTED, b"\x03\x90\x01"
            case (0x0C, 0x08 | 0x0A, 1, count, *entries) if len(entries) == 3 * count:
                return self._set_format(
                    _IMU if command == _IMU_FORMAT else _FILTER, bytes(entries)
                ), b""
            case (0x0C, 0x11, 1, 1 | 3 as source, 0 | 1 as on) if not self.is_newer:
                (self._on.add if on else self._on.discard)(_IMU if source == 1 else _FILTER)
            case (0x0C, 0x08 | 0x0A | 0x11, *_) | (0x7F, 0x10, *_):
                return _BAD_PARAMETER, b""
            case _ if (group, command) in _FIXED_ANSWERS:
                return _ACCEPTED, _FIXED_ANSWERS[group, command]
            case _:
                return _UNKNOWN_COMMAND if group in (0x01, 0x0C, 0x0D, 0x7F) else _UNKNOWN_SET, b""
        return _ACCEPTED, b""

    def _set_format(self, group: int, entries: bytes) -> int:
        decimations = dict(struct.iter_unpack(">BH", entries))
        if not all(field in _OFFERED[group] and n > 0 for field, n in decimations.items()):
            return _BAD_PARAMETER
        self._formats[group] = {field: Stream(n / _BASE_RATE) for field, n in decimations.items()}
        return _ACCEPTED

    def stream(self, now: float, reading: list[float]) -> None:
        for group in sorted(self._on):
            fields = b""
            for field, stream in self._formats[group].items():
                if (due := stream.take(now, reading)) is not None:
                    fields += self._field(field, due)
            if fields:
                self._send(_packet(group, fields))

    def _field(self, descriptor: int, reading: list[float]) -> bytes:
        if descriptor == _QUAT_FIELD:
            data = singles(reading[QUAT], "big") + self.valid.to_bytes(2)
        elif descriptor == _GYRO_FIELD:
            data = singles(reading[GYRO], "big")
        else:
            data = singles([each / _G for each in reading[ACCELEROMETER]], "big")
        return bytes([len(data) + 2, descriptor]) + data


def _packet(group: int, fields: bytes) -> bytes:
    body = _SYNC + bytes([group, len(fields)]) + fields
    return body + bytes([sum(body) % 256, sum(itertools.accumulate(body)) % 256])
