"""Playback: a log that tells the window's parts what a simulator would."""

import json
from typing import Any

import numpy as np

from cheetah.files.errors import InputError
from cheetah.records import StopCause
from robot.log.analysis.motion import motion_of
from robot.log.read.runs import Recording
from robot.log.read.tables import Fields, record_labels, rows_between
from robot.panel.topics import IN_CONTACT, describe_looks, describe_shape
from robot.process.messages import Message
from sim.gui.connection import Connection
from sim.gui.plots.history import SPAN

_PLANE = {"planes": [{"height": 0.0}], "boxes": [], "height_maps": []}
_GLANCE = 5.0  # [s] of samples that are read while the slider moves
_PLAN = {"planned_contact": (4,), "swing_path": (4, 3, 3), "foothold": (4, 3)}


class Playback(Connection):
    """Call `announce` once its listeners are there, then `seek`. It reads only what is shown."""

    def __init__(self, recording: Recording, start: float | None, end: float | None) -> None:
        super().__init__()
        self.recording = recording
        times = recording.times
        if not (rows := rows_between(times, start, end)):
            span = f"from {times[0]:g} to {times[-1]:g} s" if len(times) else "no pose or joints"
            raise InputError(f"there is nothing to show there. The log has {span}")
        self.rows = rows
        self.row = rows.start
        self.clock = float(times[self.row])  # [s] which may be between two rows
        examples = recording.read(slice(1))
        self.has_truth = "true.position" in examples
        self._places = {  # of each signal: its field, and its column there
            label: (field, column)
            for field, example in examples.items()
            for column, label in enumerate(record_labels(field, example.shape[1:]))
        }
        self._watched: list[str] = []
        self._sampled: int | None = None  # the last row that the plots have
        self._glanced = False  # so they lack the older samples

    @property
    def finished(self) -> bool:
        """Whether it shows its last row."""
        return self.row == self.rows[-1]

    def announce(self) -> None:
        """Tell of the robot, the terrain, the signals and the first state."""
        robot = self.recording.robot
        terrain = self.recording.world.get("terrain")
        terrain = terrain if terrain and self.has_truth else _PLANE  # an estimate is elsewhere
        shape = describe_shape(robot, robot.bodies) | describe_looks(robot)
        self._tell("world", {"robot": shape, "terrain": terrain})
        self._tell("signals", list(self._places))
        self.seek(self.row)

    def advance(self, elapsed: float) -> None:
        """Move by `elapsed` seconds of the log, either way."""
        times = self.recording.times
        clock = min(max(self.clock + elapsed, times[self.rows[0]]), times[self.rows[-1]])
        self.seek(int(np.searchsorted(times, clock + 1e-9)) - 1)
        self.clock = float(clock)

    def seek(self, row: int) -> None:
        """Show a row."""
        self.row = min(max(row, self.rows[0]), self.rows[-1])
        self.clock = float(self.recording.times[self.row])
        self._tell("state", self._state(self.recording.read([self.row])))

    def send_samples(self) -> None:
        """Bring the plots up to the row that is shown."""
        times = self.recording.times
        sampled = self._sampled
        if sampled == self.row and not self._glanced:
            return
        first = int(np.searchsorted(times, times[self.row] - _GLANCE))
        jumped = sampled is None or not first <= sampled <= self.row
        afresh = jumped or self._glanced
        if not jumped and self._glanced:
            first = int(np.searchsorted(times, times[self.row] - SPAN))
        self._glanced = jumped
        rows = slice(first if afresh or sampled is None else sampled + 1, self.row + 1)
        fields = self.recording.read(rows)
        samples = {"t": times[rows]}
        for name in self._places.keys() & self._watched:
            field, column = self._places[name]
            samples[name] = fields[field].reshape(len(samples["t"]), -1)[:, column]
        if afresh:
            self._tell("jump", None)
        self._sampled = self.row
        self._tell("samples", samples)

    def _send(self, line: bytes) -> None:
        """The only request is the plots', for other signals."""
        request = json.loads(line)
        self._watched = request["arguments"]["signals"]
        self._sampled = None
        self.receive({"id": request["id"], "result": None})

    def _tell(self, topic: str, data: Any) -> None:
        self.receive({"topic": topic, "data": data})

    def _state(self, fields: Fields) -> Message:
        robot = self.recording.robot
        motion = motion_of(fields, robot)
        report = {
            name: _known(fields.get(f"report.{name}"), np.zeros(n)) for name, n in _PLAN.items()
        }
        report["position"] = _known(fields.get("report.position"), np.zeros(3))
        report["quat"] = _known(fields.get("report.quat"), np.zeros(4))
        quat = _known(motion.quat, np.zeros(4))
        cause = fields.get("report.stop_cause", [0])[0]
        planned = np.array(report["planned_contact"]) > IN_CONTACT
        return {
            "time": self.clock,
            "position": _known(motion.position, (0, 0, robot.stand_height)),
            "quat": quat if any(quat) else [1.0, 0.0, 0.0, 0.0],
            "q": _known(motion.q, robot.rest_pose),
            "foot_force": _known(motion.force, np.zeros((4, 3))),
            "foot_touched": (np.array(_known(motion.contact, planned)) > IN_CONTACT).tolist(),
            "report": report,
            "mode": int(fields.get("report.control_mode", [0])[0]),
            "estop": StopCause(cause).text if 0 <= cause < len(StopCause) else f"cause {cause}",
        }


def _known(rows: Any, otherwise: Any) -> Any:
    """Return a field's one row as a list, or `otherwise` if the log lacks it."""
    return np.asarray(
        rows[0] if rows is not None and np.isfinite(rows).all() else otherwise
    ).tolist()
