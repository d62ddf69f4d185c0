"""Watchdog: the only way from a controller to the motors."""

import collections
import enum
from typing import Any

import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array, stage
from cheetah.math.linalg import all_finite
from cheetah.records import LegCommands, Sensors, StopCause
from robot.core.events import Event, estop_event
from robot.drivers.base import NEVER, MotorCommands
from robot.drivers.joint_map import TableDriver
from robot.drivers.joint_table import KD
from robot.drivers.registry import Drivers
from robot.hardware.battery import Battery
from robot.hardware.lowering import Lowering
from robot.hardware.operators import PANEL, RADIO, Operators
from robot.hardware.readings import Fault, Readings
from robot.hardware.safety_limits import SafetyLimits
from robot.hardware.torque_cap import TorqueCap
from robot.rig.format import Safety

_FIRST_ANSWER = 5.0  # [s] for a controller's `initialize`, while the legs damp
_SETTLING = 0.5, 3.0  # [s] of damping before the motors go off: at least, and at most
_STILL = 0.2  # [rad/s]
_UPRIGHT = 0.7  # the cosine of the largest tilt at which it is lowered


class State(enum.Enum):
    """What the motors are doing."""

    OFF = enum.auto()
    ACQUIRING = enum.auto()  # a driver is taking them over from another controller
    STARTING = enum.auto()  # damping, until the controller answers
    DRIVEN = enum.auto()
    LOWERING = enum.auto()  # the watchdog lays the robot down, for its battery
    STOPPED = enum.auto()  # damping, until the operator asks for Passive
    SETTLING = enum.auto()  # damping, until the robot has sunk and they can go off


# Looking a member up in its class takes ten times as long.
OFF, ACQUIRING, STARTING, DRIVEN, LOWERING, STOPPED, SETTLING = State
_MOVING = DRIVEN, LOWERING
_NOT_THE_CONTROLLERS = OFF, ACQUIRING, LOWERING, SETTLING
_SHOWN = {OFF: "off", ACQUIRING: "off", DRIVEN: "on", LOWERING: "on"}


class Watchdog:
    """Each period: `command`, then every driver's step, then `sense`. It reads no clock.

    It trusts nothing from the controller, and never waits for it.
    """

    def __init__(
        self, drivers: Drivers, safety: Safety, safety_limits: SafetyLimits, dry_run: bool = False
    ) -> None:
        self.state = OFF
        self.fault: Fault | None = None  # that stopped it
        self.readings = Readings(drivers.buses, drivers.imu, safety, safety_limits.bodies)
        self.operators = Operators(drivers.radio, safety, safety_limits.stand_height)
        self.edits: collections.deque[dict[str, Any]] = collections.deque()  # for the controller
        self.events: collections.deque[Event] = collections.deque(maxlen=100)  # for the operator
        self._buses = drivers.buses
        self._battery = Battery(drivers.buses.values(), safety)
        self._safety = safety
        self._safety_limits = safety_limits
        self._dry_run = dry_run
        self._pose_tolerance = safety.pose_tolerance
        self._ending = False
        self._now = self._since = self._answered = self._commanded = NEVER
        self._unfit: Fault | None = Fault(StopCause.JOINTS_SILENT, "all")  # of the readings
        self._cap = self._make_cap()
        self._limp = np.zeros((5, 12))
        self._damping = self._cap.damping
        self._sent = self._limp.copy()  # so that the first period sends its own
        self._shares_targets = all(
            isinstance(bus, TableDriver) and isinstance(at, slice)
            for bus, at in self.readings.spans
        )
        self._is_powered = False  # by the controller's last commands

    @property
    def finished(self) -> bool:
        """Whether the motors have gone off after `end`."""
        return self._ending and self.state is OFF

    def request_mode(self, control_mode: int, who: str = PANEL) -> None:
        """Pass on an operator's control_mode, or raise InputError. 0 is off, and any other on."""
        if control_mode == 0:
            self._switch_off()
        elif refusal := self._refusal(who):
            raise InputError(f"control_mode {control_mode} is refused: {refusal}")
        else:
            self.operators.in_charge = who
            if self.state is not DRIVEN and self.state is not STARTING:
                self._switch_on()
            self._pose_tolerance = None
        self.edits.append({"control_mode": control_mode})

    def answer(self, sampled: float, commands: LegCommands, stop_cause: int) -> None:
        """Take the controller's answer to the sensors of the time `sampled`."""
        if self.state not in (STARTING, DRIVEN) or sampled <= self._since:
            return
        # One that is still catching up with its `initialize` would time out as soon as it drove.
        oldest = self._safety.command_timeout * (0.5 if self.state is STARTING else 1.0)
        if stop_cause:
            self._stop(self._unfit or Fault(StopCause(stop_cause)))
        elif not _is_valid(commands):
            self._stop(Fault(StopCause.COMMAND_INVALID))
        elif self._now - sampled <= oldest:
            self._cap.ask(commands)
            self._is_powered = commands.enable
            self.state = DRIVEN
            self._answered = sampled

    def command(self, now: float) -> None:
        """Decide what the buses send in this period."""
        if self.state is DRIVEN:
            late = now - self._answered > self._safety.command_timeout + 1e-9
        else:
            late = self._follow_transition(now)
        if late:
            self._stop(Fault(StopCause.CONTROLLER_SILENT))
        if self.state in _MOVING:  # capped anew in each period, since an answer may be late
            self._send(self._cap.capped(self.readings.sensors, self.readings.joints))
        else:
            self._send(self._limp if self.state is OFF else self._damping)
        self._commanded = now

    def step_bus(self, name: str, now: float) -> None:
        """Step a bus, which must not repeat its last command if `command` is no longer called."""
        if now - self._commanded > self._safety.command_timeout and self.state in _MOVING:
            self._stop(Fault(StopCause.CONTROLLER_SILENT, "the watchdog itself was held up"))
            self._send(self._damping)
        self._buses[name].step(now)

    def sense(self, now: float) -> None:
        """Judge the readings and the operators, and fill in what the controller gets."""
        self._now = now
        self._unfit = self.readings.gather(now, self._sent)
        changes = self.operators.listen(now)
        if self._unfit:
            self._stop(self._unfit)
        if cause := self.operators.stop_cause():
            self._stop(Fault(cause))
        if changes:
            self._obey_radio(changes)
        self._watch_battery(now)
        for bus in self._buses.values():
            if bus.refusal:
                self._stop(Fault(StopCause.MOTORS_HELD, bus.refusal))
            while bus.notices:
                self.events.append({"notice": bus.notices.popleft()})
        sensors = self.readings.sensors
        _mark(sensors, self.fault.cause if self.fault else 0, self.state in _NOT_THE_CONTROLLERS)

    def end(self, cause: StopCause) -> None:
        """Damp, then switch the motors off for good."""
        if not self._ending:
            self._ending = True
            self._stop(Fault(cause))
            if self.state is STOPPED:
                self._enter(SETTLING)

    def status(self) -> dict[str, Any]:
        """Return what a panel shows."""
        fault = self.fault or self._unfit
        return {
            "motors": _SHOWN.get(self.state, "damping"),
            "cause": str(fault) if fault else "",
            "in_charge": self.operators.in_charge,
            "radio": self.operators.radio_heard,
            "dry_run": self._dry_run,
        }

    def _follow_transition(self, now: float) -> bool:
        """Carry on with a state that ends by itself. Return whether the controller is late."""
        if self.state is ACQUIRING:  # the driver has time-outs of its own
            self._switch_on()
        elif self.state is STARTING:
            return now - self._since > _FIRST_ANSWER
        elif self.state is LOWERING:
            self._cap.asked[:] = self._lowering.targets(now)
            if now > self._lowering.ends_at:
                self._stop(Fault(StopCause.BATTERY_LOW))
        elif self.state is SETTLING:
            still = np.abs(self.readings.qd).max() < _STILL and not self._unfit
            if now - self._since > _SETTLING[not still]:
                self._enter(OFF, "Motors off.")
        return False

    def _make_cap(self) -> TorqueCap:
        period = max(bus.period for bus in self._buses.values())
        cap = TorqueCap(self._safety_limits, self.readings.stiffening, period)
        for name, bus in self._buses.items():
            bus.damping = cap.damping[KD, self.readings.places[name]]
            if self._safety_limits.torque_limit:
                bus.ceiling = cap.ceiling[self.readings.places[name]]
        return cap

    def _refusal(self, who: str) -> str:
        operators = self.operators
        if self._ending:
            return StopCause.SHUTDOWN.text
        if self._dry_run:
            return "this is a dry run"
        if self._battery.is_low:
            return StopCause.BATTERY_LOW.text
        if self.fault:
            return f"{self.fault}. Ask for Passive (0), or switch the radio to off, to release it"
        if who == PANEL and operators.in_charge == RADIO:
            return "the radio is in charge. Put its run switch to off"
        if who == PANEL and not operators.panel_heard:
            return "nobody could stop the robot. Attach a panel, or use the radio"
        if unfit := self._unfit or operators.stop_cause().text:
            return str(unfit)
        tolerance = self._pose_tolerance
        if tolerance and (odd := self._safety_limits.odd_pose(self.readings.q, tolerance)):
            return (
                f"this is no resting pose: {odd}. Lay the legs alike on both sides. "
                "If they are, the rig is wrong: run cheetah-robot calibrate"
            )
        return ""

    def _obey_radio(self, changes: dict[str, Any]) -> None:
        try:
            if "control_mode" in changes:
                self.request_mode(changes.pop("control_mode"), RADIO)
        except InputError as refusal:
            self.events.append({"notice": f"The radio's {refusal}."})
        if changes and self.operators.in_charge == RADIO:
            self.edits.append(changes)
        elif not self.operators.in_charge:
            self.operators.dismiss()

    def _watch_battery(self, now: float) -> None:
        battery = self._battery
        if notice := battery.watch(now):
            self.events.append({"notice": notice})
        if battery.is_low:
            self.operators.operator.clear()
        if battery.is_spent and self.state is not LOWERING:
            _, x, y, _ = self.readings.sensors.quat
            is_carried = self.state is DRIVEN and self._is_powered
            if is_carried and 1 - 2 * (x * x + y * y) > _UPRIGHT:
                self._lowering = Lowering(self._safety_limits, self.readings.q, now)
                self._enter(LOWERING)
            else:
                self._stop(Fault(StopCause.BATTERY_LOW))

    def _switch_on(self) -> None:
        if all(bus.has_motors for bus in self._buses.values()):
            self._enter(STARTING, f"Motors on, with the {self.operators.in_charge} in charge.")
        else:
            self._enter(ACQUIRING)

    def _switch_off(self) -> None:
        self.operators.dismiss()
        if not self._ending:
            self.fault = None
        if self.state is ACQUIRING:
            self._enter(OFF)
        elif self.state is not OFF and self.state is not SETTLING:
            self._enter(SETTLING)

    def _stop(self, fault: Fault) -> None:
        if self.state in (*_MOVING, STARTING, ACQUIRING):
            self.fault = fault
            self._enter(OFF if self.state is ACQUIRING else STOPPED)
            self.events.append(estop_event(fault.cause, str(fault)))

    def _enter(self, state: State, notice: str = "") -> None:
        self.state = state
        self._since = self._now
        if notice:
            self.events.append({"notice": notice})

    def _send(self, targets: Array) -> None:
        if self._shares_targets and targets is self._sent:  # the buses have views of them
            return
        self._sent = targets
        if not self._shares_targets:
            targets = targets.copy()  # a driver may keep its part, or write into it
        enable = self.state is not OFF
        for bus, at in self.readings.spans:
            bus.commands = MotorCommands(targets[:, at], enable)


@stage
def _mark(sensors: Sensors, stop_cause: int, disabled: bool) -> None:
    sensors.stop_cause = stop_cause
    sensors.disabled = disabled


@stage
def _is_valid(c: LegCommands) -> bool:
    for leg in range(4):
        for j in range(3):
            if c.kp[leg, j] < 0 or c.kd[leg, j] < 0:
                return False
    targets = all_finite(c.q_des) and all_finite(c.qd_des) and all_finite(c.tau_ff)
    return targets and all_finite(c.kp) and all_finite(c.kd)
