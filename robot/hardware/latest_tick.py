"""LatestTick: the station's view of the controller's records, read from the events of its log."""

from collections.abc import Callable

from cheetah.records import LegCommands, Operator, Report, Sensors
from robot.log.format import TICK, split


class LatestTick:
    """A Recorder's sink. The log has every tick, so the controller need not send it again."""

    def __init__(self) -> None:
        self.on_tick: Callable[[], None] = lambda: None
        records = Sensors, Operator, LegCommands, Report
        sizes = [record.dtype.itemsize for record in records]
        self._memory = memoryview(bytearray(sum(sizes)))
        self.sensors = Sensors(self._memory)
        self.operator = Operator(self._memory, sizes[0])
        self.commands = LegCommands(self._memory, sum(sizes[:2]))
        self.report = Report(self._memory, sum(sizes[:3]))

    def write(self, events: bytearray) -> None:
        """Take each tick among these in turn."""
        for _, channel, data in split(bytes(events)):
            if channel == TICK:
                self._memory[: len(data)] = data  # signals that are not in use are left out
                self.on_tick()

    def close(self) -> None:
        """There is nothing to finish."""
