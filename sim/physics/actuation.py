"""What acts on the robot besides gravity and contact: motors, joint friction, stand and push.

Each force is a line in the step's change of velocity. Where the step's result shows that a motor
was on the wrong piece of its law, the piece is changed and the step repeated.
"""

import math

from cheetah.jit import Array, Integers, Record, cross, kernel, mat, shape, vec, vec3
from cheetah.math.rotations import clip, norm, rotation_from_quat, rotation_log
from cheetah.model.multibody import Multibody
from cheetah.records import LegCommands
from sim.physics.base import Stand, Truth
from sim.physics.motors import Motors, current_limit, update_heat_and_battery, voltage_line

# However far or stiff the stand is, it does no more than these, which a step can integrate.
_STAND_SPEED = 12.0  # [m/s]
_STAND_SPIN = 20.0  # [rad/s]
_STAND_FORCE = 1000.0  # [N] per kg of the robot
_STAND_MOMENT = 100.0  # [N·m] per kg of the robot
# What sets a motor's current. The last is the board's limit, far beyond the no-load speed.
_COMMAND, _BOARD, _SUPPLY, _BRAKING = range(4)
_RETURNS = 2  # to the first piece of a law, in one step. The limit makes the repeats end.


class Actuation(Record):
    """Over a step, the generalised force is `force` − `damping` Δν, which is stable at any gain."""

    force: Array = shape(18)  # moment and force in trunk axes, then the joints
    damping: Array = shape(18)
    # Likewise a motor's current, as a torque [N·m], is `current` − `slope` Δq̇.
    current: Array = shape(4, 3)
    slope: Array = shape(4, 3)
    request: Array = shape(4, 3)  # with `gain`, those two as the board's law has them
    gain: Array = shape(4, 3)
    least: Array = shape(4, 3)  # that the board can reach in this step
    most: Array = shape(4, 3)
    limited_by: Integers = shape(4, 3)
    side: Array = shape(4, 3)  # +1 where that is an upper limit, and −1 where a lower
    releases: Integers = shape(4, 3)
    friction: Array = shape(4, 3)  # [N·m] the most that is dry, which the engine applies


@kernel
def request_forces(
    bodies: Multibody,
    motors: Motors,
    c: LegCommands,
    stand: Stand,
    truth: Truth,
    dt: float,
    drive: Actuation,
) -> None:
    """Fill `drive` as if the motors had no limits."""
    on = 1.0 if c.enable else 0.0
    kept = math.exp(-dt / motors.lag) if motors.lag > 0.0 else 0.0
    for leg in range(4):
        spring = c.kp[leg] * (vec(c.q_des[leg]) - truth.q[leg] - motors.zero_error[leg])
        damper = c.kd[leg] * (vec(c.qd_des[leg]) - truth.qd[leg])
        request = on * (spring + damper + c.tau_ff[leg])
        for j in range(3):
            rest = kept * motors.current[leg, j]
            reach = (1.0 - kept) * current_limit(bodies, motors, leg, j)
            drive.current[leg, j] = drive.request[leg, j] = rest + (1.0 - kept) * request[j]
            drive.slope[leg, j] = drive.gain[leg, j] = (1.0 - kept) * on * c.kd[leg, j]
            drive.least[leg, j] = rest - reach
            drive.most[leg, j] = rest + reach
            drive.limited_by[leg, j] = _COMMAND
            drive.releases[leg, j] = 0
            load = motors.load_friction * abs(motors.strength[leg, j] * motors.current[leg, j])
            drive.friction[leg, j] = bodies.friction[leg, j] + load
            _sum_joint(bodies, motors, truth, leg, j, drive)
    _hold_and_push(bodies, stand, truth, dt, drive)


@kernel
def limit_torques(
    bodies: Multibody, motors: Motors, change: Array, truth: Truth, drive: Actuation
) -> bool:
    """Hold at its limit each motor that cannot give its torque if ν changes by `change`.

    Free each that was held, and now can. Return whether there was one of either.
    """
    changed = False
    for leg in range(4):
        for j in range(3):
            if _limit(bodies, motors, truth.qd[leg, j], change[6 + 3 * leg + j], leg, j, drive):
                _sum_joint(bodies, motors, truth, leg, j, drive)
                changed = True
    return changed


@kernel
def _limit(
    bodies: Multibody, motors: Motors, qd: float, step: float, leg: int, j: int, drive: Actuation
) -> bool:
    """Move a motor to the next piece of its law, unless this one holds at the rate qd + step."""
    by = drive.limited_by[leg, j]
    given = drive.current[leg, j] - drive.slope[leg, j] * step
    asked = drive.request[leg, j] - drive.gain[leg, j] * step
    allowed = clip(asked, drive.least[leg, j], drive.most[leg, j])
    stall, slope = voltage_line(bodies, motors, leg, j)
    # Of the supply, as a torque:
    needed = allowed + slope * (qd + step)
    side = drive.side[leg, j]
    limit = current_limit(bodies, motors, leg, j)
    needless = side * ((asked if by == _BOARD else allowed) - given) < 0.0
    if _COMMAND < by < _BRAKING and needless and drive.releases[leg, j] < _RETURNS:
        by = _COMMAND
        current = drive.request[leg, j]
        slope = drive.gain[leg, j]
        drive.releases[leg, j] += 1
    elif by == _COMMAND and abs(allowed - asked) > 0.0:
        by = _BOARD
        current = allowed
        slope = 0.0
        side = math.copysign(1.0, asked - allowed)
    elif by < _SUPPLY and abs(needed) > stall:
        by = _SUPPLY
        side = math.copysign(1.0, needed)
        current = side * stall - slope * qd
    elif by == _SUPPLY and abs(given) > limit:
        by = _BRAKING
        current = math.copysign(limit, given)
        slope = 0.0
    else:
        return False
    drive.limited_by[leg, j] = by
    drive.side[leg, j] = side
    drive.current[leg, j] = current
    drive.slope[leg, j] = slope
    return True


@kernel
def finish_actuation(
    bodies: Multibody, drive: Actuation, change: Array, dt: float, motors: Motors, truth: Truth
) -> None:
    """Take the currents of the step that stands, once `truth` has its velocities."""
    for leg in range(4):
        current = drive.current[leg] - drive.slope[leg] * vec(change[6 + 3 * leg :])
        motors.current[leg] = current
        truth.tau[leg] = motors.strength[leg] * current
    update_heat_and_battery(bodies, truth.qd, dt, motors)
    for leg in range(4):
        truth.motor_temperature[leg] = vec(motors.temperature[leg])
    truth.battery_voltage = motors.voltage


@kernel
def _sum_joint(
    bodies: Multibody, motors: Motors, truth: Truth, leg: int, j: int, drive: Actuation
) -> None:
    i = 6 + 3 * leg + j
    strength = motors.strength[leg, j]
    viscous = bodies.damping[leg, j]
    drive.force[i] = strength * drive.current[leg, j] - viscous * truth.qd[leg, j]
    drive.damping[i] = strength * drive.slope[leg, j] + viscous


@kernel
def _hold_and_push(
    bodies: Multibody, stand: Stand, truth: Truth, dt: float, drive: Actuation
) -> None:
    R = rotation_from_quat(truth.quat)
    angular = 0.0
    linear = 0.0
    force = R.T @ truth.push
    moment = cross(bodies.trunk_com, force) + R.T @ truth.push_moment
    if stand.on:
        turn = rotation_log(R.T @ mat(stand.rotation))
        shift = vec(stand.position) - truth.position
        kp_ang = min(stand.kp_ang, _STAND_MOMENT * stand.mass / max(norm(turn), 1e-12))
        kp_lin = min(stand.kp_lin, _STAND_FORCE * stand.mass / max(norm(shift), 1e-12))
        angular = max(stand.kd_ang + dt * kp_ang, kp_ang * norm(turn) / _STAND_SPIN)
        linear = max(stand.kd_lin + dt * kp_lin, kp_lin * norm(shift) / _STAND_SPEED)
        moment = moment + kp_ang * turn - angular * vec(truth.omega_body)
        force = force + R.T @ (kp_lin * shift - linear * vec(truth.v_world))
    drive.force[:3] = moment
    drive.force[3:] = force
    drive.damping[:3] = vec3(angular, angular, angular)
    drive.damping[3:] = vec3(linear, linear, linear)
