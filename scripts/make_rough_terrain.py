"""Write config/terrains/rough.txt: smoothed noise that fades to the floor at its border."""

from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

NODES = (61, 31)
HIGHEST = 0.09  # [m]

bumps = gaussian_filter(np.random.default_rng(3).normal(size=NODES), 1.1)
fades = [np.clip(np.minimum(np.arange(n), np.arange(n)[::-1]) / 4, 0, 1) for n in NODES]
heights = HIGHEST * (bumps - bumps.min()) / np.ptp(bumps) * np.outer(*fades)
path = Path(__file__).resolve().parent.parent / "config" / "terrains" / "rough.txt"
np.savetxt(path, heights, "%.3f", header="Heights [m], from scripts/make_rough_terrain.py")
