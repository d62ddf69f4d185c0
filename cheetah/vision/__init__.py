"""Walking by maps of the ground. `cheetah.vision.chain` puts the parts together."""
