"""TorqueCap: holds the boards' whole law, τ = kp (q_des − q) + kd (qd_des − qd) + tau_ff.

The boards have no limit of their own that can be set, and an impact is over before the next command
can answer it. So under a user's limit they get only the share of the gains that is safe in every
state that a joint can reach meanwhile. The rest acts through tau_ff, from the latest readings, as
far as a loop with that delay is stable.
"""

import math

import numpy as np

from cheetah.jit import Array, Record, kernel, shape, stage
from cheetah.math.rotations import clip
from cheetah.records import LegCommands, Sensors
from robot.drivers.joint_table import KD, KP, Q_DES, QD_DES, TAU_FF
from robot.hardware.readings import JointReadings
from robot.hardware.safety_limits import SafetyLimits

OVERSHOOT = 1.5  # times the user's limit, which no joint passes
_MARGIN = 0.92  # of that is used. The rest is for rounding, and for a motor that is strong
_OVERSPEED = 1.1  # times the no-load speed, past which a motor brakes whatever it is told
_PERIODS = 4  # from a reading to the end of the command that answers it,
_WIRE_TIME = 0.006  # [s] and the time on the wires
_CROSSOVER = 0.5  # [rad] that the delay may cost the loop through tau_ff, at its crossover


class _Cap(Record):
    """Arrays have an entry for each of JOINTS."""

    limit: Array = shape(12)  # [N·m] at the state that was read
    ceiling: Array = shape(12)  # [N·m] at any state; infinite where the motor itself keeps to that
    top_speed: Array = shape(12)  # [rad/s]
    inertia: Array = shape(12)  # [kg·m²]
    stiffening: Array = shape(12)  # the gains that a joint gets ÷ those that its driver is given
    delay: float  # [s]
    q: Array = shape(12)  # [rad]
    qd: Array = shape(12)  # [rad/s]
    age: Array = shape(12)  # [s] of those readings
    asked: Array = shape(5, 12)
    sent: Array = shape(5, 12)


class TorqueCap:
    """Targets are (5, 12): q_des, qd_des, kp, kd and tau_ff of each of JOINTS."""

    def __init__(self, safety_limits: SafetyLimits, stiffening: Array, period: float) -> None:
        """`stiffening` is each joint's gain_scale ÷ belt², and `period` that of the buses [s]."""
        cap = _Cap()
        bodies = safety_limits.bodies
        own = bodies.torque_limit.ravel()
        peak = bodies.peak_torque.ravel()
        given = safety_limits.torque_limit or math.inf
        binds = OVERSHOOT * given < np.where(np.isfinite(peak), peak, own)
        cap.limit = np.minimum(own, given)
        cap.ceiling = np.where(binds, _MARGIN * OVERSHOOT * given, math.inf)
        cap.top_speed = _OVERSPEED * safety_limits.top_speed
        cap.inertia = safety_limits.inertia
        cap.stiffening = stiffening
        cap.delay = _PERIODS * period + _WIRE_TIME
        self._cap = cap
        self.asked = cap.asked  # the targets, before the cap
        self.ceiling = cap.ceiling  # [N·m]
        self.damping = np.zeros((5, 12))  # targets that are safe with no readings at all
        self.damping[KD] = np.minimum(
            safety_limits.damping, cap.ceiling / cap.top_speed / stiffening
        )

    def ask(self, commands: LegCommands) -> None:
        """Take the controller's commands, which hold until the next."""
        _take_commands(commands, self._cap)

    def capped(self, sensors: Sensors, joints: JointReadings) -> Array:
        """Return the targets to send for those commands, given the latest readings."""
        _cap_joints(sensors, joints, self._cap)
        return self._cap.sent


@stage
def _take_commands(commands: LegCommands, cap: _Cap) -> None:
    share = 1.0 if commands.enable else 0.0
    for leg in range(4):
        for joint in range(3):
            j = 3 * leg + joint
            cap.asked[Q_DES, j] = share * commands.q_des[leg, joint]
            cap.asked[QD_DES, j] = share * commands.qd_des[leg, joint]
            cap.asked[KP, j] = share * commands.kp[leg, joint]
            cap.asked[KD, j] = share * commands.kd[leg, joint]
            cap.asked[TAU_FF, j] = share * commands.tau_ff[leg, joint]


@stage
def _cap_joints(sensors: Sensors, joints: JointReadings, cap: _Cap) -> None:
    for j in range(12):
        cap.q[j] = joints.q[j]
        cap.qd[j] = joints.qd[j]
        cap.age[j] = sensors.time - joints.time[j]
        for row in range(5):
            cap.sent[row, j] = cap.asked[row, j]
        kp = cap.stiffening[j] * cap.asked[KP, j]
        kd = cap.stiffening[j] * cap.asked[KD, j]
        tau = _law(cap, j, kp, kd)
        if math.isfinite(cap.ceiling[j]):
            _split_gains(cap, j, kp, kd, clip(tau, -cap.limit[j], cap.limit[j]))
        elif abs(tau) > cap.limit[j]:
            for row in range(KP, 5):
                cap.sent[row, j] *= cap.limit[j] / abs(tau)


@kernel
def _law(cap: _Cap, j: int, kp: float, kd: float) -> float:
    spring = kp * (cap.asked[Q_DES, j] - cap.q[j])
    damper = kd * (cap.asked[QD_DES, j] - cap.qd[j])
    return spring + damper + cap.asked[TAU_FF, j]


@kernel
def _split_gains(cap: _Cap, j: int, kp: float, kd: float, tau: float) -> None:
    """Send a law that is centred on the reading, with the boards' share of the gains."""
    qd = cap.qd[j]
    limit = cap.limit[j]
    ceiling = cap.ceiling[j]
    speed = max(cap.top_speed[j], abs(qd))
    travel = speed * (cap.delay + cap.age[j])
    rise = kp * travel + kd * (speed + qd)  # [N·m] the most that the whole gains could add to τ,
    fall = kp * travel + kd * (speed - qd)  # and take from it
    share = min(1.0, (ceiling - tau) / rise, (ceiling + tau) / fall)

    # A delayed damper crosses over at kd / inertia, and a delayed spring undoes kp × delay of it.
    kd_whole = min(kd, share * kd + _CROSSOVER * cap.inertia[j] / cap.delay)
    kp_whole = min(kp, share * kp + _CROSSOVER * kd_whole / cap.delay)
    least = max(-limit, share * fall - ceiling)
    most = min(limit, ceiling - share * rise)
    cap.sent[TAU_FF, j] = clip(_law(cap, j, kp_whole, kd_whole), least, most)
    cap.sent[Q_DES, j] = cap.q[j]
    cap.sent[QD_DES, j] = qd
    cap.sent[KP, j] *= share
    cap.sent[KD, j] *= share
