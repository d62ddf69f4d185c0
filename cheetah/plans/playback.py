"""Playback: crouches to a plan's first pose, and follows the plan into the air."""

import math

import numpy as np

from cheetah.jit import Array
from cheetah.locomotion.locomotion import Walker
from cheetah.model.multibody import LINK
from cheetah.plans.plan import LOAD, PITCH, QD, TAU, Plan, Q, spatial

__all__ = ["Playback"]

_SQUARING = 10.0  # × mass ÷ time_scale: damps one side of the trunk against the other
_LEVELLING = 0.5  # [rad] the most that the legs make up for the trunk's tilt before a landing


class Playback:
    """Joint PD about the plan, with its torques fed forward, in time rather than in ticks."""

    def __init__(self, owner: Walker, plan: Plan) -> None:
        self._owner = owner
        self.plan = plan
        self._robot = owner.estimator.model.robot
        self._start = owner.legs.data.q.copy()
        self._crouch = spatial(plan.rows[0, Q])
        self._scale = self._robot.mass / plan.mass  # of its torques and loads
        # ±1 (4, 2): roll per ab/ad angle, and pitch per hip angle
        self._axes = self._robot.bodies.axis[:, (0, 1), LINK, (0, 1)]
        self._heading = owner.estimator.estimate.rotation[:, 0].copy()

    def crouch(self, time: float, duration: float) -> None:
        """Move from the pose of the start to the plan's first, with the robot's weight carried.

        Args:
            time: Since the crouch began [s].
            duration: Of the whole crouch [s].
        """
        command = self._owner.legs.command
        s = min(time / duration, 1.0)
        travel = self._crouch - self._start
        self._track(self._start + travel * s * s * (3 - 2 * s), travel * 6 * s * (1 - s) / duration)
        d = self._owner.estimator.model.dynamics
        x = self._owner.estimator.model.frames.foot[:, 0] - d.com[0]
        front = np.clip(x[2:].mean() / min(x[2:].mean() - x[:2].mean(), -1e-3), 0.0, 1.0)
        loads = self._robot.weight / 2 * np.repeat([front, 1 - front], 2)
        command.force_ff[:, 2] = -loads
        command.tau_ff = d.gravity[6:].reshape(4, 3)
        self._announce(loads)

    def follow(self, time: float) -> None:
        """Command the plan at `time` [s]. After its end, hold its last pose."""
        plan = self.plan
        row = self.plan.at(time)
        q = spatial(row[Q])
        playing = time < plan.duration
        q[:, :2] -= self._axes * self._tilt_error(time, row[PITCH])
        self._track(q, spatial(row[QD]) * playing)
        self._owner.legs.command.tau_ff = spatial(row[TAU]) * (self._scale * playing)
        loads = self._scale * np.repeat(row[LOAD], 2)
        self._keep_square(loads)
        self._announce(loads)

    def _keep_square(self, loads: Array) -> None:
        """Push harder on one side, against any roll or yaw.

        A flip turns about the axis of middle inertia, so in the air any other spin grows.
        """
        if not (pushing := np.count_nonzero(loads)):
            return
        estimate = self._owner.estimator.estimate
        robot = self._robot
        roll_rate, _, yaw_rate = estimate.omega_body
        velocities = np.outer(robot.stance_feet[:, 1] * (loads > 0), (-yaw_rate, 0.0, roll_rate))
        damping = _SQUARING * robot.mass / robot.time_scale / pushing
        self._owner.legs.command.force_ff = damping * velocities

    def _tilt_error(self, time: float, planned: float) -> Array:
        """Return the roll and pitch [rad] that the legs should undo, to land as planned."""
        flown = (time - self.plan.takeoff) / (self.plan.duration - self.plan.takeoff)
        forward, left, _ = self._owner.estimator.estimate.rotation.T
        pitch = math.atan2(-forward[2], forward[:2] @ self._heading[:2])
        error = np.array([left[2], math.remainder(pitch - planned, math.tau)])
        return min(max(3 * flown - 2, 0.0), 1.0) * error.clip(-_LEVELLING, _LEVELLING)

    def _track(self, q: Array, qd: Array) -> None:
        command = self._owner.legs.command
        parameters = self._owner.parameters
        command.q_des = q
        command.qd_des = qd
        command.kp_joint = parameters.plan_kp
        command.kd_joint = parameters.plan_kd

    def _announce(self, loads: Array) -> None:
        """Tell the estimator which feet stand, so that it coasts on the IMU through the air."""
        report = self._owner.report
        standing = loads > 0
        self._owner.estimator.contact.state.phase[:] = 0.5 * standing
        report.planned_contact[:] = standing
        report.planned_force[:] = 0.0
        report.planned_force[:, 2] = loads
        report.foothold[:] = report.foot_target[:] = (
            self._owner.estimator.model.dynamics.foot_position
        )
