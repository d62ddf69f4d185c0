"""The frames of an SBUS receiver. They have no checksum, and their data can imitate their ends."""

from typing import NamedTuple

SIZE = 25  # bytes
_HEADER = 0x0F
_FOOTERS = (0x00, 0x04, 0x14, 0x24, 0x34)  # the last four are those of SBUS2
_WINDOW = 3 * SIZE - 1  # holds two frames, wherever they begin
_FLAGS_END = 0x10  # only the low four bits are flags


class Frame(NamedTuple):
    """A frame, as the receiver sent it."""

    channels: tuple[int, ...]  # 16 counts of 11 bits
    ch17: bool
    ch18: bool
    frame_lost: bool  # the transmitter's last frame was missed, so the channels are old
    failsafe: bool


def decode(frame: bytes) -> Frame:
    """Return the content of 25 bytes."""
    bits = int.from_bytes(frame[1:23], "little")
    flags = frame[23]
    channels = tuple([bits >> shift & 0x7FF for shift in range(0, 176, 11)])
    return Frame(channels, bool(flags & 1), bool(flags & 2), bool(flags & 4), bool(flags & 8))


def analogue(count: int) -> float:
    """Return a channel from −1 to 1."""
    return min(max((count - 172) * 2 / 1639 - 1, -1.0), 1.0)


class FrameStream:
    """Follows frames for as long as each comes right after the last.

    To find the first, it wants a frame with silence on both sides, or else two in a row with
    nothing near them that also looks like one.
    """

    def __init__(self) -> None:
        self.bad = 0  # times that bytes were thrown away
        self._rest = b""
        self._is_in_step = False
        self._pauses: list[int] = []  # how many bytes ago the line was silent

    def feed(self, data: bytes) -> list[Frame]:
        """Return the frames that `data` completes. No data means that the line is silent."""
        if self._is_in_step and not data:
            return []
        self._rest += data
        if not self._is_in_step:
            self._search(len(data))
        frames = []
        while self._is_in_step and len(self._rest) >= SIZE:
            if self._has_frame_at(0):
                frames.append(decode(self._rest[:SIZE]))
                self._rest = self._rest[SIZE:]
            else:
                self._is_in_step = False
                self._pauses = []
                self.bad = self.bad + 1
                self._rest = self._rest[SIZE:]
        return frames

    def _search(self, added: int) -> None:
        self._pauses = [ago + added for ago in self._pauses if 0 < ago + added <= SIZE]
        if len(self._rest) > _WINDOW:
            self._rest = self._rest[-_WINDOW:]
            self.bad = self.bad + 1
        start = None
        if not added:
            if SIZE in self._pauses and self._has_frame_at(len(self._rest) - SIZE):
                start = len(self._rest) - SIZE
            self._pauses.append(0)
        elif len(self._rest) == _WINDOW:
            starts = [at for at in range(2 * SIZE) if self._has_frame_at(at)]
            if len(starts) == 2 and starts[1] - starts[0] == SIZE:
                start = starts[0]
        if start is not None:
            self._rest = self._rest[start:]
            self._is_in_step = True

    def _has_frame_at(self, at: int) -> bool:
        data = self._rest
        return data[at] == _HEADER and data[at + 23] < _FLAGS_END and data[at + 24] in _FOOTERS
