"""A terrain as MuJoCo's shapes."""

from typing import Any

import mujoco
import numpy as np

from cheetah.jit import Array
from sim.terrain import HeightMap, Terrain
from sim.terrain.shapes import Shape

_BASE = 10.0  # [m] of solid ground beneath a height map


def add_terrain(spec: Any, terrain: Terrain, lowered: float = 0.0) -> list[tuple[Any, Shape]]:
    """Add its geoms to an MjSpec, `lowered` [m], and return each with its shape."""
    shift = np.array([0.0, 0.0, -lowered])
    kinds = mujoco.mjtGeom
    added = []

    def add(shape: Shape, kind: Any, position: Array, **geometry: Any) -> None:
        geom = spec.worldbody.add_geom(type=kind, pos=position + shift, **geometry)
        geom.friction[0] = shape.friction
        geom.condim = 3 if shape.friction else 1
        added.append((geom, shape))

    if terrain.planes:
        plane = max(terrain.planes, key=lambda each: each.height)
        add(plane, kinds.mjGEOM_PLANE, np.array([0, 0, plane.height]), size=(0, 0, 1))
    for box in terrain.boxes:
        quat = np.zeros(4)
        mujoco.mju_mat2Quat(quat, box.rotation.ravel())
        add(box, kinds.mjGEOM_BOX, box.center, quat=quat, size=box.size / 2)
    for i, each in enumerate(terrain.height_maps):
        name = f"terrain's height map {i}"
        add(each, kinds.mjGEOM_HFIELD, _add_heights(spec, name, each), hfieldname=name)
    return added


def _add_heights(spec: Any, name: str, each: HeightMap) -> Array:
    """Add the asset, and return where its geom belongs."""
    H = each.heights  # MuJoCo's rows run along y
    half = each.grid * (np.array(H.shape) - 1) / 2
    span = max(float(np.ptp(H)), 1e-9)
    field = spec.add_hfield(name=name, nrow=H.shape[1], ncol=H.shape[0], size=(*half, span, _BASE))
    field.userdata = ((H - H.min()) / span).T.ravel()
    position: Array = each.corner + np.array([*half, H.min()])
    return position
