"""A robot's description from a URDF. Everything is found from geometry, and nothing from names."""
