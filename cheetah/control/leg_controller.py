"""LegController: joint and foot-space commands in, one joint-level command out."""

from cheetah.dynamics.actuator import delivered_torque
from cheetah.jit import Array, Record, kernel, mat, shape, stage, vec, vec3
from cheetah.math.linalg import all_finite
from cheetah.math.rotations import clip
from cheetah.model.kinematics import LegFrames, pose_legs
from cheetah.model.multibody import LINK, Multibody
from cheetah.model.robot import Robot
from cheetah.records import LegCommands, Sensors

__all__ = ["LegCommand", "LegController", "LegData", "servo_gains"]

# Gains are limited in proportion to a joint's torque limit.
MAX_KP = 100.0  # [1/rad]
MAX_KD = 2.0  # [s/rad]
MAX_SPEED = 100.0  # [rad/s] for a joint whose motor sets no limit
# [s/rad] per N·m. Legs that are firmer trip a robot that stops at speed, and overturn it.
ESTOP_DAMPING = 0.02
_SERVO_KP = 3.0  # [1/rad]
_SERVO_KD = 0.06  # [s/rad]


class LegCommand(Record):
    """What a controller asks of the legs. It is zeroed before every tick.

    Foot quantities are in the hip frame, which has the trunk's axes and the ab/ad pivot as origin.
    """

    q_des: Array = shape(4, 3)  # [rad]
    qd_des: Array = shape(4, 3)  # [rad/s]
    kp_joint: Array = shape(4, 3)  # [N·m/rad]
    kd_joint: Array = shape(4, 3)  # [N·m·s/rad]
    tau_ff: Array = shape(4, 3)  # [N·m]
    p_des: Array = shape(4, 3)  # [m]
    v_des: Array = shape(4, 3)  # [m/s]
    kp_cartesian: Array = shape(4, 3)  # [N/m]
    kd_cartesian: Array = shape(4, 3)  # [N·s/m]
    force_ff: Array = shape(4, 3)  # [N] that the foot exerts: negative z carries the body


class LegData(Record):
    """The legs' state on this tick."""

    q: Array = shape(4, 3)  # [rad]
    qd: Array = shape(4, 3)  # [rad/s]
    p: Array = shape(4, 3)  # [m] foot, hip frame
    v: Array = shape(4, 3)  # [m/s] foot, relative to the trunk, hip frame
    omega: Array = shape(4, 3)  # [rad/s] of the foot, relative to the trunk, hip frame
    jacobian: Array = shape(4, 3, 3)  # [m/rad] ∂p/∂q
    tau: Array = shape(4, 3)  # [N·m] what the last command gives now, within the motors' limits
    kp: Array = shape(4, 3)  # [N·m/rad] of the last command
    kd: Array = shape(4, 3)  # [N·m·s/rad]


class LegController:
    """Computes the legs' kinematics, and turns their command into what the boards take.

    Attributes:
        data: The LegData of this tick.
        command: The LegCommand for a controller to write.
        taking_over: True while the runner may still lead the legs, in place of that command.
    """

    __slots__ = ("_bodies", "_frames", "command", "data", "taking_over")

    def __init__(self, robot: Robot) -> None:
        self.command = LegCommand()
        self.data = LegData()
        self.taking_over = False
        self._bodies = robot.bodies
        self._frames = LegFrames()

    def update_data(self, sensors: Sensors, sent: LegCommands) -> None:
        """Read the joints, and zero the command. `sent` is what the boards are acting on."""
        _update_data(self._bodies, sensors, sent, self._frames, self.data, self.command)

    def write_commands(self, out: LegCommands) -> bool:
        """Fold the foot-space terms into tau_ff, and limit everything.

        Return False, and leave `out` unusable, if the command was not finite.
        """
        return _write_commands(self._bodies, self.command, self.data, out)


def servo_gains(robot: Robot) -> tuple[Array, Array]:
    """Return joint PD gains that carry the robot, and are stable in the air too.

    Returns:
        kp [N·m/rad] and kd [N·m·s/rad], each (4, 3).
    """
    return _SERVO_KP * robot.working_torques, _SERVO_KD * robot.working_torques


def write_damping(out: LegCommands, kd: Array) -> None:
    """Command damping alone, with gains (4, 3) in N·m·s/rad."""
    out.clear()
    out.kd = kd
    out.enable = True


@stage
def _update_data(
    bodies: Multibody,
    sensors: Sensors,
    sent: LegCommands,
    frames: LegFrames,
    data: LegData,
    c: LegCommand,
) -> None:
    _clear(c)
    pose_legs(bodies, sensors.q, frames)
    for leg in range(4):
        q = vec(sensors.q[leg])
        qd = vec(sensors.qd[leg])
        J = mat(frames.jacobian[leg])
        data.q[leg] = q
        data.qd[leg] = qd
        data.jacobian[leg] = J
        data.v[leg] = J @ qd
        data.omega[leg] = qd @ frames.axis[leg]
        data.p[leg] = vec(frames.foot[leg]) - bodies.offset[leg, 0, LINK]
        spring = sent.kp[leg] * (sent.q_des[leg] - q)
        damper = sent.kd[leg] * (sent.qd_des[leg] - qd)
        data.kp[leg] = vec(sent.kp[leg])
        data.kd[leg] = vec(sent.kd[leg])
        request = spring + damper + sent.tau_ff[leg]
        for j in range(3):
            data.tau[leg, j] = delivered_torque(bodies, leg, j, request[j], qd[j])


@kernel
def _clear(c: LegCommand) -> None:
    zero = vec3(0.0, 0.0, 0.0)
    for leg in range(4):
        c.q_des[leg] = c.qd_des[leg] = c.kp_joint[leg] = c.kd_joint[leg] = c.tau_ff[leg] = zero
        c.p_des[leg] = c.v_des[leg] = c.kp_cartesian[leg] = c.kd_cartesian[leg] = zero
        c.force_ff[leg] = zero


@stage
def _write_commands(bodies: Multibody, c: LegCommand, data: LegData, out: LegCommands) -> bool:
    for leg in range(4):
        spring = c.kp_cartesian[leg] * (vec(c.p_des[leg]) - data.p[leg])
        damper = c.kd_cartesian[leg] * (vec(c.v_des[leg]) - data.v[leg])
        out.tau_ff[leg] = c.tau_ff[leg] + mat(data.jacobian[leg]).T @ (
            spring + damper + c.force_ff[leg]
        )
    for values in (out.tau_ff, c.q_des, c.qd_des, c.kp_joint, c.kd_joint):
        if not all_finite(values):
            return False
    for leg in range(4):
        for j in range(3):
            torque = bodies.torque_limit[leg, j]
            speed = min(bodies.no_load_speed[leg, j], MAX_SPEED)
            out.q_des[leg, j] = clip(c.q_des[leg, j], bodies.q_min[leg, j], bodies.q_max[leg, j])
            out.qd_des[leg, j] = clip(c.qd_des[leg, j], -speed, speed)
            out.kp[leg, j] = clip(c.kp_joint[leg, j], 0.0, MAX_KP * torque)
            out.kd[leg, j] = clip(c.kd_joint[leg, j], 0.0, MAX_KD * torque)
            out.tau_ff[leg, j] = clip(out.tau_ff[leg, j], -torque, torque)
    out.enable = True
    return True
