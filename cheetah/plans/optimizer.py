"""Trajectory optimisation of a backflip or a jump, by direct transcription and Ipopt.

The feet that stand are fixed for each phase, and its duration is free. Accelerations are constant
over an interval, and the equation of motion holds at its middle. The landing is optimised too,
though it is not part of the plan, so that the flight ends in a state that the legs can stop.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import casadi as ca
import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.robot import Robot
from cheetah.plans.phases import LANDING, PHASES, REAR, Phase, first_guess
from cheetah.plans.plan import Motion, Plan, planar
from cheetah.plans.planar import JOINTS, PITCH, PlanarModel, Symbol, X, Z

FRICTION = 0.4  # the simulator's floor has 0.5
EFFORT = 0.8  # of the torque limits and of the supply voltage; the rest is left for feedback
LANDING_EFFORT = 0.6
MAX_ITERATIONS = 600
_CLEARANCE = 0.1  # of the leg's length: trunk and knees from the ground, front legs from hind
_KNEE_BEND = 0.5  # [rad] at least, from straight
_JOINT_MARGIN = 0.25  # [rad] from a limit
_HIP_SWING = 1.8  # [rad] at most, from the stance
_JUMP = 1.0  # [m] unless another distance is asked for
_LONGEST_JUMP = 10  # leg lengths: no more is worth trying


class PlanningError(RuntimeError):
    """The solver found no motion within the robot's limits."""


def optimize(
    robot: Robot,
    motion: Motion,
    distance: float | None = None,
    on_iteration: Callable[[], object] = lambda: None,
) -> Plan:
    """Return a plan. A jump's hind feet land `distance` [m] ahead of where they stood."""
    if motion == "backflip" and distance is not None:
        raise InputError("a distance is for a jump; a backflip lands where it best can")
    if motion == "jump" and distance is None:
        distance = _JUMP
    longest = round(_LONGEST_JUMP * robot.leg_length, 1)
    if distance is not None and not 0 <= distance <= longest:
        raise InputError(f"distance: got {distance}; expected 0 to {longest} (m) for {robot.name}")
    problem = _Problem(robot, -2 * math.pi if motion == "backflip" else 0.0, distance)
    plan = Plan(motion, robot.name, robot.mass, problem.solve(on_iteration))
    plan.check(motion, robot)
    return plan


class _Knots(NamedTuple):
    """A phase's unknowns. Columns are knots for y and v, and intervals for the rest."""

    duration: Symbol
    y: Symbol
    v: Symbol
    tau: Symbol
    force: Symbol


class _Problem:
    def __init__(self, robot: Robot, turn: float, distance: float | None) -> None:
        self.robot = robot
        self.model = PlanarModel(robot)
        self.opti = ca.Opti()
        b = robot.bodies
        self.stance = np.array([0.0, robot.stand_height, 0.0, *planar(robot.stand_pose)])
        self.torque = planar(np.minimum(b.torque_limit, b.peak_torque))
        self.clearance = _CLEARANCE * robot.leg_length
        self.cost: Symbol = 0
        self.phases = [self._add_phase(phase) for phase in PHASES]
        self._join(turn, distance)
        guesses = first_guess(self.stance, turn, distance or 0.0, robot.time_scale)
        for knots, (y, v) in zip(self.phases, guesses, strict=True):
            self.opti.set_initial(knots.y, y)
            self.opti.set_initial(knots.v, v)

    def solve(self, on_iteration: Callable[[], object]) -> Array:
        """Return the plan's rows."""
        opti = self.opti
        opti.minimize(self.cost)
        opti.callback(lambda _: on_iteration())
        ipopt: dict[str, Any] = {
            "print_level": 0,
            "sb": "yes",
            "max_iter": MAX_ITERATIONS,
            "tol": 1e-5,
        }
        opti.solver(
            "ipopt",
            {"expand": True, "print_time": False, "detect_simple_bounds": True},
            ipopt | {"mu_strategy": "adaptive"},
        )
        try:
            solution = opti.solve()
        except RuntimeError:
            status = opti.stats()["return_status"].replace("_", " ").lower()
            if status == "nonipopt exception thrown":  # how CasADi passes on Ctrl-C
                raise KeyboardInterrupt from None
            raise PlanningError(
                f"no motion was found within the limits of {self.robot.name} (Ipopt: {status})"
            ) from None
        solved = [_Knots(*map(solution.value, knots)) for knots in self.phases[:-1]]
        steps = np.concatenate(
            [np.full(k.tau.shape[1], k.duration / k.tau.shape[1]) for k in solved]
        )
        times = np.append(0.0, np.cumsum(steps))
        states = [np.vstack([k.y, k.v[JOINTS]]) for k in solved]
        state = np.hstack([states[0], *(each[:, 1:] for each in states[1:])])
        efforts = np.hstack([np.vstack([k.tau, k.force[1::2]]) for k in solved])
        at_knots = [np.interp(times, times[1:] - steps / 2, effort) for effort in efforts]
        return np.vstack([times, state, at_knots]).T

    def _add_phase(self, phase: Phase) -> _Knots:
        opti = self.opti
        model = self.model
        robot = self.robot
        n = phase.intervals
        duration = opti.variable()
        least, guess, most = robot.time_scale * np.array(phase.durations)
        opti.subject_to(opti.bounded(least, duration, most))
        opti.set_initial(duration, guess)
        h = duration / n
        y = opti.variable(7, n + 1)
        v = opti.variable(7, n + 1) / robot.time_scale
        effort = opti.variable(4, n)  # of the torque limits
        tau = ca.diag(self.torque) @ effort
        force = ca.vertcat(
            *(
                self._ground_force(n) if pair in phase.standing else ca.MX.zeros(2, n)
                for pair in (0, 1)
            )
        )
        limit = LANDING_EFFORT if phase is LANDING else EFFORT
        opti.subject_to(opti.bounded(-limit, ca.vec(effort), limit))
        stall = planar(robot.bodies.stall_torque)
        no_load = planar(robot.bodies.no_load_speed)
        for joint, speed in enumerate(EFFORT * no_load, JOINTS.start):
            opti.subject_to(opti.bounded(-speed, v[joint, 1:], speed))
        for k in range(n):
            change = v[:, k + 1] - v[:, k]
            rate = (v[:, k] + v[:, k + 1]) / 2
            middle = (y[:, k] + y[:, k + 1]) / 2 - h * change / 8
            opti.subject_to(y[:, k + 1] == y[:, k] + h * rate)
            applied = ca.vertcat(0, 0, 0, tau[:, k] - model.friction(rate))
            applied += model.foot_jacobian(middle).T @ force[:, k]
            residual = model.inverse_dynamics(middle, rate, change / h) - 2 * applied
            opti.subject_to(residual * h / (robot.weight * robot.time_scale) * 10 == 0)
            voltage = tau[:, k] / stall + rate[JOINTS] * (1 / no_load)
            opti.subject_to(opti.bounded(-EFFORT, voltage, EFFORT))
            self._keep_posture(y[:, k + 1])
            self._place_feet(phase, (k + 1) / n, y[:, k + 1], v[:, k + 1])
        self.cost += h / robot.time_scale * ca.sumsqr(effort)
        self.cost += 2 * ca.sumsqr(ca.diff(effort, 1, 1))
        self.cost += 0.002 * h * robot.time_scale * ca.sumsqr(v[JOINTS, :])
        self.cost += 0.02 * ca.sumsqr(ca.diff(v[JOINTS, :] * robot.time_scale, 2, 1))  # no chatter
        return _Knots(duration, y, v, tau, force)

    def _ground_force(self, n: int) -> Symbol:
        """Return a foot's forces (x, z), as sums of the friction cone's two edges."""
        edges = self.opti.variable(2, n)
        self.opti.subject_to(ca.vec(edges) >= 0.02)  # a foot with no load would slip
        self.opti.set_initial(edges, 0.2)
        return self.robot.weight * ca.DM([[FRICTION, -FRICTION], [1, 1]]) @ edges

    def _keep_posture(self, y: Symbol) -> None:
        """Keep the joints in their range, and all but the feet off the ground and each other."""
        opti = self.opti
        model = self.model
        robot = self.robot
        low = planar(robot.bodies.q_min) + _JOINT_MARGIN
        high = planar(robot.bodies.q_max) - _JOINT_MARGIN
        for pair, leg in enumerate((1, 3)):
            hip = 2 * pair
            knee = 2 * pair + 1
            low[hip] = max(low[hip], self.stance[JOINTS][hip] - _HIP_SWING)
            high[hip] = min(high[hip], self.stance[JOINTS][hip] + _HIP_SWING)
            bent = robot.straight_knee[leg] + _KNEE_BEND * robot.knee_direction[leg]
            if robot.knee_direction[leg] > 0:
                low[knee] = max(low[knee], bent)
            else:
                high[knee] = min(high[knee], bent)
        opti.subject_to(opti.bounded(low, y[JOINTS], high))
        opti.subject_to(self.clearance <= ca.horzcat(model.corners(y), model.knees(y))[Z, :].T)
        upright = ca.vertcat(0, 0, 0, y[JOINTS])
        knees = model.knees(upright)[X, :]
        feet = model.feet(upright)[X, :]
        for front in (knees[0], feet[0]):
            opti.subject_to(front - ca.vertcat(knees[1], feet[1]) >= self.clearance)

    def _place_feet(self, phase: Phase, progress: float, y: Symbol, v: Symbol) -> None:
        """Standing feet keep still. The others rise clear, and come down at the end."""
        heights = self.model.feet(y)[Z, :]
        velocities = self.model.foot_jacobian(y) @ v
        for pair in (0, 1):
            if pair in phase.standing:
                self.opti.subject_to(velocities[2 * pair : 2 * pair + 2] == 0)
            elif phase is REAR:
                self.opti.subject_to(heights[pair] >= 0.2 * self.clearance * progress**2)
            elif progress < 1:
                arch = min(4 * progress, 8 * (1 - progress), 2)
                self.opti.subject_to(heights[pair] >= self.clearance * arch)

    def _join(self, turn: float, distance: float | None) -> None:
        """Start at rest on the stance's footprint, land level on all four feet, and stop."""
        opti, model, (push, rear, flight, landing) = self.opti, self.model, self.phases
        footprint = np.array(model.feet(self.stance))
        opti.subject_to(ca.vec(model.feet(push.y[:, 0]) - footprint) == 0)
        opti.subject_to(push.v[:, 0] == 0)
        opti.subject_to(push.y[PITCH, 0] == 0)
        self._keep_posture(push.y[:, 0])
        middle = footprint[X].mean()
        span = footprint[X, 0] - footprint[X, 1]
        opti.subject_to(
            opti.bounded(-span / 4, model.center_of_mass(push.y[:, 0])[X] - middle, span / 4)
        )
        for before, after in ((push, rear), (rear, flight)):
            opti.subject_to(after.y[:, 0] == before.y[:, -1])
            opti.subject_to(after.v[:, 0] == before.v[:, -1])
            self.cost += 2 * ca.sumsqr((after.tau[:, 0] - before.tau[:, -1]) / self.torque)

        y = flight.y[:, -1]
        v = flight.v[:, -1]
        feet = model.feet(y)
        J = model.foot_jacobian(y)
        opti.subject_to(feet[Z, :].T == 0)
        opti.subject_to(feet[X, 0] - feet[X, 1] == span)
        opti.subject_to(y[PITCH] == turn)
        opti.subject_to(y[Z] == self.stance[Z])
        opti.subject_to(v[JOINTS] == 0)  # the pose can then be held, if the ground comes late
        if distance is not None:
            opti.subject_to(feet[X, 1] == footprint[X, 1] + distance)
        impulse = opti.variable(4)  # [m/s] per unit of mass: the feet stick where they land
        jump = model.momentum(y, landing.v[:, 0] - v) / self.robot.mass
        opti.subject_to(jump == J.T @ impulse)
        opti.subject_to(J @ landing.v[:, 0] == 0)
        opti.subject_to(landing.y[:, 0] == y)
        opti.subject_to(landing.v[:3, -1] == 0)
        opti.subject_to(landing.y[PITCH, -1] == turn)
        lean = model.center_of_mass(landing.y[:, -1])[X] - ca.sum2(feet[X, :]) / 2
        opti.subject_to(opti.bounded(-span / 4, lean, span / 4))
