"""The simulated sensors."""
