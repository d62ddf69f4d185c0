"""RobotRunner: one tick, from sensors to commands."""

import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cheetah.control.jpos_initializer import JPosInitializer
from cheetah.control.leg_controller import LegController, write_damping
from cheetah.control.takeover import Takeover
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.posture import is_lying
from cheetah.files.errors import match_name
from cheetah.jit import compile_kernels, stage, vec
from cheetah.math.linalg import copy
from cheetah.model.checks import check_workable
from cheetah.model.plausibility import warnings_about
from cheetah.model.robot import Robot, load_robot
from cheetah.records import LegCommands, Operator, Report, Sensors, StopCause
from robot.core.controller import RobotController
from robot.core.events import Inbox, Outbox, estop_event
from robot.core.observer import Observer
from robot.core.sensor_check import sensor_fault
from robot.parameters.sets import PASSIVE, RunnerParameters

_ROUNDING = 1e-9  # [s]
_FAILURES = Exception, SystemExit  # of a user's code, which end in damping


class RobotRunner:
    """The control loop's tick: sensors in, leg commands out. It never sleeps or reads a clock.

    A tick runs the leg kinematics, the estimators, the controller and the limits, in that order.
    Any fault latches an e-stop, in which the legs damp. Setting control_mode to 0 releases it.
    Whenever the controller gains the motors, the legs are led to its command from where they are.

    Args:
        controller: A RobotController, or its class.
        robot: A Robot, a shipped robot's name, or a robot file.
    """

    def __init__(
        self, controller: RobotController | type[RobotController], robot: Robot | str | Path
    ) -> None:
        self.controller = controller() if isinstance(controller, type) else controller
        self.robot = robot if isinstance(robot, Robot) else load_robot(robot)
        check_workable(self.robot)
        own = self.controller
        self.parameters = RunnerParameters(own.Parameters, own.modes, self.robot)
        self.commands = LegCommands()
        self.report = Report()
        self.outbox = Outbox(self.report)
        self.inbox = Inbox(self.outbox)
        for warning in filter(None, [self.parameters.warning, *warnings_about(self.robot)]):
            self.outbox.notify(f"Warning: {warning}")
        for note in self.robot.notes:
            self.outbox.notify(f"Note on {self.robot.name}: {note}")
        self.stop_cause = StopCause.NONE
        self.ticks = 0
        self.observers: list[Observer] = []  # such as logs and telemetry
        self._started = False
        self.initialized = False
        self._raise_next = False
        self._initial_pose: JPosInitializer | None = None
        self._no_operator = Operator()

    @property
    def dt(self) -> float:
        """The time between ticks [s]."""
        return self.parameters.robot.current.controller_dt

    def set_parameters(self, changes: Mapping[str, Any]) -> None:
        """Change robot and user parameters before the next tick, or raise InputError."""
        self.parameters.apply(changes)
        if self._started:
            self._share_parameters()
        asked = any(match_name(name, ["control_mode"]) for name in changes)
        if asked and self.parameters.robot.current.control_mode == PASSIVE:
            self.stop_cause = StopCause.NONE
        for observer in self.observers:
            observer.parameters_set(changes)

    def start(self) -> None:
        """Compile and build everything, so that no tick has to. `step` does it if need be."""
        if self._started:
            return
        compile_kernels()
        self.parameters.freeze()
        own = self.controller
        own.robot = self.robot
        own.dt = self.dt
        own.time = 0.0
        own.report = self.report
        own.outbox = self.outbox
        own.operator = Operator()
        own.draw = self.outbox.drawing
        own.inbox = self.inbox
        own.legs = self._legs = LegController(self.robot)
        estimator = StateEstimatorContainer(self.robot, self.dt, self.parameters.robot.current)
        own.estimator = self._estimator = estimator
        own.estimate = estimator.estimate
        own.model = estimator.model
        estimator.use_estimators_of(own)
        self._takeover = Takeover(self._legs, estimator, self.dt)
        self._share_parameters()
        self._started = True

    def deliver(self, channel: str, data: bytes) -> None:
        """Give the controller a message between ticks, if it has subscribed to the channel."""
        if handler := self.inbox.handlers.get(channel):
            for observer in self.observers:
                observer.message_delivered(channel, data)
            try:
                handler(data)
            except _FAILURES as error:
                self._fail(error)

    def inject_exception(self) -> None:
        """Make the controller raise on the next tick, to test that fault."""
        self._raise_next = True
        for observer in self.observers:
            observer.exception_injected()

    def step(self, sensors: Sensors, operator: Operator | None = None) -> LegCommands:
        """Run one tick.

        Args:
            sensors: The robot's readings, at most `sensor_timeout` seconds old.
            operator: The commanded velocity, sticks and e-stop. By default, no input.

        Returns:
            The runner's `commands`. The next tick overwrites them, as it does `report`.
        """
        if not self._started:
            self.start()
        own = self.controller
        own.operator = operator = operator or self._no_operator
        own.time = self.ticks * own.dt
        for observer in self.observers:
            observer.begin_tick(sensors, operator)
        disabled = sensors.disabled
        if not (fault := sensor_fault(sensors, self._sensor_timeout)):
            self._legs.update_data(sensors, self.commands)
            try:
                self._estimator.run(sensors, self._legs.data)
            except _FAILURES as error:
                self._fail(error)
        elif not disabled:
            self._stop(fault)
        if sensors.stop_cause or operator.estop:
            self._stop(sensors.stop_cause or StopCause.OPERATOR)
        if not (self.stop_cause or disabled):
            try:
                self._control()
            except _FAILURES as error:
                self._fail(error)
        if self.stop_cause or disabled:
            self._damp()
        _fill_report(own.estimate, own.time, own.active_mode, self.stop_cause, self.report)
        if own.draw.watched:
            self.outbox.events.append({"drawing": own.draw.take()})
        for observer in self.observers:
            observer.end_tick()
        self.ticks = self.ticks + 1
        self._raise_next = False
        return self.commands

    def _control(self) -> None:
        own = self.controller
        if not self.initialized:
            if is_lying(own.model):
                self._initial_pose = JPosInitializer(
                    self.robot, self._legs.data.q, own.robot_parameters
                )
            own.initialize()
            self.initialized = True
            self._first_time = own.time
        if self._raise_next:
            raise InjectedError("the fault controller_exception was injected")
        pose = self._initial_pose
        if not (pose and pose.run(self._legs, own.time - self._first_time)):
            if pose:
                self._takeover.reset()
            self._initial_pose = None
            own.run()
        if own.stop_request:
            self._stop(own.stop_request)
        elif not self._legs.write_commands(self.commands):
            self._stop(StopCause.COMMAND_INVALID)
        elif self._legs.taking_over:
            self._takeover.run(self.commands)

    def _damp(self) -> None:
        own = self.controller
        if self.initialized:
            try:
                own.estop()
            except _FAILURES as error:
                self._fail(error)
        _forget_plan(self.report)
        self._initial_pose = None
        own.stop_request = StopCause.NONE
        self._takeover.reset()
        write_damping(self.commands, self._damping)

    def _fail(self, error: BaseException) -> None:
        if not self.stop_cause:  # once is enough: estop() may raise on every tick
            injected = isinstance(error, InjectedError)
            self.outbox.events.append({"traceback": traceback.format_exc(), "injected": injected})
        self._stop(StopCause.CONTROLLER_EXCEPTION)

    def _stop(self, cause: int) -> None:
        if not self.stop_cause:
            self.stop_cause = StopCause(cause)
            self.outbox.events.append(estop_event(cause))

    def _share_parameters(self) -> None:
        ours = self.controller.robot_parameters = self.parameters.robot.current
        self.controller.parameters = self.parameters.user.current
        self._estimator.configure(ours)
        self._sensor_timeout = ours.sensor_timeout + _ROUNDING
        self._damping = ours.estop_damping * self.robot.working_torques


class InjectedError(RuntimeError):
    """An exception that was asked for."""


@stage
def _fill_report(e: StateEstimate, time: float, mode: int, stop_cause: int, report: Report) -> None:
    report.time = time
    report.control_mode = mode
    report.stop_cause = stop_cause
    report.position[:] = vec(e.position)
    report.rpy[:] = vec(e.rpy)
    report.v_world[:] = vec(e.v_world)
    report.omega_world[:] = vec(e.omega_world)
    copy(e.quat, report.quat)
    copy(e.contact, report.contact)


def _forget_plan(report: Report) -> None:
    report.planned_force[:] = 0.0
    report.swing_path[:] = 0.0
