"""Putting the project on a robot's computer."""
