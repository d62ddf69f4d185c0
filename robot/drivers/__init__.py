"""Drivers for motors, IMUs and radios: each a pure codec and a thin transport."""
