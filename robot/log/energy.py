"""What a robot's actuators can give, and what they spend."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from cheetah.jit import Array
from cheetah.math import GRAVITY
from cheetah.model.robot import Robot
from robot.log.motion import Motion

WINDOW = 1.0  # [s] over which power and velocity are averaged
SLOWEST = 0.1  # [m/s] below which a robot is not going anywhere


def envelope(robot: Robot, leg: int, joint: int, qd: Array) -> tuple[Array, Array]:
    """Return the least and the most torque [N·m] at the rates qd, as `delivered_torque` has it."""
    bodies, at = robot.bodies, (leg, joint)
    stall, peak, limit = bodies.stall_torque[at], bodies.peak_torque[at], bodies.torque_limit[at]
    back_emf = qd / bodies.no_load_speed[at]
    least, most = (
        np.clip(request, stall * (-1 - back_emf), stall * (1 - back_emf)).clip(-peak, peak)
        for request in (-limit, limit)
    )
    return least, most


def power(motion: Motion, robot: Robot) -> tuple[Array, Array]:
    """Return the joints' positive work, and the windings' heat, in watts.

    Heat is 1.5 R i² at a torque of 1.5 N Kt i. A joint with no `motor` adds none.
    """
    actuators = [joint.actuator for leg in robot.legs for joint in leg.joints]
    per_torque_squared = [
        a.motor.resistance / (1.5 * (a.gear_ratio * a.motor.torque_constant) ** 2) if a.motor else 0
        for a in actuators
    ]
    work = np.maximum(motion.tau * motion.qd, 0).sum(axis=(1, 2))
    return work, motion.tau.reshape(-1, 12) ** 2 @ per_torque_squared


def cost_of_transport(t: Array, watts: Array, v_world: Array, mass: float) -> tuple[Array, float]:
    """Return P ÷ (m g v) about each time, and over all the time in motion. NaN while at rest."""
    known = np.isfinite(watts) & np.isfinite(v_world).all(axis=1)
    size = max(round(WINDOW * (len(t) - 1) / max(t[-1] - t[0], WINDOW)), 1)
    mean_power = uniform_filter1d(np.where(known, watts, 0), size)
    velocity = uniform_filter1d(np.where(known[:, None], v_world[:, :2], 0), size, axis=0)
    speed = np.hypot(*velocity.T)
    moving = known & (speed > SLOWEST)
    if not moving.any():
        return np.full(len(t), np.nan), np.nan
    whole = watts[moving].sum() / (mass * GRAVITY * speed[moving].sum())
    return mean_power / (mass * GRAVITY * np.where(moving, speed, np.nan)), float(whole)
