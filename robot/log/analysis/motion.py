"""Motion: what the robot did, from the truth where a log has it, and otherwise the estimate."""

import dataclasses

import numpy as np

from cheetah.jit import Array
from cheetah.model.robot import Robot
from robot.log.read.tables import Fields


@dataclasses.dataclass
class Motion:
    """Each array has a row per sample. What the log lacks is NaN."""

    is_true: bool
    position: Array  # [m] (n, 3)
    quat: Array  # (n, 4)
    yaw: Array  # [rad] (n,)
    v_world: Array  # [m/s] (n, 3)
    twist: Array  # (n, 3) vx, vy [m/s] in the heading frame, and the yaw rate [rad/s]
    command: Array  # (n, 3) the twist that was asked for
    q: Array  # [rad] (n, 4, 3)
    qd: Array  # [rad/s] (n, 4, 3)
    tau: Array  # [N·m] (n, 4, 3) the motors', or else what their boards were asked for
    force: Array  # [N] (n, 4, 3) on each foot, world frame: true, or else planned
    contact: Array  # (n, 4) from 0 to 1: true, or else estimated
    planned_force: Array
    planned_contact: Array


def motion_of(fields: Fields, robot: Robot) -> Motion:
    """Return the motion in some rows of a Recording."""
    count = len(next(iter(fields.values())))

    def first(shape: tuple[int, ...], *names: str) -> Array:
        found = (fields[name].astype(float) for name in names if name in fields)
        return next(found, np.full((count, *shape), np.nan))

    quat = first((4,), "true.quat", "report.quat")
    v_world = first((3,), "true.v_world", "report.v_world")
    q = first((4, 3), "true.q", "sensors.q")
    qd = first((4, 3), "true.qd", "sensors.qd")
    w, x, y, z = quat.T
    yaw = np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    yaw_rate = first((3,), "report.omega_world")[:, 2]
    if "true.omega_body" in fields:
        up = np.column_stack([2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)])
        yaw_rate = np.vecdot(up, fields["true.omega_body"])
    command = _twist(first((3,), "command.v_world"), yaw, np.full(count, np.nan))
    tau = first((4, 3), "true.tau", "command.tau")
    if "command.kp" in fields and "true.tau" not in fields:
        tau = _board_torque(fields, q, qd).clip(-robot.torque_limits, robot.torque_limits)
    return Motion(
        is_true="true.position" in fields,
        position=first((3,), "true.position", "report.position"),
        quat=quat,
        yaw=yaw,
        v_world=v_world,
        twist=_twist(v_world, yaw, yaw_rate),
        command=fields.get("operator.velocity", command),
        q=q,
        qd=qd,
        tau=tau,
        force=first((4, 3), "true.foot_force", "report.planned_force"),
        contact=first((4,), "true.foot_touched", "report.contact"),
        planned_force=first((4, 3), "report.planned_force"),
        planned_contact=first((4,), "report.planned_contact"),
    )


def _twist(v_world: Array, yaw: Array, yaw_rate: Array) -> Array:
    (vx, vy, _), c, s = v_world.T, np.cos(yaw), np.sin(yaw)
    return np.column_stack([c * vx + s * vy, c * vy - s * vx, yaw_rate])


def _board_torque(fields: Fields, q: Array, qd: Array) -> Array:
    kp, kd, q_des, qd_des, tau_ff = (
        fields[f"command.{name}"] for name in ("kp", "kd", "q_des", "qd_des", "tau_ff")
    )
    on = fields["command.enable"] & ~fields["sensors.disabled"]
    return (kp * (q_des - q) + kd * (qd_des - qd) + tau_ff) * on[:, None, None]
