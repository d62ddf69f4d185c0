"""Floating-base dynamics with geared rotors, and the actuators."""
