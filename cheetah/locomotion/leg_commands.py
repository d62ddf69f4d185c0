"""Foot-space commands: damping for standing feet, and the whole of walking without the WBC."""

from cheetah.control.leg_controller import LegCommand
from cheetah.dynamics.equations import Dynamics
from cheetah.gait.footholds import Feet
from cheetah.jit import Array, Record, cross, mat, shape, stage, vec, vec3
from cheetah.math.linalg import damped_solve
from cheetah.model.kinematics import LegFrames
from cheetah.model.robot import Robot
from cheetah.parameters import Gains, Parameters, parameter
from cheetah.wbc.contacts import Contacts


def _damping(robot: Robot, factor: float) -> float:
    return float(f"{factor * robot.mass / robot.time_scale:.2g}")


class LegParameters(Parameters):
    """Gains act along the trunk's x, y and z."""

    use_wbc: bool = parameter(True, "Use whole-body control; otherwise each leg acts alone")
    stance_damping: float = parameter(
        lambda robot: _damping(robot, 0.14),
        "Damping of a standing foot that slips, or has not landed yet",
        "N·s/m",
        ge=0,
        le=1e5,
    )
    leg_swing_kp: Gains = parameter(
        lambda robot: tuple(_damping(robot, k / robot.time_scale) for k in (2.3, 2.3, 1.5)),
        "Stiffness of a swinging foot without the WBC",
        "N/m",
    )
    leg_swing_kd: Gains = parameter(
        lambda robot: (_damping(robot, 0.2),) * 3,
        "Damping of a swinging foot without the WBC",
        "N·s/m",
    )


class LegGains(Record):
    """LegParameters, for the kernel."""

    use_wbc: bool
    stance_damping: float
    leg_swing_kp: Array = shape(3)
    leg_swing_kd: Array = shape(3)


@stage
def command_feet(
    gains: LegGains, frames: LegFrames, d: Dynamics, feet: Feet, contacts: Contacts, out: LegCommand
) -> None:
    """Write each foot's target, as the hip sees it, and the gains that act on it."""
    R = mat(d.rotation)
    for leg in range(4):
        target, hip = (vec(feet.position[leg]) - d.position) @ R, 6 + 3 * leg
        out.p_des[leg] = target - frames.pivot[leg, 0]
        out.v_des[leg] = feet.velocity[leg] @ R - d.nu[3:6] - cross(d.nu[:3], frames.foot[leg])
        if contacts.standing[leg]:
            out.kd_cartesian[leg] = gains.stance_damping * vec3(1.0, 1.0, 1.0)
        if gains.use_wbc:
            continue
        out.tau_ff[leg] = vec(d.gravity[hip:]) + d.coriolis[hip:]
        if contacts.standing[leg]:
            out.force_ff[leg] = -(contacts.force[leg] @ R)
        else:
            out.kp_cartesian[leg], out.kd_cartesian[leg] = (
                vec(gains.leg_swing_kp),
                vec(gains.leg_swing_kd),
            )
            qdd = damped_solve(
                mat(frames.jacobian[leg]), (vec(feet.acceleration[leg]) - d.foot_drift[leg]) @ R
            )
            out.tau_ff[leg] = out.tau_ff[leg] + d.mass_matrix[hip:, hip:] @ qdd
