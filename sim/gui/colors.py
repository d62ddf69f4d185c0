"""The colours of the window and of pictures. This module needs no Qt."""

INK = "#26313d"
MUTED = "#667383"
LINE = "#d3d9e0"
PANEL = "#f2f4f7"
PAPER = "#ffffff"
SKY = "#eef2f7"
BLUE = "#2f6fc1"
ORANGE = "#e8762b"
GREEN = "#2e9468"
RED = "#cf3b35"
PURPLE = "#8659b5"
CURVES = (BLUE, ORANGE, GREEN, PURPLE, RED, "#1f9bab", "#a08420", INK)


def rgba(color: str, opacity: float = 1.0) -> tuple[float, ...]:
    """Return "#rrggbb" as four numbers from 0 to 1."""
    return (*(byte / 255 for byte in bytes.fromhex(color[1:])), opacity)
