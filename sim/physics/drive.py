"""What acts on the robot besides gravity and contact: boards, joint friction and the test stand."""

from cheetah.dynamics.actuator import delivered_torque, friction_torque
from cheetah.jit import Array, Record, kernel, mat, shape, vec, vec3
from cheetah.math.rotations import norm, rotation_from_quat, rotation_log
from cheetah.model.multibody import Multibody
from cheetah.records import LegCommands
from sim.physics.base import Stand, Truth

# However far or stiff the stand is, it does no more than these, which a step can integrate.
_STAND_SPEED, _STAND_SPIN = 12.0, 20.0  # [m/s], [rad/s]
_STAND_FORCE, _STAND_MOMENT = 1000.0, 100.0  # [N], [N·m] per kg of the robot


class Drive(Record):
    """Over a step, the generalised force is `force` − `damping` Δν, which is stable at any gain."""

    force: Array = shape(18)  # moment and force in trunk axes, then the joints
    damping: Array = shape(18)
    tau: Array = shape(4, 3)  # [N·m] the motors' part of `force`


@kernel
def request_forces(
    bodies: Multibody, c: LegCommands, stand: Stand, truth: Truth, dt: float, drive: Drive
) -> None:
    """Fill `drive` by the boards' law and the stand's, as if the motors had no limits."""
    on = 1.0 if c.enable else 0.0
    for leg in range(4):
        spring = c.kp[leg] * (vec(c.q_des[leg]) - truth.q[leg])
        damper = c.kd[leg] * (vec(c.qd_des[leg]) - truth.qd[leg])
        drive.tau[leg] = on * (spring + damper + c.tau_ff[leg])
        for j in range(3):
            i, friction = 6 + 3 * leg + j, friction_torque(bodies, leg, j, truth.qd[leg, j])
            drive.force[i], drive.damping[i] = drive.tau[leg, j] - friction, on * c.kd[leg, j]
    angular = linear = 0.0
    drive.force[:3] = drive.force[3:] = vec3(0.0, 0.0, 0.0)
    if stand.on:
        R = rotation_from_quat(truth.quat)
        turn, shift = rotation_log(R.T @ mat(stand.rotation)), vec(stand.position) - truth.position
        kp_ang = min(stand.kp_ang, _STAND_MOMENT * stand.mass / max(norm(turn), 1e-12))
        kp_lin = min(stand.kp_lin, _STAND_FORCE * stand.mass / max(norm(shift), 1e-12))
        angular = max(stand.kd_ang + dt * kp_ang, kp_ang * norm(turn) / _STAND_SPIN)
        linear = max(stand.kd_lin + dt * kp_lin, kp_lin * norm(shift) / _STAND_SPEED)
        drive.force[:3] = kp_ang * turn - angular * vec(truth.omega_body)
        drive.force[3:] = R.T @ (kp_lin * shift - linear * vec(truth.v_world))
    for k in range(3):
        drive.damping[k], drive.damping[3 + k] = angular, linear


@kernel
def limit_torques(bodies: Multibody, change: Array, truth: Truth, drive: Drive) -> bool:
    """Hold at its limit each motor that cannot give its torque, if ν changes by `change`.

    Return whether there was one. The step must then be tried again, which happens at most 12 times.
    """
    limited = False
    for leg in range(4):
        for j in range(3):
            i = 6 + 3 * leg + j
            wanted = drive.tau[leg, j] - drive.damping[i] * change[i]
            truth.tau[leg, j] = given = delivered_torque(bodies, leg, j, wanted, truth.qd[leg, j])
            if abs(given - wanted) > 0.0:
                drive.force[i] += given - drive.tau[leg, j]
                drive.tau[leg, j], drive.damping[i], limited = given, 0.0, True
    return limited
