"""Locomotion: a velocity command in, a command for the legs out."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from cheetah.control.desired_state import DesiredState, DesiredStateCommand
from cheetah.control.leg_controller import LegController
from cheetah.estimation.contact import ContactState
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.ground import Ground
from cheetah.gait.footholds import Feet, FootholdRule, plan_footholds
from cheetah.gait.gaits import load_gaits
from cheetah.gait.scheduler import GaitScheduler, Schedule
from cheetah.gait.selector import GaitSelector
from cheetah.gait.swing import SwingShape, plan_swings
from cheetah.jit import mat, stage, vec, vec3
from cheetah.locomotion.forces import ForcePlanner
from cheetah.locomotion.parameters import LocomotionParameters
from cheetah.records import Report
from cheetah.wbc.contacts import Contacts
from cheetah.wbc.controller import WholeBodyController
from cheetah.wbc.tasks import FeetTarget, OrientationTarget, PositionTarget
from cheetah.wbc.wbic import WbicResult


class Walker(Protocol):
    """What Locomotion needs of its owner. A RobotController has all of it."""

    legs: LegController
    estimator: StateEstimatorContainer
    report: Report
    dt: float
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
        self.ground, self.feet = Ground(), Feet()
        self.feet.nominal = self.robot.stance_feet
        self.feet.nominal[:, 2] = self.robot.bodies.foot_radius
        self.mpc = ForcePlanner(self.robot, dt)
        self.wbc = WholeBodyController(self.model, parameters)
        self._rule, self._swing = FootholdRule(), SwingShape()
        self.reset()

    @property
    def standing(self) -> bool:
        """Whether the robot has stopped stepping, with all four feet down."""
        return bool(self.schedule.duty >= 1 and self.schedule.in_stance.all())

    def _configure(self) -> None:
        self.parameters = parameters = self._owner.parameters
        self.command.configure(parameters)
        self._rule.take(parameters)
        self._swing.take(parameters)
        self.mpc.configure(parameters, parameters.friction, parameters.max_force)
        self.wbc.configure(parameters)
        gaits = load_gaits(self.robot, parameters.gait_file)
        self.selector.configure(gaits, parameters.gait, parameters.gait_period)

    def reset(self) -> None:
        """Start from a stance on all four feet, where the robot is now."""
        feet = self.model.dynamics.foot_position
        self.ground.point = feet.mean(axis=0) - (0, 0, self.robot.bodies.foot_radius.mean())
        self.ground.normal = np.array([0.0, 0.0, 1.0])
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
        feet_changed = self.scheduler.step()
        self.plan_body()
        self.plan_footholds()
        self.plan_swings()
        if self.mpc.is_due(feet_changed):
            self.plan_forces()
        wbc = self.wbc
        _aim_body(self.desired, wbc.orientation.target, wbc.position.target)
        _aim_feet(self.schedule, self.feet, wbc.contacts.target, wbc.feet.target)
        wbc.run(owner.legs.command)
        _share_plan(
            self.schedule, self.feet, wbc.wbic.result, owner.estimator.contact.state, owner.report
        )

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
        plan_swings(self._swing, self.schedule, self.model.dynamics, self.feet)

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
            self.wbc.contacts.target,
        )


@stage
def _aim_body(
    desired: DesiredState, orientation: OrientationTarget, position: PositionTarget
) -> None:
    orientation.rotation[:] = mat(desired.rotation)
    orientation.omega[:] = vec3(0.0, 0.0, desired.yaw_rate)
    position.position[:], position.velocity[:] = vec(desired.position), vec(desired.velocity)
    position.acceleration[:] = vec(desired.acceleration)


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
