"""The ground: planes, boxes and height maps, in plain NumPy."""

from sim.terrain.file import load_terrain
from sim.terrain.shapes import Box, HeightMap, Plane, Terrain

__all__ = ["Box", "HeightMap", "Plane", "Terrain", "load_terrain"]
