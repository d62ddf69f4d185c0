"""Foot-space commands: damping for standing feet, and the whole of walking without the WBC."""

from cheetah.control.leg_controller import LegCommand
from cheetah.dynamics.equations import Dynamics
from cheetah.estimation.leg_errors import LegErrors, friction_direction
from cheetah.gait.footholds import Feet
from cheetah.jit import Array, Record, cross, kernel, mat, shape, vec, vec3
from cheetah.math.linalg import damped_solve
from cheetah.math.rotations import norm
from cheetah.model.kinematics import LegFrames
from cheetah.model.robot import Robot
from cheetah.parameters import Gains, Parameters, parameter
from cheetah.wbc.contacts import Contacts
from cheetah.wbc.wbic import WbicResult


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
        times=(0, 3),
    )
    friction_share: float = parameter(
        0.8, "Share of the joints' friction, as described and as learnt, to cancel", ge=0, le=1
    )
    leg_swing_kp: Gains = parameter(
        lambda robot: tuple(_damping(robot, k / robot.time_scale) for k in (2.3, 2.3, 1.5)),
        "Stiffness of a swinging foot without the WBC",
        "N/m",
        times=(0.25, 2),
    )
    leg_swing_kd: Gains = parameter(
        lambda robot: (_damping(robot, 0.2),) * 3,
        "Damping of a swinging foot without the WBC",
        "N·s/m",
        times=(0.4, 2),
    )


class LegGains(Record):
    """LegParameters, for the kernel."""

    use_wbc: bool
    stance_damping: float
    friction_share: float
    leg_swing_kp: Array = shape(3)
    leg_swing_kd: Array = shape(3)


@kernel
def command_feet(
    gains: LegGains,
    errors: LegErrors,
    frames: LegFrames,
    d: Dynamics,
    feet: Feet,
    contacts: Contacts,
    plan: WbicResult,
    out: LegCommand,
) -> None:
    """Add each foot's spring and damper, at the predicted state, and the joints' friction."""
    R = mat(d.rotation)
    for leg in range(4):
        target = (vec(feet.position[leg]) - d.position) @ R
        hip = 6 + 3 * leg
        J = mat(frames.jacobian[leg])
        v_des = feet.velocity[leg] @ R - d.nu[3:6] - cross(d.nu[:3], frames.foot[leg])
        if (
            norm(vec(out.kp_cartesian[leg]) + out.kd_cartesian[leg]) == 0.0
        ):  # they are only displayed
            out.p_des[leg] = target - frames.pivot[leg, 0]
            out.v_des[leg] = v_des
        rate_error = v_des - J @ d.nu[hip:]
        if contacts.standing[leg]:
            out.force_ff[leg] = out.force_ff[leg] + gains.stance_damping * rate_error
        if not gains.use_wbc:
            qdd = vec3(0.0, 0.0, 0.0)
            if contacts.standing[leg]:
                out.force_ff[leg] = out.force_ff[leg] - contacts.force[leg] @ R
            else:
                spring = gains.leg_swing_kp * (target - frames.foot[leg])
                out.force_ff[leg] = spring + gains.leg_swing_kd * rate_error
                qdd = damped_solve(J, (vec(feet.acceleration[leg]) - d.foot_drift[leg]) @ R)
            out.tau_ff[leg] = d.mass_matrix[hip:, hip:] @ qdd + d.gravity[hip:] + d.coriolis[hip:]
            plan.tau[leg] = vec(out.tau_ff[leg])
            plan.nu_dot[hip:] = qdd
            plan.force[leg] = vec(contacts.force[leg])
        qd = damped_solve(J, v_des)
        dry = (vec(errors.model_friction[leg]) + errors.friction[leg]) * friction_direction(
            errors, qd
        )
        out.tau_ff[leg] = out.tau_ff[leg] + gains.friction_share * (
            dry + errors.model_damping[leg] * qd
        )
    if not gains.use_wbc:
        plan.nu_dot[:3] = plan.nu_dot[3:] = vec3(0.0, 0.0, 0.0)
