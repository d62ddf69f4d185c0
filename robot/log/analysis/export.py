"""Exporting a log to CSV, MATLAB or MCAP, a block of rows at a time."""

import contextlib
import csv
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json  # ten times as fast as Python's own text of a float

from cheetah.extras import import_extra
from cheetah.files.errors import InputError, unknown_name
from cheetah.files.kinds import head, marked
from cheetah.files.outputs import Kind, check_output, check_outputs, check_suffix, replacing
from robot.log.analysis.matlab import variable_names, write_matlab
from robot.log.read.legacy import ORIGINAL_TYPES
from robot.log.read.reader import progress
from robot.log.read.runs import Recording
from robot.log.read.selection import Selection
from robot.log.read.tables import rows_between

_JSON_TYPES = {"f": "number", "i": "integer", "u": "integer", "b": "boolean"}
_TICK_FIELD = re.compile(r"(true|sensors|operator|command|report|signal)\.")


def _is_export(path: Path) -> bool:
    if marked(b"\x89MCAP", b"cheetah-control")(path):
        return True
    originals = [kind.__slots__ for kind in ORIGINAL_TYPES]
    if marked(b"MATLAB 5.0")(path):
        names = variable_names(path)
        fields = tuple(f"_{field}" for each in originals for field in ["t", *each])
        of_channels = all(name.endswith(fields) for name in names)
        times = any(name.endswith("_t") for name in names)
        return {"t", "header", "notes"} <= set(names) or (of_channels and times)
    header = head(path).partition(b"\n")[0].decode(errors="replace")
    first, *labels = next(csv.reader([header.replace("\r", "")])) or [""]
    named = {label.partition(".")[0] for label in labels}
    ours = all(map(_TICK_FIELD.match, labels)) or any(named <= set(each) for each in originals)
    return first == "t" and bool(labels) and ours


EXPORT = Kind("an export of a log", _is_export)


def check_format(out: Path) -> None:
    """Raise InputError unless `out` ends as a format that can be written."""
    check_suffix(out, (".csv", ".mat", ".mcap"))
    if out.suffix.lower() == ".mcap":
        import_extra("mcap", "mcap")


def export(
    recording: Recording,
    out: Path,
    start: float | None = None,
    end: float | None = None,
    only: Sequence[str] = (),
) -> list[Path]:
    """Write the rows from `start` to `end` [s], in the format of `out`'s suffix.

    `only` are fields, or their first words. Return the files: CSV has one for each channel.
    """
    check_format(out)
    check_output(out, EXPORT)
    with progress("Exporting", 0, " rows") as bar:
        tables = [
            Selection(table, rows_between(table.times, start, end), only, bar.update)
            for table in recording.tables
        ]
        known = [name for table in tables for name in table.choices]
        for name in only:
            if name not in known:
                raise InputError(f"--only: {unknown_name('field', name, dict.fromkeys(known))}")
        if not (tables := [table for table in tables if table.rows and table.examples]):
            last = max(table.times[-1] for table in recording.tables)
            raise InputError(f"there is nothing in that span of time. The log ends at {last:g} s")
        bar.total = sum(len(table.rows) for table in tables)
        if out.suffix.lower() == ".csv":
            return _write_csv_files(tables, out)
        with replacing(out, EXPORT) as draft:
            write = write_matlab if out.suffix.lower() == ".mat" else _write_mcap
            write(tables, _about(recording), draft)
    return [out]


def _about(recording: Recording) -> dict[str, str]:
    """Return the header and the notes, as JSON."""
    if not recording.header:
        return {}
    notes = [{"t": n.time} | n.content.model_dump(exclude_defaults=True) for n in recording.notes]
    return {
        "header": json.dumps(recording.header.model_dump(mode="json")),
        "notes": json.dumps(notes),
    }


def _write_csv_files(tables: list[Selection], out: Path) -> list[Path]:
    several = [out.with_stem(f"{out.stem}-{table.identifier}") for table in tables]
    paths = several if len(tables) > 1 else [out]
    check_outputs((path, EXPORT) for path in paths)
    with contextlib.ExitStack() as stack:
        for table, path in zip(tables, paths, strict=True):
            _write_csv(table, stack.enter_context(replacing(path, EXPORT)))
    return paths


def _write_csv(table: Selection, path: Path) -> None:
    labels = [table.labels(name, each.shape[1:]) for name, each in table.examples.items()]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(["t", *(n for each in labels for n in each)])
        for block in table.blocks():
            rows = np.column_stack([each.reshape(len(each), -1) for each in block.values()])
            text = to_json(rows.tolist())[2:-2].replace(b"],[", b"\n") + b"\n"
            file.write(text.replace(b".0,", b",").replace(b".0\n", b"\n").decode())


def _write_mcap(tables: list[Selection], about: dict[str, str], path: Path) -> None:
    """Each record, or each of the original's channels, is a topic of JSON with its schema."""
    from mcap.writer import Writer

    with path.open("wb") as file:
        writer = Writer(file, chunk_size=2**22)
        writer.start(library="cheetah-control")
        if about:
            writer.add_metadata("cheetah", about)
        for table in tables:
            topics = {}
            for topic, fields in table.topics().items():
                examples = {key: table.examples[name] for key, name in fields.items()}
                properties = {k: _schema(v.dtype.kind, v.shape[1:]) for k, v in examples.items()}
                layout = to_json({"type": "object", "properties": properties})
                schema = writer.register_schema(f"cheetah.{topic}", "jsonschema", layout)
                topics[writer.register_channel(f"/{topic}", "json", schema)] = fields
            for block in table.blocks():
                stamps = 1000 * (table.epoch + np.rint(1e6 * block["t"]).astype(np.int64))  # [ns]
                messages = [_messages(block, fields) for fields in topics.values()]
                for stamp, *row in zip(stamps.tolist(), *messages, strict=True):
                    for channel, data in zip(topics, row, strict=True):
                        writer.add_message(channel, stamp, data, stamp)
        writer.finish()


def _messages(block: dict[str, Any], fields: dict[str, str]) -> Iterator[bytes]:
    for row in zip(*(block[name].tolist() for name in fields.values()), strict=True):
        yield to_json(dict(zip(fields, row, strict=True)), inf_nan_mode="null")


def _schema(kind: str, shape: tuple[int, ...]) -> dict[str, Any]:
    if shape:
        return {"type": "array", "items": _schema(kind, shape[1:])}
    return {"type": _JSON_TYPES[kind]}
