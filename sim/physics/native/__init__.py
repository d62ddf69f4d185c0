"""Our own physics."""
