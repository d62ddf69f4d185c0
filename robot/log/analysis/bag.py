"""Exporting a log as a ROS 2 bag: a folder with an MCAP file and its metadata.yaml."""

import contextlib
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Final

from cheetah.extras import import_extra
from cheetah.files.errors import InputError
from cheetah.files.kinds import marked
from cheetah.files.outputs import Kind, check_output, naming, replacing
from robot.log.analysis.bag_messages import LATCHED, TOPICS, BagMessages, Entry
from robot.log.read.reader import progress
from robot.log.read.runs import Recording, Run
from robot.log.read.tables import rows_between

_METADATA = "metadata.yaml"
_WRITER = "cheetah-control"  # in the metadata, by which a bag is known for ours
_VERSION: Final = 8  # of the format. Humble cannot read the QoS of a later one
_DEPTH = 10
_IS_OURS = marked(b"rosbag2_bagfile_information", f"written_by: {_WRITER}".encode())
_BAG = Kind("a bag of a log", lambda path: _is_ours(path.parent))


def check_bag(out: Path) -> None:
    """Raise InputError unless `out` is free, or an empty folder, or an earlier bag of a log."""
    import_extra("rosbags", "ros")
    if not out.is_dir():
        check_output(out, _BAG)
        if out.exists() or out.is_symlink():
            raise InputError(f"{out}: a bag is a folder, and this is a file. Choose another name")
        return
    files = _files(out)
    with naming(out):
        if {*out.iterdir()} - {*files}:
            raise InputError(f"{out}: holds files that are no bag of a log. Choose another name")
    for path in files:
        check_output(path, _BAG)


def write_bag(recording: Recording, out: Path, start: float | None, end: float | None) -> None:
    """Write the ticks from `start` to `end` [s], with the topics of the ROS 2 node."""
    check_bag(out)
    if not isinstance(recording, Run):
        raise InputError("a bag needs a log of ours. Export Cheetah-Software's channels as .mcap")
    if not (rows := rows_between(recording.times, start, end)):
        last = recording.times[-1]
        raise InputError(f"there is nothing in that span of time. The log ends at {last:g} s")
    beside = out if out.is_dir() else out.parent  # on the same disk
    with naming(out), tempfile.TemporaryDirectory(prefix=".", dir=beside) as folder:
        draft = Path(folder) / out.resolve().name
        _write(recording, rows, draft)
        out.mkdir(exist_ok=True)
        with contextlib.ExitStack() as stack:  # which puts the metadata in place first
            for path in _files(out):
                (draft / path.name).rename(stack.enter_context(replacing(path, _BAG)))


def _files(folder: Path) -> list[Path]:
    return [folder / f"{folder.resolve().name}.mcap", folder / _METADATA]


def _is_ours(folder: Path) -> bool:
    return (folder / _METADATA).is_file() and _IS_OURS(folder / _METADATA)


def _write(run: Run, rows: range, folder: Path) -> None:
    from rosbags.rosbag2 import StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    store = get_typestore(Stores.ROS2_HUMBLE)
    messages = BagMessages(run, store.types)
    writer = Writer(folder, version=_VERSION, storage_plugin=StoragePlugin.MCAP)
    writer.set_custom_data("written_by", _WRITER)
    connections: dict[str, Any] = {}

    def write(entries: Iterable[Entry]) -> None:
        for topic, at, message in entries:
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic, TOPICS[topic], typestore=store, offered_qos_profiles=[_qos(topic)]
                )
            writer.write(connections[topic], at, store.serialize_cdr(message, TOPICS[topic]))

    with writer, progress("Exporting", len(rows), " rows") as bar:
        write(messages.latched(run.times[rows.start]))
        for block in run.ticks.blocks(rows):
            write(messages.of_block(block))
            bar.update(len(block["t"]))


def _qos(topic: str) -> Any:
    from rosbags import interfaces as qos

    latched = topic in LATCHED
    never = qos.QosTime(0, 0)
    return qos.Qos(
        history=qos.QosHistory.KEEP_LAST,
        depth=1 if latched else _DEPTH,
        reliability=qos.QosReliability.RELIABLE,
        durability=qos.QosDurability.TRANSIENT_LOCAL if latched else qos.QosDurability.VOLATILE,
        deadline=never,
        lifespan=never,
        liveliness=qos.QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=never,
        avoid_ros_namespace_conventions=False,
    )
