"""The protocol that the window and scripts speak with a running simulator, and both its ends."""
