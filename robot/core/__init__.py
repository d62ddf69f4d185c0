"""The controller, and the runner that calls it once in each tick."""
