"""A robot's description from a URDF, a xacro file or MJCF. Legs are found by geometry, not by name.

No kernel's module imports this package at its top, so a change here compiles nothing again.
"""
