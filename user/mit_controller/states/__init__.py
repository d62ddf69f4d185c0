"""The states of MITController."""
