"""The physics by MuJoCo."""
