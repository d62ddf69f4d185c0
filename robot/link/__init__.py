"""Both ends of the link between a simulator and a controller, in one process or two."""
