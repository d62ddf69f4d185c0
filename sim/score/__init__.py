"""The scorecard: the limits of the robot, each found by a fixed protocol."""
