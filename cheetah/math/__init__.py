"""Rotations, small linear algebra and splines."""

GRAVITY = 9.81  # [m/s²]
