"""The moves that a motor on a bench makes, and what follows from them."""

import math
from collections.abc import Sequence

import numpy as np

from robot.bringup.motor.bench import PERIOD, Bench, BenchError, Gains, Run
from robot.bringup.motor.load import Load
from robot.bringup.range_check import SPEED_TOLERANCE, TORQUE_TOLERANCE
from robot.drivers.base import Array
from robot.drivers.can.codec import KD_RANGE, KP_RANGE

_GENTLE_KD = 0.3  # [N·m·s/rad] for a load that is not known yet
_JOG_SPEED = 1.5  # [rad/s]
_PROBE = 1.5, 4.0, 2.0  # from and to [Hz], in [s]
_FREQUENCIES = (0.15, 0.3, 0.6, 1.0)  # of the natural one: slow for friction, fast for inertia
_FASTEST = 10.0  # [rad/s]
_SWING = 0.5  # of the travel
_TORQUE = 0.8  # of the torque
_LONGEST_GAP = 0.01  # [s] between samples that a fit uses
_MIN_ROWS = 20
_LEAST_MOTION = 0.005  # [rad]
_STEP_AT = 0.02  # [s]


def jog(bench: Bench, angle: float) -> float:
    """Turn by `angle` [rad], and return how far the motor got."""
    duration = math.pi / 2 * abs(angle) / _JOG_SPEED + 0.2
    gains = Gains(min(10 * bench.limits.torque, KP_RANGE), 1.0)

    def path(t: float) -> float:
        return angle * math.sin(math.pi / 2 * min(t / duration, 1.0)) ** 2

    turned = float(bench.follow(path, gains, duration + 0.3).position[-1])
    _check_ranges(bench, [])
    return turned


def identify(bench: Bench) -> tuple[Load, list[Run]]:
    """Check the motor's ranges, and return its load with the runs that showed it."""
    (torque, travel), (low, high, duration) = bench.limits, _PROBE
    gains = Gains(min(max(4 * torque / travel, 0.5), KP_RANGE), _GENTLE_KD)

    def chirp(t: float) -> float:
        envelope = min(4 * math.sin(math.pi * min(t / duration, 1.0)), 1.0)
        return (
            0.22
            * travel
            * envelope
            * math.sin(math.tau * t * (low + (high - low) * t / duration / 2))
        )

    probe = bench.follow(chirp, gains, duration)
    if np.ptp(probe.position) < _LEAST_MOTION:
        raise BenchError("the motor hardly turns. Free its output, or raise --max-torque")
    _check_ranges(bench, [probe])
    rough = _fit([probe], window=10)
    natural = min(math.sqrt(gains.kp / rough.inertia), 60.0)  # [rad/s]
    kp = max(rough.inertia * natural**2, 3 * rough.friction / (_SWING * travel), 0.5)
    gains = Gains(min(kp, KP_RANGE), min(0.8 * math.sqrt(kp * rough.inertia), KD_RANGE)).on_wire()
    frequencies = [max(share * natural / math.tau, 0.3) for share in _FREQUENCIES]
    runs = [sine(bench, rough, gains, frequency) for frequency in frequencies]
    _check_ranges(bench, runs)
    return _fit(runs, window=int(np.clip(0.6 / natural / PERIOD, 8, 80))), runs


def sine(bench: Bench, load: Load, gains: Gains, frequency: float) -> Run:
    """Follow the largest sine of this `frequency` [Hz] that `load` keeps within the limits."""
    response = load.transfer(gains, frequency)
    rate = math.tau * frequency
    fastest = min(_FASTEST, 0.6 * bench.motor.velocity_range)
    amplitude = min(
        _SWING * bench.limits.travel / max(abs(response), 1.0),
        fastest / rate / abs(response),
        max(_TORQUE * bench.limits.torque - load.friction, 0.2 * bench.limits.torque)
        / (gains.kp * (abs(1 - response) + rate * PERIOD)),
    )
    duration = max(math.ceil(0.8 * frequency), 3) / frequency
    fade = duration / 6

    def path(t: float) -> float:
        return amplitude * max(min(t / fade, (duration - t) / fade, 1.0), 0.0) * math.sin(rate * t)

    return bench.follow(path, gains, duration)


def step(bench: Bench, load: Load, gains: Gains) -> Run:
    """Make the largest step that the limits allow. The first row is from before it."""
    bandwidth, ratio = load.character(gains)
    duration = min(max(2.5 / bandwidth / min(ratio / 0.7, 1.0), 0.1), 5.0)
    start = float(bench.follow(lambda _: 0.0, gains, max(duration, 0.3)).position[-1])
    size = min(0.4 * bench.limits.travel, 0.95 * bench.limits.torque / gains.kp)
    size = min(size, 0.6 * bench.motor.velocity_range / math.sqrt(gains.kp / load.inertia))
    goal = start - math.copysign(size, start)
    return bench.follow(lambda t: goal if t > _STEP_AT else start, gains, duration + _STEP_AT)


def _check_ranges(bench: Bench, runs: Sequence[Run]) -> None:
    speed = bench.speeds.factor(0, least=0.3)
    torque = _torque_factor(runs, speed or 1.0) if runs else None
    if abs((speed or 1) - 1) > SPEED_TOLERANCE or abs((torque or 1) - 1) > TORQUE_TOLERANCE:
        raise bench.wrong_ranges(speed, torque)


def _torque_factor(runs: Sequence[Run], speed_factor: float) -> float | None:
    """Return the torque that kp and kd must give ÷ the one that the motor tells."""
    rows = []
    told = np.concatenate([run.torque[1:] for run in runs])
    for (kp, kd), _, target, position, velocity, *_ in runs:
        law = (kp * (target - position) - kd * speed_factor * velocity)[1:]
        # A reply may date from just before the new target, or from just after.
        rows.append(np.column_stack([law, np.diff(target), np.ones_like(law)]))
    slope = np.linalg.lstsq(np.vstack(rows), told)[0][0]
    return 1 / float(slope) if len(np.unique(told)) > 4 else None


def _fit(runs: Sequence[Run], window: int) -> Load:
    """Fit the balance of momentum over each `window` of samples in which it turns one way.

    J Δv + friction sign(v) Δt + damping Δθ + bias Δt = ∫ kp (target − θ) dt − kd Δθ. The integral
    needs no derivative of a noisy speed, and the bias takes up a weight or an offset.
    """
    rows = np.vstack([_windows(run, window) for run in runs])
    if len(rows) >= _MIN_ROWS:
        inertia, friction, damping, _ = np.linalg.lstsq(rows[:, :4], rows[:, 4])[0].tolist()
        if damping < 0:
            (inertia, friction, _), damping = (
                np.linalg.lstsq(rows[:, [0, 1, 3]], rows[:, 4])[0],
                0.0,
            )
        if inertia > 0:
            return Load(float(inertia), max(float(friction), 0.0), damping)
    raise BenchError(
        "its motion fits no inertia. Clamp the motor, check that the load is tight, and raise "
        "--max-torque"
    )


def _windows(run: Run, size: int) -> Array:
    (kp, kd), time, target, position, velocity, *_ = run
    gaps = np.diff(time)
    middle = (position[1:] + position[:-1]) / 2
    impulse = np.cumsum([0.0, *(kp * (target[:-1] - middle) * gaps)]) - kd * position
    way = np.sign(velocity) * (np.abs(velocity) > 0.1 * np.abs(velocity).max())
    breaks = np.cumsum([0, *((np.diff(way) != 0) | (gaps > _LONGEST_GAP))])
    sums = np.column_stack([velocity, way * time, position, time, impulse])
    return (sums[size:] - sums[:-size])[(breaks[size:] == breaks[:-size]) & (way[size:] != 0)]
