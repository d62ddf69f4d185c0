"""MIT-frame motors on a CAN bus."""
