"""Publishing on LCM. A tick only copies numbers into a ring; another process does the rest."""
