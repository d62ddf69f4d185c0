"""Scenario files, and playing their events."""
