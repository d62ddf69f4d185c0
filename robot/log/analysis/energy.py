"""What a robot's actuators can give, and what they spend."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from cheetah.jit import Array
from cheetah.math import GRAVITY
from cheetah.model.robot import Robot
from robot.log.analysis.motion import Motion
from robot.log.analysis.travel import SLOWEST, Travel, spent_power

WINDOW = 1.0  # [s] over which power and velocity are averaged


def envelope(robot: Robot, leg: int, joint: int, qd: Array) -> tuple[Array, Array]:
    """Return the least and the most torque [N·m] at the rates qd, as `delivered_torque` has it."""
    bodies = robot.bodies
    at = (leg, joint)
    stall = bodies.stall_torque[at]
    peak = bodies.peak_torque[at]
    limit = bodies.torque_limit[at]
    back_emf = qd / bodies.no_load_speed[at]
    least, most = (
        np.clip(request, stall * (-1 - back_emf), stall * (1 - back_emf)).clip(-peak, peak)
        for request in (-limit, limit)
    )
    return least, most


def cost_of_transport(
    t: Array, motion: Motion, robot: Robot, mass: float
) -> tuple[Array, float | None]:
    """Return P ÷ (m g v) about each time, which is NaN at rest, and that of the whole."""
    watts = spent_power(robot, motion.tau.reshape(-1, 12), motion.qd.reshape(-1, 12))
    (travel := Travel(robot)).add(t, motion.v_world[:, :2], motion.yaw, watts)
    rates = np.column_stack([motion.v_world[:, :2], motion.twist[:, :2], watts])
    known = np.isfinite(rates.sum(axis=1))
    size = max(round(WINDOW * (len(t) - 1) / max(t[-1] - t[0], WINDOW)), 1)
    x, y, forward, left, power = uniform_filter1d(
        np.where(known[:, None], rates, 0), size, axis=0
    ).T
    speed = np.maximum(np.hypot(x, y), np.hypot(forward, left))
    moving = known & (speed > SLOWEST)
    return power / (mass * GRAVITY * np.where(moving, speed, np.nan)), travel.cost_of_transport(
        mass
    )
