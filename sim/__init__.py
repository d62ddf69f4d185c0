"""The simulated world: physics, sensors, scenarios and the cheetah-sim command."""
