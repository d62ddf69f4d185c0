"""Choosing a joint's gains."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cheetah.files.errors import InputError
from cheetah.jit import Array


def gains_from_bandwidth(
    inertia: ArrayLike, bandwidth: ArrayLike, damping_ratio: ArrayLike = 1.0
) -> tuple[Array, Array]:
    """Return the PD gains kp = I ω² [N·m/rad] and kd = 2 ζ I ω [N·m·s/rad].

    Args:
        inertia: I, at the joint [kg·m²].
        bandwidth: The natural frequency, ω / 2π [Hz].
        damping_ratio: ζ. 1 is critical damping.
    """
    given = {"inertia": inertia, "bandwidth": bandwidth, "damping_ratio": damping_ratio}
    for name, values in given.items():
        if not np.all(np.isfinite(values) & np.greater_equal(values, 0)):
            raise InputError(f"{name}: got {values!s}; expected finite numbers of at least 0")
    mass = np.asarray(inertia, float)
    omega = 2 * math.pi * np.asarray(bandwidth, float)
    return mass * omega**2, 2 * np.asarray(damping_ratio, float) * mass * omega


class ContactGains:
    """Gains that blend from a swing's to a stance's, and back, so that the torque never jumps.

    Args:
        stance: kp [N·m/rad] and kd [N·m·s/rad] on the ground.
        swing: The same in the air.
        ramp: The share of a stance that each blend takes.
    """

    def __init__(
        self,
        stance: tuple[ArrayLike, ArrayLike],
        swing: tuple[ArrayLike, ArrayLike],
        ramp: float = 0.2,
    ) -> None:
        if not 0 < ramp <= 0.5:
            raise InputError(f"ramp: got {ramp}; expected a number above 0 and at most 0.5")
        self._stance = stance
        self._swing = swing
        self._ramp = ramp

    def at(self, stance_phase: ArrayLike) -> tuple[Array, Array]:
        """Return kp and kd, with a row for each leg.

        A leg's `stance_phase` goes from 0 to 1 through its stance, and is 0 in swing.
        """
        phase = np.asarray(stance_phase, float)[..., None]
        s = np.clip(np.minimum(phase, 1 - phase) / self._ramp, 0, 1)
        share = s * s * (3 - 2 * s)
        kp, kd = (
            share * np.asarray(stance, float) + (1 - share) * np.asarray(swing, float)
            for stance, swing in zip(self._stance, self._swing, strict=True)
        )
        return kp, kd


class RisingGain:
    """A stiffness that follows its parameter down at once, and up slowly.

    A soft joint sags from its target. Stiffened at once, it would snap back.

    Args:
        dt: The time between calls of `toward` [s].
    """

    _DOUBLING_TIME = 0.25  # [s]
    _FIRST_SHARE = 0.002  # of the parameter, from which a gain of 0 sets out

    def __init__(self, dt: float) -> None:
        self._growth = 2 ** (dt / self._DOUBLING_TIME)
        self._reached: ArrayLike | None = None  # the parameter, while the gain is that
        self._gain: Array | None = None

    def toward(self, wanted: ArrayLike) -> Array:
        """Return this tick's gain, for a parameter that is a number or a tuple."""
        if self._gain is None or wanted != self._reached:
            full = np.array(wanted, float)
            last = full if self._gain is None else np.maximum(self._gain, self._FIRST_SHARE * full)
            self._gain = np.minimum(full, self._growth * last)
            self._reached = wanted if np.array_equal(self._gain, full) else None
        return self._gain
