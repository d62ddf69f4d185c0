"""The EtherCAT slave controllers of the TI boards: as much of one as a master needs to reach OP.

The real boards' description is not public, so the identity and the PDO indices are made up.
"""

import struct

from sim.emulators.ti_board import INPUT_SIZE, OUTPUT_SIZE, TiBoard, TiChain

INIT = 1
PRE_OP = 2
SAFE_OP = 4
OP = 8
ERROR = 0x10
_ONE_STEP_UP = {INIT: PRE_OP, PRE_OP: SAFE_OP, SAFE_OP: OP, OP: OP}
# AL status codes.
_UNSPECIFIED = 0x01
_BAD_CHANGE = 0x11
_NO_OUTPUTS = 0x19
_BAD_OUTPUTS = 0x1D
_BAD_INPUTS = 0x1E

# Registers, and the process data.
_FEATURES = 0x8
_STATION = 0x10
_LINKS = 0x110
_CONTROL = 0x120
_STATUS = 0x130
_CODE = 0x134
_EEPROM_COMMAND = 0x502
_EEPROM_ADDRESS = 0x504
_EEPROM_DATA = 0x508
_FMMUS = 0x600
_SYNC_MANAGERS = 0x800
_OUTPUTS = 0x1000
_INPUTS = 0x1200
_MEMORY = 0x2000
_HAS_CLOCK = 0x04
_EEPROM_READ = 0x0100
_EEPROM_IDLE = 0x0040
_PASSES_ON = 0x5A31  # of _LINKS: port 1 is open
_END_OF_CHAIN = 0x5611  # port 1 is closed
_FMMU = struct.Struct("<IH2xHxBB3x")  # logical start, size, physical start, access, active

# How each command picks its slaves, and its access.
_READ = 1
_WRITE = 2
_MAPPABLE = (_INPUTS, INPUT_SIZE, _READ), (_OUTPUTS, OUTPUT_SIZE, _WRITE)
_POSITION, _STATION_ADDRESS, _ALL, _LOGICAL = range(4)
_COMMANDS = {3 * mode + access: (mode, access) for mode in range(4) for access in (1, 2, 3)}
_SHARE_CLOCK = {13: _POSITION, 14: _STATION_ADDRESS}  # one slave is read, and the rest written
_HEADER = struct.Struct("<BxHHH2x")  # command, slave, register, size and flags
_FIRST_DATAGRAM = 16
_MORE = 0x8000


def _category(kind: int, data: bytes) -> bytes:
    return struct.pack("<2H", kind, (len(data) + 1) // 2) + data + bytes(len(data) % 2)


def _pdo(index: int, objects: int, sync_manager: int, size: int) -> bytes:
    words = range(1, size // 4 + 1)
    entries = (struct.pack("<HBxBB2x", objects, word, 0x07, 32) for word in words)
    return struct.pack("<HBB4x", index, len(words), sync_manager) + b"".join(entries)


_NAME = b"Emulated TI board"
_BUFFERS = ((_OUTPUTS, OUTPUT_SIZE, 0x64, 3), (_INPUTS, INPUT_SIZE, 0x20, 4))
_EEPROM = b"".join(
    [
        struct.pack("<16x4I96x", 0, 1, 1, 0),  # vendor, product, revision, serial; no mailbox
        _category(10, bytes([1, len(_NAME)]) + _NAME),
        _category(30, bytes([0, 0, 1, 1]).ljust(32, b"\0")),
        _category(40, bytes([1, 2])),  # an FMMU for outputs, and one for inputs
        _category(41, b"".join(struct.pack("<HHBxBB", *b[:3], 1, b[3]) for b in _BUFFERS)),
        _category(50, _pdo(0x1A00, 0x6000, 1, INPUT_SIZE)),
        _category(51, _pdo(0x1600, 0x7000, 0, OUTPUT_SIZE)),
    ]
)


class SlaveController:
    """One board's registers, and its state machine."""

    def __init__(self, board: TiBoard, is_last: bool) -> None:
        self._board = board
        self._memory = bytearray(_MEMORY)
        self.station = 0  # the address that the master gave it
        self._maps: list[tuple[int, int, int]] = []  # logical start, size and access
        self._has_outputs = False
        self._put(_FEATURES, _HAS_CLOCK)
        self._put(_LINKS, _END_OF_CHAIN if is_last else _PASSES_ON)
        self._put(_EEPROM_COMMAND, _EEPROM_IDLE)
        self._enter(INIT)

    def notice_trip(self) -> None:
        """Leave OP, if the board has a fault."""
        if self._board.tripped and self.state == OP:
            self._enter(SAFE_OP, _UNSPECIFIED)

    def access(self, register: int, data: memoryview, access: int, merge: bool = False) -> int:
        """Read into `data`, write it, or both. Return what the working counter gains."""
        span = slice(register, register + len(data))
        given = bytes(data)
        if span.stop > _MEMORY:
            return 0
        if access & _READ:
            found = self._memory[span]
            data[:] = bytes(a | b for a, b in zip(found, given, strict=True)) if merge else found
        if access & _WRITE:
            self._memory[span] = given
            self._act_on(range(span.start, span.stop))
        return 3 if access == _READ | _WRITE else 1

    def exchange(self, address: int, data: memoryview, access: int) -> int:
        """Do the same at a logical address, for each buffer that lies whole in `data`."""
        done = 0
        for start, size, way in self._maps if self.state >= SAFE_OP else ():
            at = start - address
            if not (way & access and 0 <= at <= len(data) - size):
                continue
            if way == _READ:
                data[at : at + size] = self._board.read()
                done = done | _READ
            elif not self._code:
                self._has_outputs = True
                done = done | _WRITE
                if self.state == OP:
                    self._board.write(bytes(data[at : at + size]))
        return done if access == _READ | _WRITE else int(bool(done))

    def _act_on(self, written: range) -> None:
        if _CONTROL in written:
            self._request(self._get(_CONTROL))
        if _EEPROM_COMMAND in written:
            if self._get(_EEPROM_COMMAND) & _EEPROM_READ:
                found = _EEPROM[2 * self._get(_EEPROM_ADDRESS) :][:8]
                self._memory[_EEPROM_DATA : _EEPROM_DATA + 8] = found.ljust(8, b"\xff")
            self._put(_EEPROM_COMMAND, _EEPROM_IDLE)
        maps = _FMMU.iter_unpack(self._memory[_FMMUS : _FMMUS + 4 * _FMMU.size])
        self._maps = [
            (start, size, way)
            for start, size, buffer, way, active in maps
            if active & 1 and (buffer, size, way) in _MAPPABLE
        ]
        self.station = self._get(_STATION)

    def _request(self, control: int) -> None:
        wanted = control & 0xF
        acknowledged = control & ERROR
        if self._code and not acknowledged and wanted != INIT:
            return
        refusal = self._refusal(wanted)
        self._enter(min(self.state, SAFE_OP) if refusal else wanted, refusal)

    def _refusal(self, wanted: int) -> int:
        if wanted not in _ONE_STEP_UP or wanted > _ONE_STEP_UP[self.state]:
            return _BAD_CHANGE
        if (self.state, wanted) == (PRE_OP, SAFE_OP):
            for i, code in enumerate((_BAD_OUTPUTS, _BAD_INPUTS)):
                found = struct.unpack_from("<2H", self._memory, _SYNC_MANAGERS + 8 * i)
                if found != _BUFFERS[i][:2]:
                    return code
        if wanted == OP and not self._has_outputs:
            return _NO_OUTPUTS
        return _UNSPECIFIED if wanted == OP and self._board.tripped else 0

    def _enter(self, state: int, code: int = 0) -> None:
        self.state = state
        self._code = code
        self._has_outputs &= state >= SAFE_OP
        self._put(_STATUS, state | (ERROR if code else 0))
        self._put(_CODE, code)
        if state != OP:
            self._board.drop_outputs()

    def _get(self, register: int) -> int:
        return int.from_bytes(self._memory[register : register + 2], "little")

    def _put(self, register: int, value: int) -> None:
        self._memory[register : register + 2] = value.to_bytes(2, "little")


class Segment:
    """A chain of boards, as an Ethernet frame passes through it."""

    def __init__(self, chain: TiChain) -> None:
        self._chain = chain
        last = chain.boards[-1]
        self.slaves = [SlaveController(board, board is last) for board in chain.boards]

    def process(self, sent: bytes) -> bytes | None:
        """Return the frame that comes back. An adapter drops a corrupt one."""
        frame = memoryview(bytearray(sent))
        at = _FIRST_DATAGRAM
        flags = _MORE
        for slave in self.slaves:
            slave.notice_trip()
        while flags & _MORE:
            if at + _HEADER.size > len(frame):
                return None
            command, slave_field, register, flags = _HEADER.unpack_from(frame, at)
            end = at + _HEADER.size + (flags & 0x7FF)
            if end + 2 > len(frame):
                return None
            data, (counter,) = frame[at + _HEADER.size : end], struct.unpack_from("<H", frame, end)
            slave_field, gained = self._pass(command, slave_field, register, data)
            struct.pack_into("<H", frame, at + 2, slave_field)
            struct.pack_into("<H", frame, end, (counter + gained) & 0xFFFF)
            at = end + 2
        frame[6] |= 0x02  # the source address shows that it has been round
        return None if self._chain.silent or self._chain.corrupt else bytes(frame)

    def _pass(self, command: int, field: int, register: int, data: memoryview) -> tuple[int, int]:
        """Return a datagram's slave field after the last slave, and the working counter's gain."""
        mode, access = _COMMANDS.get(command) or (_SHARE_CLOCK.get(command), _READ)
        if mode == _LOGICAL:
            self._chain.received += 1
            address = register << 16 | field
            return field, sum(slave.exchange(address, data, access) for slave in self.slaves)
        gained = 0
        for slave in self.slaves if mode is not None else ():
            if mode == _ALL or field == (0 if mode == _POSITION else slave.station):
                gained += slave.access(register, data, access, merge=mode == _ALL)
            elif command in _SHARE_CLOCK:
                gained += 1  # it takes the time, for which it has no use
            if mode != _STATION_ADDRESS:
                field = (field + 1) & 0xFFFF
        return field, gained
