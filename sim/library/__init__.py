"""The simulator in the caller's own process."""
