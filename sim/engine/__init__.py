"""A simulation: the world, joined to a controller and a scenario."""
