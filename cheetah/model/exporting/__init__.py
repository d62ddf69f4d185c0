"""A robot as a URDF or an MJCF file, for other programs."""
