"""Robot descriptions and leg kinematics."""
