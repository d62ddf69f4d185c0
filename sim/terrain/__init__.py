"""The ground: planes, boxes and height maps, in plain NumPy."""

from sim.terrain.file import generate_terrain, load_terrain
from sim.terrain.shapes import Box, HeightMap, Plane, Terrain

__all__ = ["Box", "HeightMap", "Plane", "Terrain", "generate_terrain", "load_terrain"]
