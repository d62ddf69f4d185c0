"""Gaits, their scheduler, footholds and swing trajectories."""
