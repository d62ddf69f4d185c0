"""Coulomb's law at one contact, whose velocity is v = free + W λ along its normal and tangents.

A contact that slides has vₙ = 0, |λₜ| = μ λₙ and vₜ = −κ λₜ for some κ > 0. For a given κ the first
and the last are linear in λ. Newton's method finds the κ for which μ λₙ ÷ |λₜ| is 1, as that ratio
is nearly linear in κ (Moré and Sorensen, Computing a Trust Region Step, 1983).
"""

import math

from cheetah.jit import Mat3, Vec3, kernel, vec3

_MAX_STEPS = 12
_LEAST_SLOPE = 0.2  # of the slope that the ratio has if friction does not change λₙ
_NEAR = 0.02  # of that ratio to 1, where one last step of first order is enough


@kernel
def contact_impulse(W: Mat3, free: Vec3, friction: float, kappa: float) -> tuple[Vec3, float]:
    """Return λ [N·s], and κ [1/kg]. The search for κ starts at the one that is given."""
    if free[0] >= 0.0:
        return vec3(0.0, 0.0, 0.0), kappa
    # With vₙ = 0, λₙ = alone − w · λₜ, and vₜ = f + [[a, b], [b, c]] λₜ.
    mass = 1.0 / W[0][0]
    alone = -mass * free[0]
    if friction == 0.0:
        return vec3(alone, 0.0, 0.0), kappa
    wx = mass * W[0][1]
    wy = mass * W[0][2]
    fx = free[1] + W[0][1] * alone
    fy = free[2] + W[0][2] * alone
    a = W[1][1] - wx * W[0][1]
    b = W[1][2] - wx * W[0][2]
    c = W[2][2] - wy * W[0][2]
    x = y = 0.0
    for _ in range(_MAX_STEPS):
        scale = 1.0 / ((a + kappa) * (c + kappa) - b * b)
        x = scale * (b * fy - (c + kappa) * fx)
        y = scale * (b * fx - (a + kappa) * fy)
        most = friction * (alone - wx * x - wy * y)
        square = x * x + y * y
        if square == 0.0 or (kappa == 0.0 and most > 0.0 and square <= most * most):
            return vec3(alone - wx * x - wy * y, x, y), 0.0
        dx = scale * (b * y - (c + kappa) * x)  # by κ
        dy = scale * (b * x - (a + kappa) * y)
        shrinking = -(x * dx + y * dy) / square
        # Friction may also press or lift the contact. That must not turn the search around.
        slope = most * shrinking - friction * (wx * dx + wy * dy)
        slope = max(slope, _LEAST_SLOPE * friction * alone * shrinking)
        length = math.sqrt(square)
        step = max((length - most) / slope, -kappa)
        kappa += step
        if abs(length - most) < _NEAR * length:
            x += step * dx
            y += step * dy
            return vec3(alone - wx * x - wy * y, x, y), kappa
    normal = max(alone - wx * x - wy * y, 0.0)
    scale = min(friction * normal / math.sqrt(x * x + y * y), 1.0)
    return vec3(normal, scale * x, scale * y), kappa
