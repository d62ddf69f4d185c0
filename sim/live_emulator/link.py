"""LiveLink: what a Simulation has in place of a controller that runs behind real ports."""

import collections
import math
import time
from collections.abc import Callable, Mapping
from typing import Any

from cheetah.files.errors import choose, located
from cheetah.gait.selector import GaitParameters
from cheetah.model.robot import Robot
from cheetah.parameters import Parameters, ParameterStore, parameter
from cheetah.records import LegCommands, Operator, Report, Sensors, StopCause
from robot.core.events import Event
from robot.link.base import Link
from robot.process.messages import Message
from sim.emulators.hardware import FAULTS, EmulatedHardware
from sim.emulators.radio import GAIT_NUMBERS, MODES
from sim.live_emulator.wiring import Wiring

GAITS = {GaitParameters.implied_changes({"cmpc_gait": n})["gait"]: n for n in GAIT_NUMBERS}
_PHASE = 0.5  # of a period: after the controller's tick, and well before the buses' next at 0
_MOST_BEHIND = 2  # periods that are made up. Beyond that the world loses time
_LONGEST_GAP = 0.01  # [s] without a frame, after which a host that drove is taken to be held up
_MOST_CHANGES = 10_000
_NO_TORQUE = 0.02  # of a joint's limit: above the error of quantisation
_NO_SPEED = 0.1  # [rad/s] likewise


class RadioParameters(Parameters):
    """Those of a controller's parameters that mean something on the far side of its ports."""

    control_mode: int = parameter(0, "The state that the radio asks for")
    gait: str = parameter("trot", "The gait that the radio asks for")
    cmpc_gait: int | None = parameter(None, "The same, by Cheetah-Software's number")
    controller_dt: float = parameter(
        0.002, "Time between the emulator's ticks", "s", ge=0.0002, le=0.02, at_start=True
    )


class LiveLink(Link):
    """A tick lasts one period of the wall clock, in which the devices answer the host.

    The physics then runs through that period, as it does in lock step.
    """

    harness: Wiring

    def __init__(
        self, hardware: EmulatedHardware, robot: Robot, faults: Callable[[], set[str]]
    ) -> None:
        self.hardware = hardware
        self._robot = robot
        self._faults = faults
        self.emulated_faults = frozenset(FAULTS) - hardware.unsupported_faults
        self.sensors = Sensors()
        self.operator = Operator()
        self.commands = LegCommands()
        self.report = Report()
        self.radio = ParameterStore(RadioParameters, robot)
        self.hands_off = False  # the operator leaves the radio at "off" for now
        self.typed_faults: dict[str, float] = {}  # with the monotonic time at which each ends
        self.motors = "off"  # or "limp", "damping" or "driven"
        self.changes: collections.deque[dict[str, Any]] = collections.deque(maxlen=_MOST_CHANGES)
        # Periods that ran, and that passed while it was held up:
        self.cycles = 0
        self.lost = 0
        self.patience = 0.0  # [s] for which the world stands still with a host that is held up
        self.waited = 0.0  # [s] in all
        self._frames = 0  # that the buses have had
        self._frameless = 0  # ticks since the last
        self._gait = 0
        self._requested = (0, [0.0] * 3, 0)
        self._shifted = Sensors()
        self._slot = 0
        self._in_force: set[str] = set()
        self._least_torque = _NO_TORQUE * robot.bodies.torque_limit

    def tick(self) -> list[Event]:
        dt = self.radio.current.controller_dt
        sensors = self._shifted
        sensors.assign(self.sensors)  # the devices' clock also runs while the world stands still
        sensors.imu_time += self.cycles * dt - sensors.time
        sensors.time = self.cycles * dt
        self.cycles += 1
        self._work_radio()
        self._renew_faults()
        self.hardware.sense(sensors, self._in_force)
        self.harness.flush()
        self.harness.serve(self._deadline(dt))
        if self.patience and self.motors == "driven":
            self._wait_for_host(dt)
        self.hardware.act(self.commands)
        if (motors := self._doing()) == self.motors:
            return []
        stopped = motors == "damping" and self.motors == "driven"
        self.report.stop_cause = StopCause.OPERATOR if stopped else StopCause.NONE  # for the trace
        self.motors = motors
        self._note_change()
        return [{"notice": f"Motors: {motors}."}]

    def _deadline(self, dt: float) -> float:
        current = int(time.monotonic() / dt - _PHASE) + 1
        self._slot += 1
        if current - self._slot > _MOST_BEHIND:
            self.lost += (current - self._slot) * (self.cycles > 1)
            self._slot = current
        return (self._slot + _PHASE) * dt

    def _wait_for_host(self, dt: float) -> None:
        """Wait once in each silence. A watchdog whose controller is slow still sends its frames."""
        frames = self.hardware.received
        self._frameless = self._frameless + 1 if frames == self._frames else 0
        self._frames = frames
        if self._frameless == math.ceil(_LONGEST_GAP / dt):
            began = time.monotonic()
            while self.hardware.received == frames and time.monotonic() < began + self.patience:
                self.harness.serve(time.monotonic() + dt)
            self.waited += time.monotonic() - began

    def _work_radio(self) -> None:
        mode = 0 if self.hands_off else self.radio.current.control_mode
        if (wanted := (mode, self.operator.velocity.tolist(), self._gait)) != self._requested:
            self.hardware.transmitter.request(*wanted)
            self._requested = wanted
            self.report.control_mode = mode

    def _renew_faults(self) -> None:
        typed = {name for name, end in self.typed_faults.items() if end > time.monotonic()}
        if (faults := self._faults() | typed) != self._in_force:
            self._in_force = faults
            self._note_change()

    def _doing(self) -> str:
        c = self.commands
        if not c.enable:
            return "off"
        if c.kp.any() or (abs(c.tau_ff) > self._least_torque).any():
            return "driven"
        if (c.kd * (abs(c.qd_des) > _NO_SPEED)).any():
            return "driven"
        return "damping" if c.kd.any() else "limp"

    def _note_change(self) -> None:
        times = {"monotonic": time.monotonic(), "time": self.sensors.time}
        self.changes.append(times | {"motors": self.motors, "faults": sorted(self._in_force)})

    def _exchange(self, request: Message) -> Message:
        arguments = request["arguments"]
        match request["op"]:
            case "describe":
                return {
                    "robot": self._robot.name,
                    "controller": "Emulated hardware",
                    "modes": [(number, name) for name, number in MODES.items()],
                    "parameters": {"robot": self.radio.describe()},
                }
            case "set":
                self.radio.current, self._gait = self._preview(arguments["values"])
                return {"values": self.radio.current.model_dump()}
            case "check":
                self.radio.started = True
                for label, changes in arguments["edits"]:
                    with located(label):
                        self._preview(changes)
        return {}

    def _preview(self, changes: Mapping[str, Any]) -> tuple[RadioParameters, int]:
        """Return the parameters and the gait's number after an edit, or raise InputError."""
        values = self.radio.preview(changes)
        gait = self._gait
        if "gait" in changes:
            gait = GAITS[choose("gait on the radio", values.gait, GAITS)]
        elif "cmpc_gait" in changes and values.cmpc_gait is not None:
            gait = values.cmpc_gait
        self.hardware.transmitter.check(values.control_mode, gait)
        return values, gait
