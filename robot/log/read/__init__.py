"""Reading a log."""
