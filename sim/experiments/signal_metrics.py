"""Metrics of a run's signals, such as signal.error:rms:2..5."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cheetah.files.errors import InputError, choose, located, quoted
from cheetah.jit import Array
from sim.engine.signals import SignalRecorder, entries
from sim.experiments.metrics import UNITS, Figures

STATISTICS = ("mean", "rms", "min", "max", "last")
_TIME = r"\s*(\d{1,6}(?:\.\d{1,6})?)?\s*"
_SPAN = re.compile(rf"{_TIME}\.\.{_TIME}")
_ROUNDING = 1e-9  # [s]


@dataclass(frozen=True)
class SignalMetric:
    """A statistic of a signal over a span of time. An array's entries are pooled."""

    signal: str
    statistic: str
    start: float  # [s]
    end: float  # [s]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read SIGNAL[:STATISTIC][:FROM..TO], or raise InputError."""
        signal, *options = map(str.strip, text.split(":"))
        SignalRecorder([signal])  # which knows all names but the controller's
        span = _SPAN.fullmatch(options.pop() if options and ".." in options[-1] else "..")
        if not span or len(options) > 1 or float(span[1] or 0) > float(span[2] or math.inf):
            raise InputError("expected SIGNAL:STATISTIC:FROM..TO, such as signal.error:rms:2..5")
        statistic = choose("statistic", options[0] if options else "mean", STATISTICS)
        return cls(signal, statistic, float(span[1] or 0), float(span[2] or math.inf))

    def __str__(self) -> str:
        span = f":{self.start:.12g}..{self.end:.12g}".removesuffix("inf").removesuffix(":0..")
        return f"{self.signal}:{self.statistic}{span}"


def metric_name(text: str) -> str:
    """Return a column's name: one of UNITS, or a SignalMetric's. Otherwise raise InputError."""
    if "." not in text:
        return choose("metric", text, UNITS)
    with located(quoted(text)):
        return str(SignalMetric.parse(text))


class SignalMetrics:
    """Sums over blocks of signals. A metric with no sample in its span is None."""

    def __init__(self, names: Sequence[str]) -> None:
        self._sums = {SignalMetric.parse(name): _Sums() for name in names}
        self.signals = [metric.signal for metric in self._sums]

    def add(self, blocks: Sequence[Mapping[str, Array]]) -> None:
        """Take blocks of `t` and single numbers."""
        for block in blocks:
            t = block["t"]
            for metric, sums in self._sums.items():
                rows = (t > metric.start - _ROUNDING) & (t < metric.end + _ROUNDING)
                if rows.any() and (labels := entries(metric.signal, block)):
                    sums.add(np.column_stack([block[label][rows] for label in labels]))

    def figures(self) -> Figures:
        """Return each metric by its name."""
        return {str(metric): sums.value(metric.statistic) for metric, sums in self._sums.items()}


@dataclass
class _Sums:
    count: int = 0
    total: float = 0.0
    squares: float = 0.0
    least: float = math.inf
    most: float = -math.inf
    last: float = 0.0

    @np.errstate(all="ignore")  # a figure that is not finite is reported as none
    def add(self, values: Array) -> None:
        self.count += values.size
        self.total += values.sum()
        self.squares += np.square(values).sum()
        self.least = values.min(initial=self.least)
        self.most = values.max(initial=self.most)
        self.last = values[-1].mean()

    def value(self, statistic: str) -> float | None:
        if not self.count:
            return None
        mean = self.total / self.count
        values = mean, math.sqrt(self.squares / self.count), self.least, self.most, self.last
        value = float(values[STATISTICS.index(statistic)])
        return value if math.isfinite(value) else None
