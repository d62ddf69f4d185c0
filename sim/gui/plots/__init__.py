"""Signals against time, and the gait diagram."""
