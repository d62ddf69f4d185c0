"""What a controller has to say besides its commands."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cheetah.jit import Array
from cheetah.records import MAX_SIGNALS, Report
from robot.core.drawing import Drawing

MAX_EVENTS = 100  # waiting to be taken; further notices are dropped


class Outbox:
    """Named signals, and events for the bridge to deliver between ticks.

    An event is {"notice": text}, {"traceback": text}, {"signals": every signal's name},
    {"channels": those that it wants} or {"drawing": the shapes of a tick that was watched}.
    """

    def __init__(self, report: Report) -> None:
        self.events: list[dict[str, Any]] = []
        self.signal_names: list[str] = []  # of the entries of Report.signals
        self.drawing = Drawing(self.notify)
        self._signals = report.signals
        self._slots: dict[str, Array] = {}

    def take(self) -> list[dict[str, Any]]:
        """Return the waiting events, and forget them."""
        events, self.events = self.events, []
        return events

    def notify(self, text: str) -> None:
        """Queue a line for the operator."""
        if len(self.events) < MAX_EVENTS:
            self.events.append({"notice": str(text)})  # a number must not break those who print it

    def record(self, name: str, value: ArrayLike) -> None:
        """Write a signal, which gets its place in the Report on first use."""
        if name not in self._slots:
            shape, first = np.shape(value), len(self.signal_names)
            names = [name + "".join(f"[{i}]" for i in at) for at in np.ndindex(shape)]
            if first + len(names) > MAX_SIGNALS:
                raise ValueError(f"recording {name!r} passes the limit of {MAX_SIGNALS} numbers")
            self._slots[name] = self._signals[first : first + len(names)].reshape(shape)
            self.signal_names = self.signal_names + names
            self.events.append({"signals": self.signal_names})
        self._slots[name][...] = value
