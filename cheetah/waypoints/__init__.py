"""Timed joint waypoints, in files and in messages. It loads without SciPy."""
