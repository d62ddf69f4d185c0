"""cheetah-robot log info."""

import datetime
from typing import Any

import numpy as np

from cheetah.records import StopCause
from robot.log.read.legacy import type_of
from robot.log.read.reader import Log, progress
from robot.log.read.runs import Run

_MAX_LINES = 40  # of a run's events that are printed: the first half and the last


def describe(log: Log) -> dict[str, Any]:
    """Return what a log holds, as plain data."""
    channels = {}
    for name, stream in log.streams.items():
        kind = type_of(log.data, stream)
        span = (stream.stamps[-1] - stream.stamps[0]) / 1e6
        channels[name] = {
            "type": kind.__name__ if kind else None,
            "events": len(stream.stamps),
            "duration": span,
        }
    return {
        "file": str(log.path),
        "bytes": log.size,
        "unread_bytes": log.unread,
        "runs": [_describe_run(run) for run in log.runs],
        "channels": channels,
    }


def _describe_run(run: Run) -> dict[str, Any]:
    header = run.header
    names = run.read(slice(0))
    events = [(note.time, text) for note in run.notes if (text := str(note.content))]
    events = sorted(events + _changes_of_state(run), key=lambda event: event[0])
    began = datetime.datetime.fromtimestamp(run.epoch / 1e6, datetime.UTC)
    return {
        "began": began.isoformat(" ", "seconds"),
        "controller": header.controller.name,
        "robot": header.robot.name,
        "scenario": run.world.get("scenario"),
        "code": header.code,
        "dt": header.dt,
        "first_tick": run.first_tick,
        "ticks": len(run.times),
        "from": float(run.times[0]),
        "to": float(run.times[-1]),
        "has_truth": run.ticks.has_truth,
        "parameters": header.parameters,
        "not_default": [name for name in header.parameters if name not in header.defaults],
        "signals": [name.removeprefix("signal.") for name in names if name.startswith("signal.")],
        "messages": run.messages,
        "events": [{"t": time, "text": text} for time, text in events],
    }


def _changes_of_state(run: Run) -> list[tuple[float, str]]:
    """Return when the mode changed, and when an e-stop ended. A notice says that one began."""
    changes = []
    mode = 0
    stop = 0
    with progress("Reading", len(run.times), " ticks") as bar:
        for block in run.ticks.blocks(range(len(run.times))):
            t = block["t"]
            modes = block["report.control_mode"]
            stops = block["report.stop_cause"]
            for row in np.flatnonzero(np.diff(modes, prepend=mode)):
                name = run.header.controller.modes.get(modes[row], "")
                changes.append((float(t[row]), f"In mode {modes[row]} {name}".strip()))
            released = (np.diff(stops, prepend=stop) != 0) & (stops == StopCause.NONE)
            changes += [(time, "The e-stop is released") for time in t[released].tolist()]
            mode = modes[-1]
            stop = stops[-1]
            bar.update(len(t))
    return changes


def text_of(about: dict[str, Any]) -> str:
    """Return what `describe` gave, for people."""
    lines = [f"{about['file']}: {about['bytes'] / 1e6:,.1f} MB"]
    for number, run in enumerate(about["runs"], 1):
        lines += ["", f"Run {number}: {run['controller']} on {run['robot']}", *_run_lines(run)]
    if channels := about["channels"]:
        lines += ["", f"{'Channel':30}{'Type':32}{'Events':>10}{'Hz':>9}"]
        for name, each in channels.items():
            rate = (each["events"] - 1) / each["duration"] if each["duration"] > 0 else 0
            lines.append(f"{name:29} {each['type'] or 'unknown':32}{each['events']:10,}{rate:9.1f}")
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)


def _run_lines(run: dict[str, Any]) -> list[str]:
    start = f", beginning in mid-run at tick {run['first_tick']}" if run["first_tick"] else ""
    facts = {
        "Began": run["began"],
        "Scenario": run["scenario"],
        "Ticks": f"{run['ticks']:,} of {1e3 * run['dt']:g} ms, "
        f"from {run['from']:.3f} to {run['to']:.3f} s{start}",
        "State": "true and estimated" if run["has_truth"] else "estimated only",
        "Code": ", ".join(f"{name} {version}" for name, version in run["code"].items()),
        "Set at first": ", ".join(f"{k} = {run['parameters'][k]}" for k in run["not_default"]),
        "Signals": ", ".join(run["signals"]),
        "Messages": ", ".join(f"{count:,} on {name}" for name, count in run["messages"].items()),
    }
    events = [f"{each['t']:10.3f} s    {each['text']}" for each in run["events"]]
    if (more := len(events) - _MAX_LINES) > 0:
        events[_MAX_LINES // 2 : -_MAX_LINES // 2] = [f"{'':16}… {more:,} more, which --json has"]
    lines = [f"  {name:14}{fact}" for name, fact in facts.items() if fact]
    return lines + [line for e in events for line in e.replace("\n", "\n" + 16 * " ").splitlines()]
