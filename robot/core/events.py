"""Events from a controller, and messages for it."""

import sys
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from cheetah.jit import Array
from cheetah.records import MAX_SIGNALS, Report, StopCause
from robot.core.drawing import Drawing

MAX_EVENTS = 100  # waiting to be taken; further notices are dropped


NoticeKind: TypeAlias = Literal["info", "estop", "attached"]


class Event(TypedDict, total=False):
    """Something that happened in a tick. Logic tests its keys, and never reads its texts."""

    notice: str  # a line for the operator
    estop: int  # the StopCause of an e-stop that has just latched. It comes with a notice
    traceback: str  # of an exception in the controller
    injected: bool  # with a traceback: a scenario asked for the exception
    signals: list[str]  # the names of all recorded signals
    channels: list[str]  # the channels that the controller subscribes to
    drawing: dict[str, Any]  # the shapes of a tick that was watched


def estop_event(cause: int, detail: str = "") -> Event:
    """Return the event of an e-stop. `detail` replaces the usual words for the StopCause."""
    text = f"E-stop: {detail or StopCause(cause).text}. The legs are damping."
    return {"estop": int(cause), "notice": text}


def text_of(event: Event) -> str:
    """Return the notice or traceback of an event, or "" if it has neither."""
    return (event.get("notice") or event.get("traceback") or "").rstrip()


def kind_of(event: Event) -> NoticeKind:
    """Return the kind with which panels get an event's text."""
    return "estop" if "estop" in event else "info"


def print_events(events: Iterable[Event], time: float) -> None:
    """Print the notices and tracebacks among the events of the tick at `time` [s]."""
    for event in events:
        if text := text_of(event):
            print(f"[{time:.3f} s] {text}", file=sys.stderr)


def has_failure(events: Iterable[Event]) -> bool:
    """Return whether the controller raised an exception that nobody asked for."""
    return any("traceback" in event and not event["injected"] for event in events)


class Outbox:
    """A controller's named signals, and the events that the bridge delivers between ticks."""

    def __init__(self, report: Report) -> None:
        self.events: list[Event] = []
        self.signal_names: list[str] = []  # of the entries of Report.signals
        self.drawing = Drawing(self.notify)
        self._signals = report.signals
        self._slots: dict[str, Array] = {}

    def take(self) -> list[Event]:
        """Return the waiting events, and forget them."""
        events = self.events
        self.events = []
        return events

    def notify(self, text: str) -> None:
        """Queue a line for the operator."""
        if len(self.events) < MAX_EVENTS:
            self.events.append({"notice": str(text)})  # a number must not break those who print it

    def record(self, name: str, value: ArrayLike) -> None:
        """Write a signal, which gets its place in the Report on first use."""
        if name not in self._slots:
            shape = np.shape(value)
            first = len(self.signal_names)
            names = [name + "".join(f"[{i}]" for i in at) for at in np.ndindex(shape)]
            if first + len(names) > MAX_SIGNALS:
                raise ValueError(f"recording {name!r} passes the limit of {MAX_SIGNALS} numbers")
            self._slots[name] = self._signals[first : first + len(names)].reshape(shape)
            self.signal_names = self.signal_names + names
            self.events.append({"signals": self.signal_names})
        self._slots[name][...] = value


Handler: TypeAlias = Callable[[bytes], None]


class Inbox:
    """Each change of `handlers` goes to the bridge as the event {"channels": their names}."""

    def __init__(self, outbox: Outbox) -> None:
        self.handlers: dict[str, Handler] = {}
        self._outbox = outbox

    def subscribe(self, channel: str, handler: Handler) -> None:
        """Give a channel's messages to `handler`, in place of any earlier one."""
        self.handlers[channel] = handler
        self._announce()

    def unsubscribe(self, channel: str) -> None:
        """Stop a channel's messages."""
        if self.handlers.pop(channel, None):
            self._announce()

    def _announce(self) -> None:
        events = self._outbox.events
        events[:] = [event for event in events if "channels" not in event]
        events.append({"channels": list(self.handlers)})
