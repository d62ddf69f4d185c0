"""Locomotion: a velocity command in, a command for the legs out."""

from typing import Any, Protocol

from numpy.typing import ArrayLike

from cheetah.control.desired_state import DesiredStateCommand
from cheetah.control.leg_controller import LegController
from cheetah.estimation.contact import ContactState
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.grip import Grip, update_grip
from cheetah.estimation.ground import GroundEstimator
from cheetah.estimation.load import MassEstimator
from cheetah.gait.footholds import Feet, FootholdRule, plan_footholds
from cheetah.gait.reflexes import Reflexes, react
from cheetah.gait.scheduler import GaitScheduler, Schedule
from cheetah.gait.selector import GaitSelector
from cheetah.gait.swing import SwingShape, plan_swings
from cheetah.jit import mat, stage, vec
from cheetah.locomotion.forces import ForcePlanner
from cheetah.locomotion.leg_commands import LegGains, command_feet
from cheetah.locomotion.parameters import LocomotionParameters
from cheetah.locomotion.targets import FeedbackShare, aim_body
from cheetah.records import Report
from cheetah.wbc.contacts import Contacts
from cheetah.wbc.controller import WholeBodyController
from cheetah.wbc.tasks import FeetTarget
from cheetah.wbc.wbic import WbicResult


class Walker(Protocol):
    """What Locomotion needs of its owner. A RobotController has all of it."""

    legs: LegController
    estimator: StateEstimatorContainer
    report: Report
    dt: float
    wbc_in_use: Any
    parameters: Any  # LocomotionParameters, or a subclass


class Locomotion:
    """Walks. Call `run` once per tick, and `reset` before the first tick after a pause.

    Each `plan_` method is one stage, which a subclass can replace alone.
    """

    def __init__(self, owner: Walker) -> None:
        if not isinstance(owner.parameters, LocomotionParameters):
            raise TypeError("to walk, a controller's Parameters must inherit LocomotionParameters")
        self._owner, dt, parameters = owner, owner.dt, owner.parameters
        self.estimate, self.model = owner.estimator.estimate, owner.estimator.model
        self.robot = self.model.robot
        self.scheduler, self.command = GaitScheduler(dt), DesiredStateCommand(dt)
        self.schedule, self.desired = self.scheduler.schedule, self.command.state
        self.selector = GaitSelector(self.robot, self.scheduler)
        self.terrain, self.scales = GroundEstimator(self.model, dt), MassEstimator(self.robot, dt)
        self.ground, self.feet, self.reflexes = self.terrain.ground, Feet(), Reflexes()
        self.grip, self._gains = Grip(), LegGains()
        self.grip.dt, self.grip.friction = dt, parameters.friction
        self._contact = owner.estimator.contact.state
        self.feet.nominal = self.robot.stance_feet
        self.feet.nominal[:, 2] = self.robot.bodies.foot_radius
        self.mpc = ForcePlanner(self.robot, dt)
        self.wbc = WholeBodyController(self.model, parameters)
        self._rule, self._swing, self._share = FootholdRule(), SwingShape(), FeedbackShare()
        self.reset()

    @property
    def standing(self) -> bool:
        """Whether the robot has stopped stepping, with all four feet down."""
        return bool(self.schedule.duty.min() >= 1 and self.schedule.in_stance.all())

    def _configure(self) -> None:
        self.parameters = parameters = self._owner.parameters
        self.command.configure(parameters)
        self._rule.take(parameters)
        self._swing.take(parameters)
        self._share.take(parameters)
        self._gains.take(parameters)
        self.grip.most, self.grip.recovery = parameters.friction, parameters.friction_recovery
        self.grip.sliding_speed = parameters.sliding_speed
        self.mpc.configure(parameters, parameters.max_force)
        self.wbc.configure(parameters)
        self.selector.configure(parameters)
        self.terrain.configure(parameters)
        self.scales.configure(parameters)
        self.reflexes.stumble_force = parameters.stumble_force
        self.reflexes.reach = parameters.max_extension * self.robot.leg_length

    def reset(self) -> None:
        """Start from a stance on all four feet, where the robot is now."""
        self.terrain.reset(self.estimate)
        self.reflexes.wary_for, self.feet.wary = 0.0, False
        self.selector.reset()
        self.command.reset(self.estimate, self.ground)
        self.plan_swings()
        self._configure()

    def run(self, velocity: ArrayLike, halt: bool = False) -> None:
        """Command the legs for one tick.

        `velocity` is vx and vy [m/s] in the heading frame, and the yaw rate [rad/s].
        With `halt`, the robot brakes and then stands, whatever the gait.
        """
        owner = self._owner
        if owner.parameters is not self.parameters:
            self._configure()
        self.desired.command[:] = velocity
        self.selector.update(self.estimate, self.desired, halt)
        self.terrain.update(self.estimate)
        self.scales.update(self._contact, self.estimate)
        d = self.model.dynamics
        update_grip(self._contact, self.estimate, d, self.ground, self.grip)
        feet_changed = react(
            self.model.frames,
            self._contact,
            d,
            self.desired,
            self.reflexes,
            self.schedule,
            self.feet,
        )
        feet_changed |= self.scheduler.step()
        self.plan_body()
        self.plan_footholds()
        self.plan_swings()
        if self.mpc.is_due(feet_changed):
            self.plan_forces()
        wbc = self.wbc
        _aim_feet(self.schedule, self.feet, wbc.contacts.target, wbc.feet.target)
        aim_body(
            self._share,
            d,
            self.desired,
            self.scales.load,
            wbc.contacts.target,
            wbc.orientation.target,
            wbc.position.target,
        )
        if self._gains.use_wbc:
            wbc.run(owner.legs.command)
        else:
            wbc.wbic.result.force = wbc.contacts.target.force
        command_feet(
            self._gains, self.model.frames, d, self.feet, wbc.contacts.target, owner.legs.command
        )
        owner.wbc_in_use = wbc
        _share_plan(self.schedule, self.feet, wbc.wbic.result, self._contact, owner.report)

    def plan_body(self) -> None:
        """Update `desired`, the trunk's reference."""
        self.command.update(self.estimate, self.ground)

    def plan_footholds(self) -> None:
        """Set `feet.foothold` for the feet that are swinging."""
        plan_footholds(
            self._rule, self.schedule, self.estimate, self.desired, self.ground, self.feet
        )

    def plan_swings(self) -> None:
        """Set `feet.position`, `velocity` and `acceleration`."""
        plan_swings(self._swing, self.schedule, self.model.frames, self.model.dynamics, self.feet)

    def plan_forces(self) -> None:
        """Set the planned ground forces, `wbc.contacts.target.force`."""
        self.mpc.solve(
            self._rule,
            self.schedule,
            self.estimate,
            self.model.dynamics,
            self.desired,
            self.ground,
            self.feet,
            self.scales.load,
            self.grip,
            self.wbc.contacts.target,
        )


@stage
def _aim_feet(s: Schedule, feet: Feet, contacts: Contacts, target: FeetTarget) -> None:
    for leg in range(4):
        contacts.standing[leg], target.swinging[leg] = s.in_stance[leg], 1 - s.in_stance[leg]
        target.position[leg], target.velocity[leg] = (
            vec(feet.position[leg]),
            vec(feet.velocity[leg]),
        )
        target.acceleration[leg] = vec(feet.acceleration[leg])


@stage
def _share_plan(
    s: Schedule, feet: Feet, wbic: WbicResult, contact: ContactState, report: Report
) -> None:
    for leg in range(4):
        contact.phase[leg], report.planned_contact[leg] = s.stance_phase[leg], s.in_stance[leg]
        report.planned_force[leg], report.swing_path[leg] = (
            vec(wbic.force[leg]),
            mat(feet.path[leg]),
        )
        report.foothold[leg], report.foot_target[leg] = (
            vec(feet.foothold[leg]),
            vec(feet.position[leg]),
        )
