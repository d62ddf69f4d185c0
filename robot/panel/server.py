"""PanelServer: the robot's end of Robot mode."""

import collections
import concurrent.futures
import contextlib
import dataclasses
import re
import sys
import time
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from cheetah.files.errors import InputError, choose, quoted
from cheetah.files.schema import FileModel, validate
from robot.core.events import NoticeKind
from robot.panel.lcm import transport
from robot.panel.lcm.access import RobotAccess
from robot.panel.lcm.authority import ABSENCE, Authority
from robot.panel.lcm.keys import HOW_TO_PAIR
from robot.panel.lcm.publisher import RobotPublisher
from robot.panel.legacy import messages as original
from robot.panel.legacy.server import OriginalPanel
from robot.panel.protocol import MAX_STREAMS, Drive
from robot.parameter_files import save_for_next_start
from robot.parameters.sets import PASSIVE
from robot.parameters.values import defaults_of, schemas_of
from robot.process.messages import LinkError, Message

MAX_PANELS = 16  # that hold the key, and as many that only watch
_STOPS = 64  # e-stops that are remembered, so that a repeat cannot undo a release
_MEMORY = (
    2 * transport.REQUEST_LIFE
)  # [s] that a silent panel is kept. By then its requests are stale


class _Request(BaseModel):
    panel: Annotated[str, Field(pattern="^[0-9a-f]{8}$")]
    id: Annotated[int, Field(ge=1, lt=2**53)]  # rises with each new request of that panel
    robot: Annotated[str, Field(max_length=64)]  # the run that the panel had heard,
    heard: float  # [s] and up to when
    op: Annotated[str, Field(max_length=40)]
    arguments: dict[str, Any]
    signed: bool = False  # as the robot finds, whatever the message says


class _Watch(FileModel):
    signals: Annotated[tuple[str, ...], Field(max_length=MAX_STREAMS)] = ()
    have: dict[str, int] = Field(default_factory=dict)  # the version of each topic


class _Set(FileModel):
    values: dict[str, Any]


@dataclasses.dataclass
class _Panel:
    since: float  # [s] when it was first heard,
    seen: float  # [s] and last
    last: dict[str, int] = dataclasses.field(default_factory=dict)  # the id, for each kind
    outcome: Message | None = None  # of its last edit
    signals: tuple[str, ...] = ()


class PanelServer:
    """Serves our panels and Cheetah-Software's. Call `poll` every few milliseconds.

    Anyone may watch and press the e-stop. All else must be signed with `key`, and be fresh.
    """

    def __init__(
        self,
        robot: RobotAccess,
        url: str,
        key: bytes,
        admits_original: bool = False,
        open_bus: transport.TransportOpener = transport.LcmTransport,
        clock: transport.Clock = time.monotonic,
    ) -> None:
        """Raise InputError for a bad URL, and LinkError if there is no multicast route."""
        self._robot = robot
        self._clock = clock
        self._key = key
        self._bus = open_bus(url, (transport.TO_ROBOT, original.GAMEPAD, original.REQUESTS))
        self._authority = Authority(robot, clock)
        self._publisher = RobotPublisher(robot, self._authority, self._bus, clock, key)
        self._original = OriginalPanel(
            robot, self._authority, self._bus, clock, self._say, admits_original
        )
        # Apart, so that a stranger can take neither the place nor the name of a paired panel.
        self._panels: dict[str, _Panel] = {}
        self._watchers: dict[str, _Panel] = {}
        self._stops = collections.deque[tuple[str, int, float]](maxlen=_STOPS)
        self._unheard = url.startswith("udpm") and not re.search("ttl=[1-9]", url)
        self._disk = concurrent.futures.ThreadPoolExecutor(1)  # a slow one must not cost heartbeats

    def poll(self) -> None:
        """Act on what has arrived, e-stops first, and send what is due."""
        self._authority.refresh()
        heard = self._bus.take()
        requests = [_parsed(data, self._key) for name, data in heard if name == transport.TO_ROBOT]
        edits = []
        for request in sorted(filter(None, requests), key=lambda each: each.op != "estop"):
            with contextlib.suppress(InputError):  # of a heartbeat, which gets no answer
                edits += [request] * self._take(request)
        self._original.take(heard)
        if edits:  # an edit waits for the controller, so the others wait for their next try
            self._edit(edits[0])
        self._panels = _recent(self._panels, self._clock())
        self._watchers = _recent(self._watchers, self._clock())
        present = [*self._panels.values(), *self._watchers.values()]
        streams = dict.fromkeys(name for each in present for name in each.signals)
        self._publisher.refresh(bool(present), list(streams)[:MAX_STREAMS])

    def on_tick(self) -> None:
        """Note the records of a new tick."""
        self._publisher.on_tick()

    def notify(self, text: str, kind: NoticeKind = "info") -> None:
        """Give the panels a line to show."""
        self._publisher.notify(text, kind)

    def close(self) -> None:
        """Finish saving, if that is under way."""
        self._disk.shutdown()

    def _take(self, request: _Request) -> bool:
        """Act on a request if that takes no time. Return whether it is a new edit."""
        now = self._clock()
        age = now - request.heard if request.robot == self._publisher.run else -1.0
        if request.op == "estop":  # from anybody, however late
            self._stop(request)
        elif request.signed and 0 <= age < transport.REQUEST_LIFE:
            panel = _seen(self._panels, request.panel, now)
            return panel is not None and self._obey(panel, request, age)
        elif request.op == "watch":
            if watcher := _seen(self._watchers, request.panel, now):
                self._watch(watcher, request)
        elif not request.signed and request.op != "drive":
            self._answer(request, {"refused": HOW_TO_PAIR})
        return False

    def _stop(self, request: _Request) -> None:
        if (press := (request.panel, request.id, request.heard)) not in self._stops:
            self._stops.append(press)
            self._authority.estop()
        self._answer(request, {"result": None})

    def _obey(self, panel: _Panel, request: _Request, age: float) -> bool:
        if request.op == "watch":
            self._watch(panel, request)
        elif request.op == "drive":
            if age < ABSENCE and _is_new(panel, "drive", request):
                self._authority.drive(request.panel, validate(Drive, request.arguments))
        elif request.id > panel.last.get("edit", 0):
            return True
        elif request.id == panel.last["edit"] and panel.outcome:
            self._answer(request, panel.outcome)
        return False

    def _watch(self, panel: _Panel, request: _Request) -> None:
        if _is_new(panel, "watch", request):
            wanted = validate(_Watch, request.arguments)
            panel.signals = wanted.signals
            self._answer(request, {"result": None})
            self._publisher.supply(wanted.have)
        if self._unheard and not request.robot and panel.seen > panel.since + 2.0:
            self._unheard = False
            self._say(
                "A panel is calling, but with ttl=0 no answer leaves this computer. "
                f"Start again with LCM_DEFAULT_URL={transport.NETWORK_URL}"
            )

    def _edit(self, request: _Request) -> None:
        panel = self._panels[request.panel]
        panel.last["edit"] = request.id
        panel.outcome = None

        def finish(work: Any, *arguments: Any) -> None:
            try:
                outcome = {"result": work(*arguments)}
            except (InputError, LinkError) as error:
                outcome = {"refused": str(error)}
            if panel.last["edit"] == request.id:
                panel.outcome = outcome

        if request.op == "save":
            sets = self._robot.controller["parameters"]
            values = {owner: dict(each["values"]) for owner, each in sets.items()}
            names = self._robot.robot.name, self._robot.controller["controller"]
            schemas = schemas_of({"schemas": {owner: sets[owner]["schema"] for owner in sets}})
            self._disk.submit(finish, save_for_next_start, *names, values, defaults_of(schemas))
        else:
            finish(self._set, request)
            self._answer(request, panel.outcome or {})

    def _set(self, request: _Request) -> Message:
        if request.op not in ("set", "release"):
            raise InputError(f"a robot takes no request {quoted(request.op)}")
        passive = {"values": {"control_mode": PASSIVE}}
        values = validate(_Set, request.arguments if request.op == "set" else passive).values
        known = self._publisher.values()
        names = [choose("parameter", name, known) for name in values]
        self._authority.set(request.panel, values, request.heard)
        in_force = self._publisher.values()
        return {name: in_force[name] for name in names}

    def _answer(self, request: _Request, outcome: Message) -> None:
        asked = request.model_dump(include={"panel", "id", "op", "signed"})
        self._publisher.send("answer", asked | outcome)

    def _say(self, text: str) -> None:
        with contextlib.suppress(OSError):  # the terminal may have hung up
            print(text, file=sys.stderr)
        self.notify(text)


def _seen(panels: dict[str, _Panel], name: str, now: float) -> _Panel | None:
    """Note that a panel was heard, and return it, unless there is no room for it."""
    if len(panels) < MAX_PANELS:
        panels.setdefault(name, _Panel(now, now))
    if panel := panels.get(name):
        panel.seen = now
    return panel


def _recent(panels: dict[str, _Panel], now: float) -> dict[str, _Panel]:
    return {name: each for name, each in panels.items() if now - each.seen < _MEMORY}


def _is_new(panel: _Panel, kind: str, request: _Request) -> bool:
    last = panel.last.get(kind, 0)
    panel.last[kind] = max(last, request.id)
    return request.id > last


def _parsed(data: bytes, key: bytes) -> _Request | None:
    with contextlib.suppress(ValidationError):
        request = _Request.model_validate(transport.unpack(data, transport.MAX_REQUEST_BYTES))
        request.signed = transport.is_signed(key, transport.TO_ROBOT, data)
        return request
    return None
