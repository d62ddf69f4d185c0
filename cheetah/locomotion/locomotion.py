"""Locomotion: a velocity command in, a command for the legs out."""

from functools import partial
from typing import Any, Protocol

from numpy.typing import ArrayLike

from cheetah.control.desired_state import DesiredStateCommand, update_reference
from cheetah.control.leg_controller import LegCommand, LegController
from cheetah.control.stance_hold import StanceHold
from cheetah.dynamics.equations import Dynamics
from cheetah.estimation.contact import ContactState
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.friction import FrictionEstimate, FrictionEstimator, update_friction
from cheetah.estimation.ground import Ground, GroundEstimator, fit_ground
from cheetah.estimation.leg_errors import LegErrors
from cheetah.estimation.mass import MassEstimate, MassEstimator, update_mass
from cheetah.gait.footholds import Feet, FootholdRule, plan_footholds
from cheetah.gait.reflexes import Reflexes
from cheetah.gait.scheduler import GaitScheduler, Schedule, step_schedule
from cheetah.gait.selector import GaitSelector
from cheetah.gait.speed_limit import SpeedLimiter
from cheetah.gait.stance import StancePlanner
from cheetah.gait.swing import SwingShape, plan_swings
from cheetah.jit import kernel, mat, stage, vec
from cheetah.locomotion.force_planner import ConvexMpc, ForcePlanner
from cheetah.locomotion.hooks import BodyOffset, Hooks, apply_footholds, apply_swings
from cheetah.locomotion.horizon import HorizonBuilder
from cheetah.locomotion.leg_commands import LegGains, command_feet
from cheetah.locomotion.parameters import LocomotionParameters
from cheetah.locomotion.prediction import Predictor
from cheetah.locomotion.targets import FeedbackShare, aim_tasks
from cheetah.model.kinematics import LegFrames
from cheetah.records import Report
from cheetah.wbc.contacts import Contacts
from cheetah.wbc.controller import whole_body_controller_of
from cheetah.wbc.wbic import WbicResult


class Walker(Protocol):
    """What Locomotion needs of its owner. A RobotController has all of it."""

    legs: LegController
    estimator: StateEstimatorContainer
    report: Report
    time: float
    dt: float
    wbc_in_use: Any
    parameters: Any  # LocomotionParameters, or a subclass

    def notify(self, text: str) -> None:
        """Tell the operator something."""


class Locomotion(Hooks):
    """Walks. Call `run` once per tick. Lifted, it holds a stance until it is put down.

    A subclass can override any of the Hooks, or replace a whole stage: a `plan_` method. The
    owner's class attributes `force_planner` and `whole_body_controller` replace those two.

    Args:
        owner: The RobotController, whose Parameters inherit LocomotionParameters.

    Attributes:
        estimate: The StateEstimate, predicted for the time at which the command will act.
        model: A FloatingBaseModel at that state.
        schedule: Each leg's timing. `schedule.in_stance` (4,) says which feet are down.
        desired: The trunk's reference.
        ground: The estimated ground plane.
        feet: `foothold` [m], and the swings' `position` [m], `velocity` [m/s] and `acceleration`
            [m/s²], each (4, 3), in the estimator's world frame.
        horizon: What the force planner was last given.
        mpc: The ForcePlanner.
        wbc: The WholeBodyController.
    """

    def __init__(self, owner: Walker) -> None:
        if not isinstance(owner.parameters, LocomotionParameters):
            raise TypeError("to walk, a controller's Parameters must inherit LocomotionParameters")
        self._owner = owner
        dt = owner.dt
        self._longest_gap = 1.5 * dt  # [s] between ticks, beyond which it was paused
        measured = owner.estimator.model
        self.robot = measured.robot
        self.scheduler = GaitScheduler(dt)
        self.command = DesiredStateCommand(dt)
        self.terrain = GroundEstimator(measured, dt)
        self.friction_estimator = FrictionEstimator(measured, dt)
        self.mass_estimator = MassEstimator(measured, dt)

        # What the stages pass to each other.
        self.schedule = self.scheduler.schedule
        self.desired = self.command.state
        self.ground = self.terrain.ground
        self.feet = Feet()
        load = self.mass_estimator.load
        # The plan is for the time at which its command will act, so these two are predictions.
        self.predictor = Predictor(owner.estimator, load, self.schedule)
        self.estimate = self.predictor.estimate
        self.model = self.predictor.model

        limiter = SpeedLimiter(self.robot, dt, owner.estimator.motors.state, load, owner.notify)
        self.selector = GaitSelector(self.robot, self.scheduler, limiter)
        self.reflexes = Reflexes(
            owner.estimator, self.model, self.desired, self.schedule, self.feet
        )
        self.stance = StancePlanner(self.robot, self.schedule, self.desired, load, self.feet)
        self._builder = HorizonBuilder(dt)
        self.horizon = self._builder.horizon
        self.mpc: ForcePlanner = getattr(owner, "force_planner", ConvexMpc)()
        self.mpc.attach(owner)
        self.wbc = whole_body_controller_of(owner, self.model)
        self.hold = StanceHold(owner.estimator, owner.report)

        self._contact = owner.estimator.contact.state
        self._support = owner.estimator.support.state
        self._contacts = self.wbc.contacts.target
        self._rule = FootholdRule()
        self._swing = SwingShape()
        self._share = FeedbackShare()
        self._gains = LegGains()
        self._bind_stages()
        self._own_body, self._own_footholds, self._own_swings = map(
            self.overrides, ("body_offset", "choose_foothold", "swing_point")
        )
        self.reset()

    @property
    def time(self) -> float:
        """The owner's time [s]."""
        return self._owner.time

    @property
    def standing(self) -> bool:
        """Whether the robot has stopped stepping, with all four feet down."""
        return bool(self.schedule.duty.min() >= 1 and self.schedule.in_stance.all())

    def reset(self) -> None:
        """Start from a stance on all four feet, where the robot is now."""
        self._configure()
        self._ran_at = self.time
        self._offset = BodyOffset()
        self.predictor.reset()
        self.predictor.update()
        self.stance.reset()
        self.terrain.reset(self.estimate)
        self.command.reset(self.estimate, self.ground)
        for part in (
            self.mass_estimator,
            self.friction_estimator,
            self.reflexes,
            self.selector,
            self.hold,
        ):
            part.reset()
        self.plan_swings()

    def take_over(self, other: "Locomotion") -> None:
        """After `reset`, carry on in mid-stride from another that ran until now."""
        for name in ("schedule", "desired", "ground", "feet"):
            getattr(self, name).assign(getattr(other, name))
        self.mass_estimator.load.assign(other.mass_estimator.load)
        self.friction_estimator.state.assign(other.friction_estimator.state)
        self.predictor.pending.assign(other.predictor.pending)

    def run(self, velocity: ArrayLike, halt: bool = False) -> None:
        """Command the legs for one tick.

        Args:
            velocity: vx and vy [m/s] in the heading frame, and the yaw rate [rad/s], (3,).
            halt: Brake and then stand, whatever the gait.
        """
        owner = self._owner
        if owner.parameters is not self.parameters:
            self._configure()
        paused = owner.time > self._ran_at + self._longest_gap
        self._ran_at = owner.time
        if (paused or self._support.unloaded or self.hold.holding) and self._is_held(paused):
            return
        halt = halt or owner.legs.taking_over  # legs that are being led cannot step
        self.desired.command[...] = velocity
        self.predictor.update()
        self.estimate_ground()
        self.selector.update(self.estimate, self.desired, halt)
        feet_changed = self.reflexes.react() | self._step_gait()
        self.plan_body()
        if self._own_body:
            wanted = None if halt else self.body_offset()
            self._offset.apply(wanted, self.parameters.max_height_rate, self.desired)
        self.stance.update()
        self.plan_footholds()
        if self._own_footholds:
            apply_footholds(self, self.schedule, self.feet)
        self.plan_swings()
        if self._own_swings:
            apply_swings(self, self.schedule, self.feet)
        if self._builder.is_due(feet_changed):
            self.plan_forces()
        if self.mpc.solves:
            self.mpc.draw_plan(self.horizon)

        wbc = self.wbc
        command = owner.legs.command
        self._aim_tasks()
        if self._use_wbc:
            wbc.run(command)
            owner.wbc_in_use = wbc
        self._finish_command(wbc.result, command)
        self.predictor.send(wbc.result)
        self.hold.damp(command)

    def estimate_ground(self) -> None:
        """Update `ground`, the friction and the mass, from the feet's measured contacts."""
        self._estimate_ground(self.terrain.blend)

    def plan_body(self) -> None:
        """Update `desired`, the trunk's reference."""
        self._plan_body()

    def plan_footholds(self) -> None:
        """Set `feet.foothold` for the feet that are swinging."""
        self._plan_footholds()

    def plan_swings(self) -> None:
        """Set `feet.position`, `velocity` and `acceleration`."""
        self._plan_swings()

    def plan_forces(self) -> None:
        """Set the planned ground forces, `wbc.contacts.target.force`."""
        self._fill_horizon()
        solved = self._builder.write_forces(self.mpc.plan(self.horizon), self._contacts)
        self.mpc.solves += 1
        self.mpc.failures += not solved

    def _fill_horizon(self) -> None:
        d = self.model.dynamics
        self._builder.fill_body(
            self.estimate, d, self.desired, self.mass_estimator.load, self.friction_estimator.state
        )
        self._builder.fill_contacts(
            self._rule, self.schedule, self.estimate, self.desired, self.ground, d, self.feet
        )

    def _is_held(self, paused: bool) -> bool:
        """Hold a stance while the feet carry nothing. Start anew after that, and after a pause."""
        owner = self._owner
        was_held = self.hold.holding
        unloaded = self._support.unloaded
        if paused or (unloaded and not was_held):
            self.reset()
        if not (unloaded or was_held):
            return False
        held = self.hold.run(owner.legs.command, owner.time, self.parameters.body_height)
        if was_held and not held:
            self.reset()
        return held

    def _bind_stages(self) -> None:
        """Give each stage its records once. Fetching them takes as long as most stages do."""
        estimator = self._owner.estimator
        s = self.schedule
        desired = self.desired
        ground = self.ground
        feet = self.feet
        frames = self.model.frames
        d = self.model.dynamics
        load = self.mass_estimator.load
        seen = estimator.model.dynamics, self.estimate, self._contact, feet
        learnt = ground, self.friction_estimator.state, load
        plan = s, feet, self._contacts
        targets = self.wbc.orientation.target, self.wbc.position.target, self.wbc.feet.target
        legs = self._gains, estimator.contact.errors, frames, d
        self._estimate_ground = partial(_estimate_ground, *seen, *learnt)
        self._step_gait = partial(step_schedule, s)
        self._plan_body = partial(
            update_reference, self.command.limits, self.estimate, ground, desired
        )
        self._plan_footholds = partial(
            plan_footholds, self._rule, s, self.estimate, desired, ground, feet
        )
        self._plan_swings = partial(plan_swings, self._swing, s, frames, d, feet)
        self._aim_tasks = partial(aim_tasks, self._share, d, desired, load, *plan, *targets)
        self._finish_command = partial(_finish_command, *legs, *plan, self._owner.report)

    def _configure(self) -> None:
        self.parameters = p = self._owner.parameters
        self._use_wbc = p.use_wbc
        for settings in (self._rule, self._swing, self._share, self._gains):
            settings.take(p)
        for estimator in (self.terrain, self.mass_estimator, self.friction_estimator):
            estimator.configure(p)
        for part in (self.command, self.stance, self.reflexes, self._builder):
            part.configure(p)
        self.mpc.set_parameters(p)
        self.wbc.set_parameters(p)
        self.selector.configure(p, self.choose_gait())


@stage
def _estimate_ground(
    d: Dynamics,
    estimate: StateEstimate,
    contact: ContactState,
    feet: Feet,
    ground: Ground,
    friction: FrictionEstimate,
    load: MassEstimate,
    blend: float,
) -> None:
    fit_ground(d, estimate, blend, ground)
    update_friction(contact, estimate, d, ground, friction)
    # High steps saturate the motors and hit edges, which passes for a load.
    update_mass(contact, estimate, d, load, feet.high_stepping)


@stage
def _finish_command(
    gains: LegGains,
    errors: LegErrors,
    frames: LegFrames,
    d: Dynamics,
    s: Schedule,
    feet: Feet,
    contacts: Contacts,
    report: Report,
    plan: WbicResult,
    command: LegCommand,
) -> None:
    command_feet(gains, errors, frames, d, feet, contacts, plan, command)
    _report_plan(s, feet, plan, report)


@kernel
def _report_plan(s: Schedule, feet: Feet, wbic: WbicResult, report: Report) -> None:
    for leg in range(4):
        report.planned_contact[leg] = s.in_stance[leg]
        report.planned_force[leg] = vec(wbic.force[leg])
        report.foothold[leg] = vec(feet.foothold[leg])
        report.foot_target[leg] = vec(feet.position[leg])
        report.swing_path[leg] = mat(feet.path[leg])
