"""EmulatedLink: the real drivers and watchdog between emulated devices and a controller."""

from collections.abc import Callable, Container

from cheetah.files.errors import InputError, located, match_name
from cheetah.records import LegCommands, Operator, Report, Sensors
from robot.core.events import Event
from robot.core.runner import RobotRunner
from robot.drivers.registry import build_drivers
from robot.hardware.bridge import apply_edit
from robot.hardware.safety_limits import SafetyLimits
from robot.hardware.watchdog import Watchdog
from robot.link.base import Link
from robot.link.endpoint import Endpoint
from robot.process.messages import Message
from robot.rig.format import Rig, load_rig
from sim.emulators.hardware import FAULTS, EmulatedHardware
from sim.engine.simulation import Simulation
from sim.scenario.format import SHIPPED_RIGS

_WARM_UP = 0.15  # [s] before time 0 for the devices to answer, and again for the motors to enable


class EmulatedLink(Link):
    """In lock step, on simulated time. The scenario is the panel, and the radio is on and idle.

    `sensors` and `commands` are the world's side of the devices. `faults` gives those in force.
    """

    def __init__(
        self,
        runner: RobotRunner,
        rig: Rig,
        faults: Callable[[], Container[str]],
        hardware: EmulatedHardware | None = None,
        torque_limit: float | None = None,
    ) -> None:
        """`hardware` may be wired otherwise than `rig` says. `torque_limit` is in N·m."""
        self._torque_limit = torque_limit
        runner.set_parameters({"sensor_timeout": rig.safety.sensor_timeout})
        self.runner = runner
        self.hardware = hardware or EmulatedHardware(rig, runner.robot)
        self.sensors = Sensors()
        self.operator = Operator()
        self.commands = LegCommands()
        self.report = Report()
        self._rig = rig
        self._faults = faults
        self._endpoint = Endpoint(runner)
        self._shifted = Sensors()
        self._running = False
        in_devices = set(FAULTS) - self.hardware.unsupported_faults
        self.emulated_faults = frozenset({"controller_stall", "panel_lost", *in_devices})

    def tick(self) -> list[Event]:
        faults = self._faults()
        runner = self.runner
        watchdog = self.watchdog
        if not self._running:
            self._warm_up()
        self._cycle(2 * _WARM_UP, faults)
        if "controller_stall" not in faults:
            while watchdog.edits:
                apply_edit(self._endpoint, watchdog.edits.popleft())
            sensors = watchdog.readings.sensors
            runner.step(sensors, watchdog.operators.operator)
            watchdog.answer(sensors.time, runner.commands, runner.stop_cause)
            self.report.assign(runner.report)
        if watchdog.fault:
            self.report.stop_cause = watchdog.fault.cause
        self.hardware.act(self.commands)
        events = [e for e in runner.outbox.take() if "estop" not in e]  # the watchdog tells it
        while watchdog.events:
            events.append(watchdog.events.popleft())
        return events

    def deliver(self, channel: str, data: bytes) -> None:
        self.runner.deliver(channel, data)

    def _exchange(self, request: Message) -> Message:
        if request["op"] == "simulate":  # the defaults stay those of a robot
            return {}
        if request["op"] == "start":
            self._open()
        answer = self._endpoint.handle(request)
        names = request["arguments"]["values"] if request["op"] == "set" else ()
        if self._running and "values" in answer and match_name("control_mode", names):
            self._request_mode(answer["values"]["control_mode"])
        return answer

    def _open(self) -> None:
        runner = self.runner
        self.drivers = build_drivers(self._rig, runner.dt, self.hardware.ports)
        self._accessories = self.drivers.accessories().values()
        runner.start()
        damping = runner.parameters.robot.current.estop_damping
        safety_limits = SafetyLimits.of(runner.robot, damping, self._torque_limit)
        self.watchdog = Watchdog(self.drivers, self._rig.safety, safety_limits)
        for _, driver in self.drivers:
            driver.open()

    def _warm_up(self) -> None:
        """Run the devices while the world stands still, so that time 0 finds them ready."""
        dt = self.runner.dt
        cycles = round(_WARM_UP / self.runner.dt)
        mode = self.runner.parameters.robot.current.control_mode
        for cycle in range(2 * cycles):
            if cycle == cycles and (mode or not self.runner.controller.modes):
                self._request_mode(mode or 1)
            self._cycle(2 * _WARM_UP + (cycle - 2 * cycles) * dt, ())
        self._running = True

    def _request_mode(self, control_mode: int) -> None:
        try:
            self.watchdog.request_mode(control_mode)
        except InputError as refusal:
            self.watchdog.events.append({"notice": f"{refusal}."})

    def _cycle(self, shift: float, faults: Container[str]) -> None:
        """Run one period of the watchdog's process, on a clock `shift` seconds ahead."""
        sensors = self._shifted
        watchdog = self.watchdog
        sensors.assign(self.sensors)
        now = sensors.time = sensors.time + shift
        sensors.imu_time += shift
        self.hardware.sense(sensors, faults)
        watchdog.command(now)
        for name in self.drivers.buses:
            watchdog.step_bus(name, now)
        for driver in self._accessories:
            driver.step(now)
        if "panel_lost" not in faults:
            watchdog.operators.hear_panel(self.operator, now)
        watchdog.sense(now)


def scenario_link(simulation: Simulation, runner: RobotRunner) -> EmulatedLink:
    """Return the link that a scenario asks for, on its own rig or the shipped one."""
    scenario = simulation.scenario
    with located(f"{scenario.path}: rig"):
        rig = load_rig(scenario.rig or SHIPPED_RIGS[scenario.link], scenario.folder)
        if scenario.link not in {bus.driver.lower() for bus in rig.buses.values()}:
            raise InputError(f"{rig.path} has no bus whose driver is {scenario.link}")
    if not scenario.rig and rig.robot != runner.robot.name:
        warning = f"Warning: the shipped rig is for {rig.robot}. Give your robot's as `rig`."
        simulation.on_events([{"notice": warning}], 0.0)
    if scenario.start.pose not in ("standing", "lying"):  # it fell after its first enabling
        safety = rig.safety.model_copy(update={"pose_tolerance": None})
        rig = rig.model_copy(update={"safety": safety})
    link = EmulatedLink(runner, rig, lambda: simulation.faults, torque_limit=scenario.torque_limit)
    link.hardware.stand_in(simulation.world, scenario.start.pose == "lying")
    return link
