"""Logs that lcm-logger has made of Cheetah-Software's channels."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import lcm_types
from cheetah.model.robot import Robot
from robot.log.read.runs import Recording
from robot.log.read.tables import Fields, Source, Stream, Table

ORIGINAL_TYPES: list[Any] = [kind for kind in vars(lcm_types).values() if isinstance(kind, type)]
_ELEMENTS = {"float": ">f4", "double": ">f8", "boolean": "i1", "byte": "u1"}
_ELEMENTS |= {f"int{8 * size}_t": f">i{size}" for size in (1, 2, 4, 8)}
_STALE = 0.25  # [s] after which a channel's last message says nothing
_OURS = {  # for each type, our names for its fields. A later type is preferred
    "cheetah_visualization_lcmt": {"q": "sensors.q", "x": "report.position", "quat": "report.quat"},
    "wbc_test_data_t": {
        "contact_est": "report.planned_contact",
        "Fr": "report.planned_force",
        "body_vel_cmd": "command.v_world",
    },
    "leg_control_data_lcmt": {"q": "sensors.q", "qd": "sensors.qd", "tau_est": "command.tau"},
    "state_estimator_lcmt": {
        "p": "report.position",
        "quat": "report.quat",
        "vWorld": "report.v_world",
        "omegaWorld": "report.omega_world",
    },
    "simulator_lcmt": {
        "p": "true.position",
        "v": "true.v_world",
        "omegab": "true.omega_body",
        "f_foot": "true.foot_force",
        **{name: f"true.{name}" for name in ("quat", "q", "qd", "tau")},
    },
}


def type_of(source: Source, stream: Stream) -> Any:
    """Return the class in lcm_types that a channel's messages have, or None."""
    fingerprint = source(stream.offsets[0], 8)
    sizes = set(stream.sizes)
    for kind in ORIGINAL_TYPES:
        if kind._get_packed_fingerprint() == fingerprint:
            return kind if sizes == {_dtype(kind).itemsize} else None
    return None


def _dtype(kind: Any) -> np.dtype[np.void]:
    declared = zip(kind.__slots__, kind.__typenames__, kind.__dimensions__, strict=True)
    fields = [(name, _ELEMENTS[element], tuple(shape or ())) for name, element, shape in declared]
    return np.dtype([("fingerprint", "V8"), *fields])[list(kind.__slots__)]


class OriginalRun(Recording):
    """Its rows are the busiest channel's. Each has the latest message of the others."""

    def __init__(self, source: Source, streams: dict[str, Stream], robot: Robot) -> None:
        self.robot = robot
        self.notes = []
        self.tables = []
        epoch = min(stream.stamps[0] for stream in streams.values())
        by_type = {}
        for channel, stream in streams.items():
            if kind := type_of(source, stream):
                table = by_type[kind.__name__] = Table(channel, source, stream, _dtype(kind), epoch)
                table.times = np.maximum.accumulate(table.times)  # a clock may be set back
                self.tables.append(table)
        self._sources = [(by_type[kind], names) for kind, names in _OURS.items() if kind in by_type]
        self.times = max((table.times for table, _ in self._sources), key=len, default=np.empty(0))

    def read(self, rows: slice | ArrayLike = slice(None)) -> Fields:
        at: Any = rows
        times = self.times[at]
        fields = {}
        for table, names in self._sources:
            latest = np.searchsorted(table.times, times, "right").clip(1) - 1
            theirs = table.read(latest)
            for name, ours in names.items():
                values = theirs[name].astype(float)
                values[np.abs(times - table.times[latest]) > _STALE] = np.nan
                fields[ours] = values.reshape(-1, 4, 3) if values.shape[1:] == (12,) else values
        if "true.foot_force" in fields:
            fields["true.foot_touched"] = (np.abs(fields["true.foot_force"]) > 0).any(axis=2)
        return fields
