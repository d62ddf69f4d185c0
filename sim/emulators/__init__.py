"""Devices that behave as their firmware does, written without the drivers' codecs."""
