"""Planning the ground forces: the MPC's problem, from the gait and the body's reference."""

from cheetah.control.desired_state import DesiredState, travel
from cheetah.control.force_limits import ForceLimits
from cheetah.dynamics.equations import Dynamics, angular_momentum, centroidal_inertia
from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.friction import Grip
from cheetah.estimation.ground import Ground
from cheetah.estimation.mass import Load
from cheetah.gait.footholds import Feet, FootholdRule, foothold, predicted_position
from cheetah.gait.scheduler import Schedule, stance_interval
from cheetah.jit import Array, Record, mat, shape, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.linalg import inverse
from cheetah.math.rotations import frame_from_normal, norm, rotation_log, rotation_z, wrap_angle
from cheetah.model.robot import Robot
from cheetah.model.similarity import similar
from cheetah.mpc.dense import MAX_DENSE_HORIZON, DenseMpc
from cheetah.mpc.problem import MAX_HORIZON, MpcProblem
from cheetah.mpc.sparse import SparseMpc
from cheetah.parameters import Gains, parameter
from cheetah.wbc.contacts import Contacts


class MpcParameters(ForceLimits):
    """Weights act along the heading, to the left, and up; or on roll, pitch and yaw."""

    mpc_horizon: int = parameter(
        10, "Steps that the MPC looks ahead", ge=2, le=MAX_HORIZON, within=(5, MAX_HORIZON)
    )
    cmpc_use_sparse: bool = parameter(
        False, f"Use the sparse MPC, as any horizon above {MAX_DENSE_HORIZON} does"
    )
    mpc_step: float = parameter(
        lambda robot: round(0.151 * robot.time_scale, 3),
        "Length of a step, and the longest time between solves",
        "s",
        ge=0.005,
        le=0.2,
        times=(0.6, 2),
    )
    mpc_angle_weights: Gains = parameter(
        (2, 2, 10), "Cost of orientation errors", "1/rad²", times=(0.1, 10)
    )
    mpc_position_weights: Gains = parameter(
        similar((6, 6, 50), m=-2), "Cost of position errors", "1/m²", times=(0.1, 4)
    )
    mpc_omega_weights: Gains = parameter(
        similar((0.01, 0.01, 0.3), s=2), "Cost of angular velocity errors", "s²/rad²", within=(0, 1)
    )
    mpc_velocity_weights: Gains = parameter(
        similar((0.3, 0.3, 0.1), m=-2, s=2), "Cost of velocity errors", "s²/m²", within=(0.02, 2)
    )
    mpc_force_weight: float = parameter(
        0.3, "Cost of a force the size of the robot's weight", ge=1e-4, le=1e3, within=(0.01, 30)
    )


class _Plan(Record):
    max_force: float  # [N] without a payload
    heading: Array = shape(3, 3)  # the problem's frame, in the world
    stance_start: Array = shape(4)  # [s] scratch: each leg's stance at the step being filled
    stance_end: Array = shape(4)
    stance_index: Array = shape(4)
    stance_foot: Array = shape(4, 3)  # [m] world


class ForcePlanner:
    """Solves the MPC once per step, and whenever a foot lands or lifts."""

    def __init__(self, robot: Robot, dt: float) -> None:
        self.problem, self._dense = MpcProblem(), DenseMpc()
        self.solver: DenseMpc | SparseMpc = self._dense
        self.solves = self.failures = 0
        self._robot, self._dt, self._plan = robot, dt, _Plan()
        self._ticks_per_solve = self._ticks_left = 0
        self.problem.mass = robot.mass

    def configure(self, p: MpcParameters) -> None:
        """Take new parameters, and solve on the next tick."""
        problem = self.problem
        problem.horizon, problem.step_time = p.mpc_horizon, p.mpc_step
        problem.weights[:6] = p.mpc_angle_weights + p.mpc_position_weights
        problem.weights[6:] = p.mpc_omega_weights + p.mpc_velocity_weights
        problem.force_weight = p.mpc_force_weight / self._robot.weight**2
        self._plan.max_force = p.max_force
        if not (p.cmpc_use_sparse or p.mpc_horizon > MAX_DENSE_HORIZON):
            self.solver = self._dense
        elif self.solver is self._dense:
            self.solver = SparseMpc()
        self._ticks_per_solve, self._ticks_left = max(int(p.mpc_step / self._dt + 1e-6), 1), 0

    def is_due(self, feet_changed: bool) -> bool:
        """Count a tick, and return whether to solve on it."""
        self._ticks_left -= 1
        return feet_changed or self._ticks_left <= 0

    def describe_body(
        self, estimate: StateEstimate, d: Dynamics, desired: DesiredState, load: Load, grip: Grip
    ) -> None:
        """Fill the problem's state, reference and limits."""
        _describe_body(estimate, d, desired, load, grip, self._plan, self.problem)

    def describe_pushes(
        self,
        rule: FootholdRule,
        s: Schedule,
        estimate: StateEstimate,
        desired: DesiredState,
        ground: Ground,
        d: Dynamics,
        feet: Feet,
    ) -> None:
        """Then fill its pushes."""
        _describe_pushes(rule, s, estimate, d, desired, ground, feet, self._plan, self.problem)

    def solve(self, contacts: Contacts) -> None:
        """Write the forces for now into `contacts`. If the solve fails, they share the weight."""
        solved = self.solver.solve(self.problem)
        _first_forces(self.problem, self._plan, solved, contacts)
        self.solves += 1
        self.failures += not solved
        self._ticks_left = self._ticks_per_solve


@stage
def _describe_body(
    estimate: StateEstimate,
    d: Dynamics,
    desired: DesiredState,
    load: Load,
    grip: Grip,
    plan: _Plan,
    p: MpcProblem,
) -> None:
    """Fill the state and its reference, in the heading frame and from the trunk's position."""
    p.mass, p.max_force = (
        load.mass,
        plan.max_force * max(load.mass / load.own_mass, 1.0),
    )
    p.friction = grip.friction
    plan.heading[:] = heading = rotation_z(estimate.rpy[2])
    p.gravity[:] = heading.T @ load.push - vec3(0.0, 0.0, GRAVITY)
    lead = wrap_angle(desired.yaw - estimate.rpy[2])
    tilt, wanted = heading.T @ estimate.rotation, heading.T @ desired.rotation
    p.state[:3], p.state[3:] = rotation_log(tilt @ (rotation_z(-lead) @ wanted).T), vec3(0, 0, 0)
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
def _describe_pushes(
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
    """List a push for each foot in each step in which it stands, at its planned foothold."""
    com = mat(d.rotation) @ d.com
    # Where the feet have hit edges, the slope is made of treads that are more level than it.
    normal = vec(ground.normal) @ plan.heading + vec3(0.0, 0.0, 1.0 if feet.wary else 0.0)
    p.surface[:] = frame_from_normal(normal / norm(normal), 0.0)
    for leg in range(4):
        plan.stance_index[leg], plan.stance_foot[leg] = 0, vec(feet.foothold[leg])
        plan.stance_start[leg], plan.stance_end[leg] = stance_interval(s, leg, 0)
    n = 0
    for k in range(p.horizon):
        begin, end = k * p.step_time, (k + 1) * p.step_time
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
                p.leg[n], p.step[n], p.start[n], p.duration[n] = leg, k, start, duration
                p.lever[n] = (plan.stance_foot[leg] - body) @ plan.heading
                p.nominal[n] = p.mass * GRAVITY / (s.duty[0] + s.duty[1] + s.duty[2] + s.duty[3])
                n += 1
    p.count = n


@stage
def _first_forces(p: MpcProblem, plan: _Plan, solved: bool, contacts: Contacts) -> None:
    contacts.friction, contacts.max_force = p.friction, p.max_force
    contacts.surface[:] = mat(plan.heading) @ p.surface
    for leg in range(4):
        contacts.force[leg] = vec3(0.0, 0.0, 0.0)
    for i in range(min(p.count, 4)):
        if p.step[i] == 0:
            fallback = vec3(0.0, 0.0, min(p.nominal[i], p.max_force))
            force = mat(p.surface) @ p.solution[3 * i :] if solved else fallback
            contacts.force[p.leg[i]] = mat(plan.heading) @ force
