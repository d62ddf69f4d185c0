"""The physics: rigid bodies, actuators and contact."""
