"""The command lines: a controller's own, and `cheetah-robot`."""
