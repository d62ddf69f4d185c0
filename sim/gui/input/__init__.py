"""The keyboard and gamepads."""
