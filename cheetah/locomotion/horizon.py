"""Horizon: the contacts, footholds and references ahead, from the gait and the command."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cheetah.control.desired_state import DesiredState, travel
from cheetah.control.force_limits import ForceLimits
from cheetah.dynamics.equations import Dynamics, angular_momentum, centroidal_inertia
from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.friction import FrictionEstimate
from cheetah.estimation.ground import Ground
from cheetah.estimation.mass import MassEstimate
from cheetah.gait.footholds import Feet, FootholdRule, foothold, predicted_position
from cheetah.gait.scheduler import Schedule, stance_interval
from cheetah.jit import Array, Record, mat, shape, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.arrays import checked
from cheetah.math.linalg import inverse
from cheetah.math.rotations import frame_from_normal, norm, rotation_log, rotation_z, wrap_angle
from cheetah.mpc.problem import MAX_HORIZON, MpcProblem
from cheetah.parameters import parameter
from cheetah.wbc.contacts import Contacts


class HorizonParameters(ForceLimits):
    """How far the force planner looks ahead."""

    mpc_horizon: int = parameter(
        10, "Steps that the MPC looks ahead", ge=2, le=MAX_HORIZON, within=(5, MAX_HORIZON)
    )
    mpc_step: float = parameter(
        lambda robot: round(0.151 * robot.time_scale, 3),
        "Length of a step, and the longest time between solves",
        "s",
        ge=0.005,
        le=0.2,
        times=(0.6, 2),
    )


class _Plan(Record):
    max_force: float  # [N] without a payload
    heading: Array = shape(3, 3)  # the problem's frame, in the world
    origin: Array = shape(3)  # [m] the centre of mass, in the world
    force: Array = shape(4, 3)  # [N] the planner's answer, heading frame
    stance_start: Array = shape(4)  # [s] scratch: each leg's stance at the step being filled
    stance_end: Array = shape(4)
    stance_index: Array = shape(4)
    stance_foot: Array = shape(4, 3)  # [m] world


class Horizon:
    """What a force planner is given: the body now, and the plan for the next `steps` steps.

    Vectors are in the heading frame: x is where the robot faces, z is up, and the origin is the
    centre of mass now. A state has 12 numbers: the error in roll, pitch and yaw [rad], the position
    [m], the angular velocity [rad/s] and the velocity [m/s]. Legs are FR, FL, HR, HL.
    """

    def __init__(self) -> None:
        self.problem = MpcProblem()
        self._plan = _Plan()

    @property
    def steps(self) -> int:
        """The number of steps, N: the parameter `mpc_horizon`."""
        return self.problem.horizon

    @property
    def step_time(self) -> float:
        """The length of a step [s]: the parameter `mpc_step`."""
        return self.problem.step_time

    @property
    def state(self) -> Array:
        """The state now, (12,)."""
        return self.problem.state

    @property
    def references(self) -> Array:
        """The state that is wanted at the end of each step, (N, 12)."""
        return self.problem.reference[: self.steps]

    @property
    def contacts(self) -> Array:
        """The share of each step for which each foot stands, from 0 to 1, (N, 4)."""
        return self._by_step_and_leg(self.problem.duration) / self.step_time

    @property
    def standing(self) -> Array:
        """1 for each foot that stands now, and otherwise 0, (4,)."""
        return self._by_step_and_leg(self.problem.start == 0.0)[0]

    @property
    def footholds(self) -> Array:
        """From the centre of mass in each step to each standing foot [m], (N, 4, 3); else 0."""
        return self._by_step_and_leg(self.problem.lever)

    @property
    def mass(self) -> float:
        """The estimated mass, with any payload [kg]."""
        return self.problem.mass

    @property
    def inverse_inertia(self) -> Array:
        """The inverse of the inertia about the centre of mass [1/(kg·m²)], (N, 3, 3)."""
        return self.problem.inverse_inertia[: self.steps]

    @property
    def gravity(self) -> Array:
        """The acceleration with no foot down: gravity and any steady disturbance [m/s²], (3,)."""
        return self.problem.gravity

    @property
    def surface(self) -> Array:
        """The friction pyramids' axes, as columns; the last is the ground's normal, (3, 3)."""
        return self.problem.surface

    @property
    def friction(self) -> float:
        """The estimated coefficient of friction."""
        return self.problem.friction

    @property
    def max_force(self) -> float:
        """The largest force on a foot along the normal [N]."""
        return self.problem.max_force

    def to_world(self, points: ArrayLike) -> Array:
        """Return points [m], (..., 3), in the estimator's world frame, in which one draws."""
        world: Array = self._plan.origin + np.asarray(points, float) @ self._plan.heading.T
        return world

    def _by_step_and_leg(self, values: np.ndarray) -> Array:
        p = self.problem
        table = np.zeros((self.steps, 4, *values.shape[1:]))
        table[p.step[: p.count], p.leg[: p.count]] = values[: p.count]
        return table


class HorizonBuilder:
    """Fills a Horizon when a plan is due, and passes on the forces that were planned for it."""

    def __init__(self, dt: float) -> None:
        self.horizon = Horizon()
        self._problem = self.horizon.problem
        self._plan = self.horizon._plan
        self._dt = dt
        self._ticks_per_solve = 0
        self._ticks_left = 0

    def configure(self, p: HorizonParameters) -> None:
        """Take new parameters, and plan on the next tick."""
        self._problem.horizon = p.mpc_horizon
        self._problem.step_time = p.mpc_step
        self._plan.max_force = p.max_force
        self._ticks_per_solve = max(int(p.mpc_step / self._dt + 1e-6), 1)
        self._ticks_left = 0

    def is_due(self, feet_changed: bool) -> bool:
        """Count a tick, and return whether to plan on it."""
        self._ticks_left -= 1
        if due := feet_changed or self._ticks_left <= 0:
            self._ticks_left = self._ticks_per_solve
        return due

    def fill_body(
        self,
        estimate: StateEstimate,
        d: Dynamics,
        desired: DesiredState,
        load: MassEstimate,
        ground_friction: FrictionEstimate,
    ) -> None:
        """Fill the state, the references and the limits."""
        _fill_body(estimate, d, desired, load, ground_friction, self._plan, self._problem)

    def fill_contacts(
        self,
        rule: FootholdRule,
        s: Schedule,
        estimate: StateEstimate,
        desired: DesiredState,
        ground: Ground,
        d: Dynamics,
        feet: Feet,
    ) -> None:
        """Then fill the contacts and their footholds."""
        _fill_contacts(rule, s, estimate, d, desired, ground, feet, self._plan, self._problem)

    def write_forces(self, forces: ArrayLike | None, contacts: Contacts) -> bool:
        """Give `contacts` a planner's forces. If there are none, share the weight; return False."""
        if forces is not None and np.shape(forces) != (4, 3):
            checked("plan()", forces, (4, 3))
        self._plan.force[:] = math.nan if forces is None else forces
        return _write_forces(self._problem, self._plan, contacts)


@stage
def _fill_body(
    estimate: StateEstimate,
    d: Dynamics,
    desired: DesiredState,
    load: MassEstimate,
    ground_friction: FrictionEstimate,
    plan: _Plan,
    p: MpcProblem,
) -> None:
    """Fill the state and its reference, in the heading frame and from the trunk's position."""
    p.mass = load.mass
    p.max_force = plan.max_force * max(load.mass / load.own_mass, 1.0)
    p.friction = ground_friction.friction
    plan.heading[:] = heading = rotation_z(estimate.rpy[2])
    p.gravity[:] = heading.T @ load.disturbance - vec3(0.0, 0.0, GRAVITY)
    lead = wrap_angle(desired.yaw - estimate.rpy[2])
    tilt = heading.T @ estimate.rotation
    wanted = heading.T @ desired.rotation
    p.state[:3] = rotation_log(tilt @ (rotation_z(-lead) @ wanted).T)
    p.state[3:] = vec3(0, 0, 0)
    inverse_inertia = tilt @ inverse(centroidal_inertia(d)) @ tilt.T
    # The legs' angular momentum counts too: once they stop swinging, the trunk has it.
    p.state[6:] = inverse_inertia @ (tilt @ angular_momentum(d))
    p.state[9:] = heading.T @ estimate.v_world
    offset = vec(desired.position) - estimate.position
    for k in range(p.horizon):
        t = (k + 1) * p.step_time
        turn = rotation_z(desired.path_rate * t)
        p.reference[k, :3] = vec3(0.0, 0.0, lead + desired.yaw_rate * t)
        p.reference[k, 3:] = heading.T @ (offset + travel(desired, t))
        p.reference[k, 6:] = vec3(0.0, 0.0, desired.yaw_rate)
        p.reference[k, 9:] = heading.T @ (turn @ desired.velocity)
        turn = rotation_z(desired.yaw_rate * (t - 0.5 * p.step_time))
        p.inverse_inertia[k] = turn @ inverse_inertia @ turn.T


@stage
def _fill_contacts(
    rule: FootholdRule,
    s: Schedule,
    estimate: StateEstimate,
    d: Dynamics,
    desired: DesiredState,
    ground: Ground,
    feet: Feet,
    plan: _Plan,
    p: MpcProblem,
) -> None:
    """List a force for each foot in each step in which it stands, at its planned foothold."""
    com = mat(d.rotation) @ d.com
    plan.origin[:] = d.position + com
    # Where the feet have hit edges, the slope is made of treads that are more level than it.
    normal = vec(ground.normal) @ plan.heading + vec3(0.0, 0.0, 1.0 if feet.high_stepping else 0.0)
    p.surface[:] = frame_from_normal(normal / norm(normal), 0.0)
    for leg in range(4):
        plan.stance_index[leg] = 0
        plan.stance_foot[leg] = vec(feet.foothold[leg])
        plan.stance_start[leg], plan.stance_end[leg] = stance_interval(s, leg, 0)
    n = 0
    for k in range(p.horizon):
        begin = k * p.step_time
        end = (k + 1) * p.step_time
        for leg in range(4):
            while plan.stance_end[leg] < begin + 0.5 * s.dt:
                plan.stance_index[leg] += 1
                landing, plan.stance_end[leg] = stance_interval(s, leg, int(plan.stance_index[leg]))
                plan.stance_start[leg] = landing
                plan.stance_foot[leg] = foothold(
                    rule, s, estimate, desired, ground, feet, leg, landing
                )
            start = max(begin, plan.stance_start[leg])
            duration = min(end, plan.stance_end[leg]) - start
            if duration > 0.25 * s.dt:
                t = start + 0.5 * duration
                body = predicted_position(estimate, desired, t)
                body = body + rotation_z(desired.yaw_rate * t) @ com
                p.leg[n] = leg
                p.step[n] = k
                p.start[n] = start
                p.duration[n] = duration
                p.lever[n] = (plan.stance_foot[leg] - body) @ plan.heading
                p.nominal[n] = p.mass * GRAVITY / (s.duty[0] + s.duty[1] + s.duty[2] + s.duty[3])
                n += 1
    p.count = n


@stage
def _write_forces(p: MpcProblem, plan: _Plan, contacts: Contacts) -> bool:
    contacts.friction = p.friction
    contacts.max_force = p.max_force
    contacts.surface[:] = mat(plan.heading) @ p.surface
    solved = True
    for leg in range(4):
        contacts.force[leg] = vec3(0.0, 0.0, 0.0)
        solved = solved and math.isfinite(norm(vec(plan.force[leg])))
    for i in range(min(p.count, 4)):
        if p.step[i] == 0:
            share = vec3(0.0, 0.0, min(p.nominal[i], p.max_force))
            force = vec(plan.force[p.leg[i]]) if solved else share
            contacts.force[p.leg[i]] = mat(plan.heading) @ force
    return solved
