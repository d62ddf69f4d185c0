"""PanelServer: the robot's end of Robot mode."""

import concurrent.futures
import contextlib
import dataclasses
import re
import sys
import time
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from cheetah.files.errors import InputError, choose, shown
from cheetah.files.schema import FileModel, validate
from robot.link.address import LinkError
from robot.parameter_files import save_for_next_start
from robot.parameters import PASSIVE
from robot.remote import original, wire
from robot.remote.access import RobotAccess
from robot.remote.authority import ABSENCE, Authority
from robot.remote.broadcast import Broadcast
from robot.remote.original_panel import OriginalPanel
from robot.remote.protocol import MAX_STREAMS, Drive, Message

MAX_PANELS = 16
_MEMORY = 2 * wire.REQUEST_LIFE  # [s] that a silent panel is kept. By then its requests are stale


class _Request(BaseModel):
    panel: Annotated[str, Field(pattern="^[0-9a-f]{8}$")]
    id: Annotated[int, Field(ge=1, lt=2**53)]  # rises with each new request of that panel
    robot: str  # the run that the panel had heard,
    heard: float  # [s] and up to when
    op: Annotated[str, Field(max_length=40)]
    arguments: dict[str, Any]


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
    """Serves our panels and Cheetah-Software's. Call `poll` every few milliseconds."""

    def __init__(
        self,
        robot: RobotAccess,
        url: str,
        open_bus: wire.BusOpener = wire.Bus,
        clock: wire.Clock = time.monotonic,
    ) -> None:
        """Raise InputError for a bad URL, and LinkError if there is no multicast route."""
        self._robot, self._clock = robot, clock
        self._bus = open_bus(url, (wire.TO_ROBOT, original.GAMEPAD, original.REQUESTS))
        self._authority = Authority(robot, clock)
        self._news = Broadcast(robot, self._authority, self._bus, clock)
        self._original = OriginalPanel(robot, self._authority, self._bus, clock, self._say)
        self._panels: dict[str, _Panel] = {}
        self._unheard = url.startswith("udpm") and not re.search("ttl=[1-9]", url)
        self._disk = concurrent.futures.ThreadPoolExecutor(1)  # a slow one must not cost heartbeats

    def poll(self) -> None:
        """Act on what has arrived, e-stops first, and send what is due."""
        self._authority.refresh()
        heard = self._bus.take()
        requests = [r for name, data in heard if name == wire.TO_ROBOT and (r := _parsed(data))]
        edits = []
        for request in sorted(requests, key=lambda each: each.op != "estop"):
            with contextlib.suppress(InputError):  # of a heartbeat, which gets no answer
                edits += [request] * self._take(request)
        self._original.take(heard)
        if edits:  # an edit waits for the controller, so the others wait for their next try
            self._edit(edits[0])
        now = self._clock()
        self._panels = {k: each for k, each in self._panels.items() if now - each.seen < _MEMORY}
        streams = dict.fromkeys(name for each in self._panels.values() for name in each.signals)
        self._news.refresh(bool(self._panels), list(streams)[:MAX_STREAMS])

    def on_tick(self) -> None:
        """Note the records of a new tick."""
        self._news.on_tick()

    def notify(self, text: str) -> None:
        """Give the panels a line to show."""
        self._news.notify(text)

    def close(self) -> None:
        """Finish saving, if that is under way."""
        self._disk.shutdown()

    def _take(self, request: _Request) -> bool:
        """Act on a request if that takes no time. Return whether it is a new edit."""
        now = self._clock()
        if len(self._panels) < MAX_PANELS:
            self._panels.setdefault(request.panel, _Panel(now, now))
        panel = self._panels.get(request.panel)
        if request.op == "estop":  # from anybody, however late
            if not panel or _is_new(panel, "estop", request):
                self._authority.estop()
            self._answer(request, {"result": None})
            return False
        if not panel:
            return False
        panel.seen = now
        age = now - request.heard if request.robot == self._news.run else -1.0
        if request.op == "watch":
            self._watch(panel, request)
        elif request.op == "drive":
            if 0 <= age < ABSENCE and _is_new(panel, "drive", request):
                self._authority.drive(request.panel, validate(Drive, request.arguments))
        elif request.id > panel.last.get("edit", 0):
            return 0 <= age < wire.REQUEST_LIFE
        elif request.id == panel.last["edit"] and panel.outcome:
            self._answer(request, panel.outcome)
        return False

    def _watch(self, panel: _Panel, request: _Request) -> None:
        if _is_new(panel, "watch", request):
            wanted = validate(_Watch, request.arguments)
            panel.signals = wanted.signals
            self._answer(request, {"result": None})
            self._news.supply(wanted.have)
        if self._unheard and not request.robot and panel.seen > panel.since + 2.0:
            self._unheard = False
            self._say(
                "A panel is calling, but with ttl=0 no answer leaves this computer. "
                f"Start again with LCM_DEFAULT_URL={wire.NETWORK_URL}"
            )

    def _edit(self, request: _Request) -> None:
        panel = self._panels[request.panel]
        panel.last["edit"], panel.outcome = request.id, None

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
            self._disk.submit(finish, save_for_next_start, *names, values)
        else:
            finish(self._set, request)
            self._answer(request, panel.outcome or {})

    def _set(self, request: _Request) -> Message:
        if request.op not in ("set", "release"):
            raise InputError(f"a robot takes no request {shown(request.op)}")
        passive = {"values": {"control_mode": PASSIVE}}
        values = validate(_Set, request.arguments if request.op == "set" else passive).values
        known = self._news.values()
        names = [choose("parameter", name, known) for name in values]
        self._authority.set(request.panel, values, request.heard)
        in_force = self._news.values()
        return {name: in_force[name] for name in names}

    def _answer(self, request: _Request, outcome: Message) -> None:
        self._news.send("answer", {"panel": request.panel, "id": request.id, **outcome})

    def _say(self, text: str) -> None:
        with contextlib.suppress(OSError):  # the terminal may have hung up
            print(text, file=sys.stderr)
        self.notify(text)


def _is_new(panel: _Panel, kind: str, request: _Request) -> bool:
    last = panel.last.get(kind, 0)
    panel.last[kind] = max(last, request.id)
    return request.id > last


def _parsed(data: bytes) -> _Request | None:
    with contextlib.suppress(ValidationError):
        return _Request.model_validate(wire.unpack(data, wire.MAX_REQUEST_BYTES))
    return None
