"""The window, attached to a robot."""
