"""Smooth blends."""

from cheetah.jit import kernel


@kernel
def smoothstep(progress: float) -> tuple[float, float, float]:
    """Return B(s) = 3s² − 2s³ and its first two derivatives. B stays at 0 and 1 outside 0…1."""
    s = min(max(progress, 0.0), 1.0)
    curvature = 6.0 - 12.0 * s if s == progress else 0.0
    return s * s * (3.0 - 2.0 * s), 6.0 * s * (1.0 - s), curvature
