"""Plots of one run, or of two laid over each other, at the width of a page."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from cheetah.files.errors import InputError, unknown_name
from cheetah.files.kinds import PLOT
from cheetah.files.outputs import replacing
from cheetah.jit import Array
from cheetah.model.description import LEG_NAMES
from cheetah.model.robot import Robot
from robot.log.analysis.energy import cost_of_transport, envelope
from robot.log.analysis.motion import Motion, motion_of
from robot.log.analysis.travel import SLOWEST
from robot.log.read.runs import Recording
from robot.log.read.tables import Fields, record_labels, rows_between

MAX_SAMPLES = 60_000  # of a run; a longer one is thinned
MAX_SIGNALS = 12
COLOURS = ("#0072b2", "#d55e00")  # which colour-blind readers can tell apart
_WIDTH = 7.0  # [in] of two columns
_SIGNAL_HEIGHT = 2.2  # [in]
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.xmargin": 0,
    "lines.linewidth": 0.8,
    "legend.frameon": False,
    "text.parse_math": False,  # a file's name may have a $
    "pdf.fonttype": 42,  # publishers refuse type 3
    "agg.path.chunksize": 10_000,
}


@dataclasses.dataclass
class Series:
    """A stretch of one run."""

    label: str
    colour: str
    t: Array  # [s]
    motion: Motion
    robot: Robot
    mass: float  # [kg] with any payload
    fields: Fields

    @classmethod
    def of(
        cls, recording: Recording, label: str, colour: str, start: float | None, end: float | None
    ) -> "Series":
        """Read it from a log."""
        if len(rows := rows_between(recording.times, start, end)) < 2:
            span = recording.times[[0, -1]].round(3) if len(recording.times) else (0, 0)
            raise InputError(
                f"{label}: nothing to plot there. It has from {span[0]} to {span[1]} s"
            )
        part = slice(rows.start, rows.stop, -(-len(rows) // MAX_SAMPLES))
        robot = recording.robot
        fields = recording.read(part)
        motion = motion_of(fields, robot)
        mass = recording.world.get("mass") or robot.mass
        return cls(label, colour, recording.times[part], motion, robot, mass, fields)

    @functools.cached_property
    def numbers(self) -> Fields:
        """Each number of a tick by its name, such as true.q.FR.knee."""
        return {
            label: column
            for name, each in self.fields.items()
            for label, column in zip(
                record_labels(name, each.shape[1:]), each.reshape(len(each), -1).T, strict=True
            )
        }

    def signal(self, name: str) -> Fields:
        """Return the numbers that `name` selects. A controller's signal needs no prefix."""
        for whole in (f"signal.{name}", name):
            starts = f"{whole}.", f"{whole}["
            if found := {
                k: v for k, v in self.numbers.items() if k == whole or k.startswith(starts)
            }:
                return found
        return {}

    def named(self, true: str, otherwise: str) -> str:
        """Return its label, and what its curve is."""
        return f"{self.label}: {true if self.motion.is_true else otherwise}"


def _velocity(figure: SubFigure, runs: Sequence[Series]) -> list[Any]:
    rows = figure.subplots(3, sharex=True)
    for i, label in enumerate(("Forward (m/s)", "Left (m/s)", "Yaw rate (rad/s)")):
        for run, dashes in zip(runs, ("--", ":"), strict=False):
            rows[i].plot(run.t, run.motion.twist[:, i], color=run.colour)
            rows[i].plot(run.t, run.motion.command[:, i], dashes, color="black", zorder=3)
        low, high = rows[i].get_ylim()
        rows[i].set(ylabel=label, ylim=(min(low, -0.1), max(high, 0.1)))
    rows[-1].set_xlabel("Time (s)")
    figure.align_ylabels()
    keys = [_line(run.named("true", "estimated"), run.colour) for run in runs]
    commands = ["command"] if len(runs) == 1 else ["first command", "second command"]
    return keys + [_line(text, "black", s) for text, s in zip(commands, ("--", ":"), strict=False)]


def _gait(figure: SubFigure, runs: Sequence[Series]) -> list[Any]:
    axes = figure.subplots()
    lane = 0.84 / len(runs)
    keys = []
    for i, run in enumerate(runs):
        kinds = (
            (run.motion.contact, 0.5, 1.0, run.named("contact", "estimated contact")),
            (run.motion.planned_contact, 1.0, 0.25, "planned"),
        )
        for down, share, alpha, label in kinds:
            for leg in range(4):
                across = (leg - 0.42 + (i + 0.5 - share / 2) * lane, share * lane)
                stances = _stances(run.t, down[:, leg] > 0.5)
                axes.broken_barh(stances, across, facecolor=run.colour, alpha=alpha)
            keys.append(Patch(facecolor=run.colour, alpha=alpha, label=label))
    span = min(run.t[0] for run in runs), max(run.t[-1] for run in runs)
    axes.set(yticks=range(4), yticklabels=LEG_NAMES, ylim=(3.6, -0.6), xlim=span, xlabel="Time (s)")
    return keys


def _stances(t: Array, down: Any) -> list[tuple[float, float]]:
    """Return the start and the length [s] of each stretch in which `down` holds."""
    edges = np.flatnonzero(np.diff(down, prepend=False, append=False))
    return [(on, off - on) for on, off in np.append(t, t[-1])[edges].reshape(-1, 2)]


def _forces(figure: SubFigure, runs: Sequence[Series]) -> list[Any]:
    rows = figure.subplots(4, sharex=True, sharey=True)
    planned = len(runs) == 1 and runs[0].motion.is_true
    for leg, axes in enumerate(rows):
        for run in runs:
            axes.plot(run.t, run.motion.force[:, leg, 2], color=run.colour, linewidth=0.6)
        if planned:
            axes.plot(runs[0].t, runs[0].motion.planned_force[:, leg, 2], "k", linewidth=0.4)
        axes.set_ylabel(f"{LEG_NAMES[leg]} (N)")
    forces = np.nan_to_num(np.concatenate([run.motion.force[..., 2].ravel() for run in runs]))
    usual = 1.4 * np.percentile(forces[forces > 0], 97) if (forces > 0).any() else np.inf
    if forces.max() > usual:  # an impact lasts one step, and would flatten the rest
        rows[0].set_ylim(-0.04 * usual, usual)
        rows[0].set_title(f"Peaks of up to {forces.max():.0f} N are cut off", loc="right", size=7)
    rows[-1].set_xlabel("Time (s)")
    keys = [_line(run.named("true", "planned"), run.colour) for run in runs]
    return keys + [_line("planned", "black")] * planned


def _torque(figure: SubFigure, runs: Sequence[Series]) -> list[Any]:
    columns = figure.subplots(1, 3)
    for joint, (axes, name) in enumerate(zip(columns, ("Ab/ad", "Hip", "Knee"), strict=True)):
        for run in runs:
            qd = run.motion.qd[..., joint].ravel()
            tau = run.motion.tau[..., joint].ravel()
            axes.plot(qd, tau, ".", ms=1.2, mew=0, alpha=0.4, color=run.colour, rasterized=True)
            free = run.robot.bodies.no_load_speed[:, joint].max()
            fastest = np.abs(qd[np.isfinite(qd)]).max(initial=1.0)
            reach = 1.15 * max(fastest, free if np.isfinite(free) else 0.0)
            rates = np.linspace(-reach, reach, 400)
            for leg in range(4):
                axes.plot(rates, np.transpose(envelope(run.robot, leg, joint, rates)), "k", lw=0.6)
        axes.set(title=name, xlabel="Speed (rad/s)")
    columns[0].set_ylabel("Torque (N·m)")
    dots: dict[str, Any] = {"marker": ".", "linestyle": ""}
    keys = [
        Line2D([], [], color=r.colour, label=r.named("true", "commanded"), **dots) for r in runs
    ]
    return [*keys, _line("actuator's envelope", "black")]


def _cost(figure: SubFigure, runs: Sequence[Series]) -> list[Any]:
    axes = figure.subplots()
    keys = []
    means = []
    for run in runs:
        cost, mean = cost_of_transport(run.t, run.motion, run.robot, run.mass)
        axes.plot(run.t, cost, color=run.colour)
        if mean is not None:
            keys.append(_line(f"{run.named('true', 'estimated')}, {mean:.2f}", run.colour))
            means.append(mean)
    if not means:
        why = f"No travel above {SLOWEST} m/s, or no torques in the log"
        axes.text(0.5, 0.5, why, ha="center", transform=axes.transAxes)
    span = min(run.t[0] for run in runs), max(run.t[-1] for run in runs)
    top = 2.5 * max(means, default=0) or 1
    axes.set(xlabel="Time (s)", ylabel="P ÷ m g v", xlim=span, ylim=(0, top))
    return keys


def _signal(name: str, figure: SubFigure, runs: Sequence[Series]) -> list[Any]:
    """One number has its run's colour. Several have a colour each, and the second run dashes."""
    axes = figure.subplots()
    for run, dashes in zip(runs, ("-", "--"), strict=False):
        curves = run.signal(name)
        for i, (label, values) in enumerate(curves.items()):
            own = {"color": f"C{i}", "linestyle": dashes}
            style: dict[str, Any] = own if len(curves) > 1 else {"color": run.colour}
            axes.plot(run.t, values, label=f"{run.label}: {label}" if runs[1:] else label, **style)
    axes.set(xlabel="Time (s)", ylabel=name)
    return list(axes.lines) if len(axes.lines) <= MAX_SIGNALS else []


def _line(label: str, colour: str, dashes: Any = "-") -> Line2D:
    return Line2D([], [], color=colour, linestyle=dashes, label=label)


_Draw = Callable[[SubFigure, Sequence[Series]], list[Any]]  # which returns its legend's keys
PLOTS: dict[str, tuple[str, float, _Draw]] = {  # title, height [in], and what draws it
    "velocity": ("Velocity tracking", 3.4, _velocity),
    "gait": ("Gait", 1.8, _gait),
    "forces": ("Vertical force on each foot", 3.2, _forces),
    "torque": ("Torque against speed", 2.4, _torque),
    "cost": ("Cost of transport", 1.9, _cost),
}


def draw(
    runs: Sequence[Series], names: Sequence[str], out: Path, signals: Sequence[str] = ()
) -> Figure:
    """Save these of PLOTS, and then the signals. One alone has no title: a paper has a caption."""
    if len(signals) > MAX_SIGNALS:
        raise InputError(f"--signal: got {len(signals)}; expected at most {MAX_SIGNALS}")
    for name in signals:
        if not any(run.signal(name) for run in runs):
            raise InputError(f"--signal: {unknown_name('signal', name, runs[0].numbers)}")
    plots = [PLOTS[name] for name in names]
    plots += [(name, _SIGNAL_HEIGHT, functools.partial(_signal, name)) for name in signals]
    heights = [height for _, height, _ in plots]
    with matplotlib.rc_context(STYLE), replacing(out, PLOT) as draft:
        figure = Figure(figsize=(_WIDTH, sum(heights)), layout="constrained")
        parts = figure.subfigures(len(plots), squeeze=False, height_ratios=heights)
        for (title, _, plot), part in zip(plots, parts.flat, strict=True):
            keys = plot(part, runs)
            heading = {"title": title, "title_fontproperties": {"weight": "bold", "size": 9}}
            style: dict[str, Any] = heading if len(plots) > 1 else {}
            part.legend(handles=keys, loc="outside upper left", ncols=4, alignment="left", **style)
        figure.savefig(draft, dpi=200, format=out.suffix[1:].lower())
    return figure
