"""The driver of an SBUS radio receiver."""

from collections import deque
from typing import Any

from robot.drivers.base import RadioDriver, RadioFrame
from robot.drivers.radio.sbus_codec import FrameStream, analogue
from robot.drivers.serial_port import SerialDriver
from robot.rig.format import Device

_ANALOGUE = [analogue(count) for count in range(2**11)]
_OUTDATED = 0.2  # [s] after which earlier frames have no vote


class Sbus(SerialDriver, RadioDriver):
    """Each channel is the median of three frames, so that a damaged one cannot move a switch."""

    baud = 100000
    parity = "E"
    stop_bits = 2

    def __init__(self, device: Device, port: Any = None) -> None:
        super().__init__(device, port)
        self._stream = FrameStream()
        self._recent: deque[tuple[int, ...]] = deque(maxlen=3)
        self._heard_at = self.frame.time

    def step(self, now: float) -> None:
        for frame in self._stream.feed(self.receive()):
            self.good += 1
            if frame.failsafe:
                self.frame = RadioFrame(now, self.frame.channels, failsafe=True)
            elif not frame.frame_lost:
                self._vote(frame.channels, now)
        self.bad = self._stream.bad

    def _vote(self, counts: tuple[int, ...], now: float) -> None:
        if now - self._heard_at > _OUTDATED:
            self._recent.clear()
        self._heard_at = now
        self._recent.append(counts)
        if len(self._recent) == 3:
            threes = map(sorted, zip(*self._recent, strict=True))
            self.frame = RadioFrame(now, tuple([_ANALOGUE[median] for _, median, _ in threes]))
