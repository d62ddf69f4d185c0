"""Takeover: leads the legs from where they are to what a controller first asks of them.

Any command is a torque at the present state, and a stiff servo gives that torque at the target
q + τ / kp. The servo's target moves there at a bounded speed. Then the command itself fades in.
"""

import math

from cheetah.control.leg_controller import MAX_KP, LegCommand, LegController, LegData, servo_gains
from cheetah.dynamics.equations import Dynamics
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.posture import is_on_its_feet
from cheetah.jit import Array, Record, Vec3, dot, kernel, mat, shape, stage, vec
from cheetah.math.linalg import damped_solve
from cheetah.math.rotations import clip
from cheetah.model.multibody import Multibody
from cheetah.records import LegCommands

# A command that fits the pose stays within all of these.
_SLIGHT = 0.02  # of a joint's working torque
_NEAR = 0.15  # [rad] from a joint to where its springs would take it
_SPRING_HOP = 0.05  # of the standing height: how far the springs' energy would lift the robot
_SLOW_RATE = 0.7  # [rad] per time_scale, of qd_des
_FOOT_LOAD = 0.75  # of the weight, on a robot that stands
_FOOT_SHEAR = 0.3  # of the weight, on a robot that stands
_WHOLE_LOAD = 1.6  # of the weight, on a robot that stands
# The lead. Times are in the robot's time_scale.
_SPEED = 0.25  # [rad] in that time
_CAUGHT_UP = 0.03  # [rad]
_TIMEOUT = 12.0  # beyond the time that the springs' distance takes: a target may never rest
_FADE = 3.5


class _Lead(Record):
    weight: float  # [N]
    slight: Array = shape(4, 3)  # [N·m]
    spring_energy: float  # [J]
    slow_rate: float  # [rad/s]
    kp: Array = shape(4, 3)  # [N·m/rad]
    kd: Array = shape(4, 3)  # [N·m·s/rad]
    step: float  # [rad] in a tick
    fade: float  # of `share` in a tick
    timeout: float  # [ticks]
    share: float  # of the servo in what is sent; 0 until it leads
    ticks_left: float
    target: Array = shape(4, 3)  # [rad]
    gap: Array = shape(4, 3)  # [rad] scratch
    stiffness: Array = shape(4, 3)  # [N·m/rad] scratch


class Takeover:
    """While `legs.taking_over`, pass each tick's commands through `run`."""

    def __init__(self, legs: LegController, estimator: StateEstimatorContainer, dt: float) -> None:
        self._legs = legs
        self._estimator = estimator
        robot = estimator.model.robot
        self._lead = lead = _Lead()
        lead.weight = robot.weight
        lead.slight = _SLIGHT * robot.working_torques
        lead.spring_energy = _SPRING_HOP * robot.stand_height * robot.weight
        lead.kp, lead.kd = servo_gains(robot)
        tick = dt / robot.time_scale
        lead.slow_rate = _SLOW_RATE / robot.time_scale
        lead.step = _SPEED * tick
        lead.fade = tick / _FADE
        lead.timeout = _TIMEOUT / tick
        self.reset()

    def reset(self) -> None:
        """Take the controller to have lost the motors."""
        self._legs.taking_over = True
        self._leading = False

    def run(self, out: LegCommands) -> None:
        """Change `out` in place, unless the first command that drives the legs fitted the pose."""
        legs = self._legs
        model = self._estimator.model
        lead = self._lead
        if not self._leading:
            if _is_idle(legs.command, out):
                return
            standing = is_on_its_feet(model) and not self._estimator.support.state.unloaded
            self._leading = not _fits(legs.command, legs.data, model.dynamics, out, standing, lead)
        bodies = model.robot.bodies
        leading = self._leading and _lead_legs(bodies, legs.command, legs.data, lead, out)
        legs.taking_over = leading


@stage
def _is_idle(c: LegCommand, out: LegCommands) -> bool:
    """Return whether the legs are limp, or only damp."""
    for leg in range(4):
        for j in range(3):
            driven = out.kp[leg, j] or out.tau_ff[leg, j] or out.kd[leg, j] * out.qd_des[leg, j]
            if driven or c.kp_cartesian[leg, j]:
                return False
    return True


@kernel
def _stiffness(c: LegCommand, data: LegData, out: LegCommands, leg: int, j: int) -> float:
    """Return that of all the springs on a joint [N·m/rad]."""
    lever = mat(data.jacobian[leg]).T[j]
    return out.kp[leg, j] + max(dot(lever, c.kp_cartesian[leg] * lever), 0.0)


@kernel
def _carrying_torque(lever: Vec3, up: Vec3, weight: float) -> float:
    """Return the most [N·m] that a joint with this column of J needs, to carry the robot."""
    vertical = dot(lever, up)
    across = max(dot(lever, lever) - vertical**2, 0.0) ** 0.5
    return weight * (_FOOT_LOAD * abs(vertical) + _FOOT_SHEAR * across)


@stage
def _fits(
    c: LegCommand, data: LegData, d: Dynamics, out: LegCommands, standing: bool, lead: _Lead
) -> bool:
    """Return whether a command would leave the legs about where they are. Make ready to lead."""
    fits = True
    energy = 0.0
    load = 0.0
    farthest = 0.0
    up = vec(d.rotation[2])
    for leg in range(4):
        J = mat(data.jacobian[leg])
        foot_spring = J.T @ (c.kp_cartesian[leg] * (vec(c.p_des[leg]) - data.p[leg]))
        spring = foot_spring + out.kp[leg] * (vec(out.q_des[leg]) - data.q[leg])
        feed_forward = out.tau_ff[leg] - foot_spring
        load -= dot(damped_solve(J.T, feed_forward), up)
        for j in range(3):
            k = _stiffness(c, data, out, leg, j)
            slight = lead.slight[leg, j]
            if k > 0.0 and abs(spring[j]) > slight:
                farthest = max(farthest, abs(spring[j]) / k)
                energy += 0.5 * spring[j] ** 2 / k
            damping_torque = out.kd[leg, j] * max(abs(out.qd_des[leg, j]) - lead.slow_rate, 0.0)
            allowed = slight + abs(d.gravity[6 + 3 * leg + j]) + _NEAR * k
            allowed += _carrying_torque(J.T[j], up, lead.weight) if standing else 0.0
            fits = fits and abs(feed_forward[j]) + damping_torque <= allowed
        lead.target[leg] = vec(data.q[leg])
    lead.share = 1.0
    lead.ticks_left = lead.timeout + min(farthest, math.tau) / lead.step
    calm = farthest <= _NEAR and energy <= lead.spring_energy
    return fits and calm and load <= _WHOLE_LOAD * lead.weight


@stage
def _lead_legs(
    bodies: Multibody, c: LegCommand, data: LegData, lead: _Lead, out: LegCommands
) -> bool:
    """Blend the servo into `out`. Return False once nothing is left of it."""
    farthest = 0.0
    for leg in range(4):
        for j in range(3):
            q = data.q[leg, j]
            own_kp = out.kp[leg, j]
            kp = max(lead.kp[leg, j], _stiffness(c, data, out, leg, j))
            kp = lead.stiffness[leg, j] = min(kp, MAX_KP * bodies.torque_limit[leg, j])
            torque = own_kp * (out.q_des[leg, j] - q) + out.kd[leg, j] * out.qd_des[leg, j]
            wanted = q + (torque + out.tau_ff[leg, j]) / kp
            low = bodies.q_min[leg, j]
            high = bodies.q_max[leg, j]
            lead.target[leg, j] = clip(lead.target[leg, j], low, high)
            lead.gap[leg, j] = clip(wanted, low, high) - lead.target[leg, j]
            farthest = max(farthest, abs(lead.gap[leg, j]))
    lead.ticks_left -= 1.0
    if farthest < _CAUGHT_UP or lead.ticks_left < 0.0:
        lead.share -= lead.fade
    if lead.share <= 0.0:
        return False
    advance = lead.step / max(farthest, lead.step)
    own = 1.0 - lead.share
    for leg in range(4):
        for j in range(3):
            lead.target[leg, j] += advance * lead.gap[leg, j]
            servo_kp = lead.share * lead.stiffness[leg, j]
            kp = servo_kp + own * out.kp[leg, j]
            kd = lead.share * max(lead.kd[leg, j], out.kd[leg, j]) + own * out.kd[leg, j]
            q_des = out.q_des[leg, j] + servo_kp / kp * (lead.target[leg, j] - out.q_des[leg, j])
            out.q_des[leg, j] = clip(q_des, bodies.q_min[leg, j], bodies.q_max[leg, j])
            out.qd_des[leg, j] *= own * out.kd[leg, j] / kd
            out.kp[leg, j] = kp
            out.kd[leg, j] = kd
            out.tau_ff[leg, j] *= own
    return True
