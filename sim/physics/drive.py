"""What acts on the robot besides gravity and contact: boards, joint friction and the test stand."""

from cheetah.dynamics.actuator import delivered_torque, friction_torque
from cheetah.jit import Array, Record, kernel, mat, shape, vec, vec3
from cheetah.math.rotations import rotation_from_quat, rotation_log
from cheetah.model.multibody import Multibody
from cheetah.records import LegCommands
from sim.physics.base import Stand, Truth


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
        angular, linear = stand.kd_ang + dt * stand.kp_ang, stand.kd_lin + dt * stand.kp_lin
        turn, shift = rotation_log(R.T @ mat(stand.rotation)), vec(stand.position) - truth.position
        drive.force[:3] = stand.kp_ang * turn - angular * vec(truth.omega_body)
        drive.force[3:] = R.T @ (stand.kp_lin * shift - linear * vec(truth.v_world))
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
