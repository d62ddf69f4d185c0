"""Writing a log, and the black box."""
