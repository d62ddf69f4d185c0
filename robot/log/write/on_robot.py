"""RobotLog: a real robot's log and black box, in a process that outlives the controller."""

from pathlib import Path

from cheetah.records import StopCause
from robot.core.events import Event
from robot.log.write.black_box import BlackBox
from robot.log.write.files import BackgroundFile, Warn
from robot.log.write.recorder import Recorder, Sink
from robot.process.ring import ByteRing


class RobotLog(Recorder):
    """Call `poll` often. `ring` is the descriptor of the TickWriter's, and `path` a file or ""."""

    def __init__(self, ring: int, path: str, say: Warn, *sinks: Sink) -> None:
        self.ended_well = False  # the controller has said that it is ending
        self._box = BlackBox(say)
        files = [BackgroundFile(Path(path), say)] if path else []
        super().__init__(self._box, *files, *sinks, ring=ByteRing(ring))

    def note_event(self, event: Event) -> None:
        """Note what the watchdog says, and save the black box if that is a fault."""
        self.note(dict(event))
        if "estop" in event and event["estop"] != StopCause.SHUTDOWN:
            self._box.save()

    def close(self) -> None:
        if not self.ended_well:
            self.note({"notice": "The controller or the watchdog was killed, or has crashed."})
            self._box.save()
        super().close()
